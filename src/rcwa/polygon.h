/* Convex polygons that divide a pattern's cell among its patches. Lengths are in wavelengths. */
#ifndef TURBID_RCWA_POLYGON_H
#define TURBID_RCWA_POLYGON_H

#include "rcwa/basis.h"

typedef struct {
    double x, y;
} Vertex;

/* Anticlockwise, from the centre of a patch. */
typedef struct {
    Vertex *vertices, *spare; /* each with room for polygon_room */
    size_t count;
} Polygon;

size_t polygon_room(size_t patch_count);
/* Half the sides of the box round a patch. */
Vertex patch_half_size(const Harmonics *harmonics, const Patch *patch);
/* Holds the patch, and ends midway to every other patch and to their copies in the next cells. So the
 * polygons of a pattern do not overlap, and they have all its symmetries. */
void polygon_around(const Harmonics *harmonics, const Pattern *pattern, const Patch *patch, Polygon *polygon);

#endif
