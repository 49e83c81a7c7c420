#include "geometry/voxels/polygon.h"

#include "scene/vector.h"

#include <math.h>
#include <string.h>

/* Twice the area of the triangle with corners 0, i and i + 1, along its normal. */
static void fan_area(const Facet *facet, uint32_t i, double area[3]) {
    double edges[2][3];
    difference(facet->corners[i], facet->corners[0], edges[0]);
    difference(facet->corners[i + 1], facet->corners[0], edges[1]);
    cross_product(edges[0], edges[1], area);
}

bool facet_of_triangle(const double corners[3][3], const double origin[3], Facet *facet) {
    facet->count = 3;
    for (size_t i = 0; i < 3; i++) difference(corners[i], origin, facet->corners[i]);
    double *normal = facet->plane.normal;
    fan_area(facet, 1, normal);
    const double length = sqrt(dot_product(normal, normal));
    if (!(length > 0)) return false;
    for (size_t axis = 0; axis < 3; axis++) normal[axis] /= length;
    facet->plane.offset = dot_product(normal, facet->corners[0]);
    return true;
}

/* Sutherland and Hodgman's method. Past the most corners it leaves some out, and keeps a part of the part. */
bool facet_clip(const Facet *facet, const Plane *plane, double sign, double least_height, Facet *part) {
    double heights[MOST_CORNERS], greatest = -INFINITY;
    for (uint32_t i = 0; i < facet->count; i++) {
        heights[i] = sign * (dot_product(plane->normal, facet->corners[i]) - plane->offset);
        greatest = fmax(greatest, heights[i]);
    }
    if (!(greatest > least_height)) return false;
    Facet kept = {.plane = facet->plane};
    for (uint32_t i = 0; i < facet->count; i++) {
        const uint32_t next = (i + 1) % facet->count;
        const double *from = facet->corners[i], *to = facet->corners[next];
        if (heights[i] >= 0 && kept.count < MOST_CORNERS)
            memcpy(kept.corners[kept.count++], from, sizeof(double[3]));
        if (heights[i] * heights[next] >= 0 || kept.count == MOST_CORNERS) continue;
        const double share = heights[i] / (heights[i] - heights[next]);
        for (size_t axis = 0; axis < 3; axis++)
            kept.corners[kept.count][axis] = from[axis] + share * (to[axis] - from[axis]);
        kept.count++;
    }
    *part = kept;
    return kept.count >= 3;
}

double facet_breadth(const Facet *facet) {
    double area = 0, perimeter = 0, vector[3];
    for (uint32_t i = 1; i + 1 < facet->count; i++) {
        fan_area(facet, i, vector);
        area += dot_product(vector, facet->plane.normal) / 2;
    }
    for (uint32_t i = 0; i < facet->count; i++) {
        difference(facet->corners[(i + 1) % facet->count], facet->corners[i], vector);
        perimeter += sqrt(dot_product(vector, vector));
    }
    return perimeter > 0 ? area / perimeter : 0;
}

void facet_center(const Facet *facet, double center[3]) {
    for (size_t axis = 0; axis < 3; axis++) {
        center[axis] = 0;
        for (uint32_t i = 0; i < facet->count; i++) center[axis] += facet->corners[i][axis] / facet->count;
    }
}
