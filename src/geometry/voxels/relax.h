/* The smooth surface that surfels stand for, as a plane for each. Lengths are in voxels. */
#ifndef TURBID_GEOMETRY_VOXELS_RELAX_H
#define TURBID_GEOMETRY_VOXELS_RELAX_H

#include "geometry/voxels/surfels.h"

typedef struct {
    float normal[3]; /* a unit vector towards the higher kind; zero where the body is too small to tell */
    float height;    /* of the plane above the surfel's centre */
} SurfelPlane;

/* Also takes the surfels without a normal out of the graph. The caller frees the planes; NULL when memory
 * runs out. */
SurfelPlane *relax_surfels(const Surfels *surfels);

#endif
