/* Convex polygons in space: what is left of triangles when planes clip them. */
#ifndef TURBID_GEOMETRY_VOXELS_POLYGON_H
#define TURBID_GEOMETRY_VOXELS_POLYGON_H

#include <stdbool.h>
#include <stdint.h>

enum { MOST_CORNERS = 20 };

typedef struct {
    double normal[3], offset; /* the height of a point is normal . point - offset */
} Plane;

typedef struct {
    Plane plane; /* its own */
    uint32_t count;
    double corners[MOST_CORNERS][3];
} Facet;

/* False for a triangle without area. Its corners count from `origin`. */
bool facet_of_triangle(const double corners[3][3], const double origin[3], Facet *facet);
/* The part where `sign` times the height is positive. False unless some corner is above `least_height`. */
bool facet_clip(const Facet *facet, const Plane *plane, double sign, double least_height, Facet *part);
/* Area over perimeter, which is about half the radius of the largest circle within. */
double facet_breadth(const Facet *facet);
void facet_center(const Facet *facet, double center[3]);

#endif
