/* How much of a voxel or an element lies within planes that cut it at any angle. */
#ifndef TURBID_ANALYSIS_QUERY_CLIP_H
#define TURBID_ANALYSIS_QUERY_CLIP_H

#include <stddef.h>

enum { MAX_HALF_SPACES = 6 };

/* The points p with height + slopes . p >= 0. */
typedef struct {
    double height, slopes[3];
} HalfSpace;

/* The volume of the part of the cube from -1/2 to 1/2 that lies in all of them. */
double clip_cube(const HalfSpace *spaces, size_t count);
/* The share of a tetrahedron that does, from the height of each corner in each of them. */
double clip_tetrahedron(double heights[4][MAX_HALF_SPACES], size_t count);

#endif
