/* Boxes along the axes. */
#ifndef TURBID_IMPORTANCE_BOX_H
#define TURBID_IMPORTANCE_BOX_H

#include "scene/geometry_kind.h"

#include <math.h>

typedef struct {
    double low[3], high[3];
} Box;

static inline Box whole_space(void) {
    return (Box){{-INFINITY, -INFINITY, -INFINITY}, {INFINITY, INFINITY, INFINITY}};
}

static inline Box empty_box(void) {
    return (Box){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
}

static inline bool is_empty_box(const Box *box) {
    return !(box->low[0] <= box->high[0] && box->low[1] <= box->high[1] && box->low[2] <= box->high[2]);
}

/* Grows the box to hold a cube about the point. */
static inline void box_include(Box *box, const double point[3], double half_width) {
    for (size_t i = 0; i < 3; i++) {
        box->low[i] = fmin(box->low[i], point[i] - half_width);
        box->high[i] = fmax(box->high[i], point[i] + half_width);
    }
}

static inline Box common_box(Box a, const Box *b) {
    for (size_t i = 0; i < 3; i++) {
        a.low[i] = fmax(a.low[i], b->low[i]);
        a.high[i] = fmin(a.high[i], b->high[i]);
    }
    return a;
}

/* What holds all places where a packet can be. */
static inline Box geometry_box(const Geometry *geometry) {
    Box box;
    for (size_t i = 0; i < 3; i++) {
        double span[2] = {-INFINITY, INFINITY};
        geometry_extent(geometry, &(Axis){0}, (AxisKind)(AXIS_X + i), span);
        const bool has_walls = geometry_has_voxels(geometry);
        box.low[i] = has_walls ? geometry->origin[i] : span[0];
        box.high[i] = has_walls ? box.low[i] + (double)geometry->size[i] * geometry->spacing[i] : span[1];
    }
    return box;
}

/* The share of the span of `width` about `middle` that lies from `from` to `to`. */
static inline double overlap(double middle, double width, double from, double to) {
    return fmax(fmin(middle + width / 2, to) - fmax(middle - width / 2, from), 0) / width;
}

#endif
