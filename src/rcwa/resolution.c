#include "rcwa/resolution.h"

#include "rcwa/stack.h"

#include <math.h>

/* In periods. Shapes that are closer than this touch, but for rounding. */
static const double TOUCHING = 1e-9;

static void need(Resolution *resolution, double orders, const char *cause) {
    if (orders > resolution->orders) *resolution = (Resolution){orders, cause};
}

static bool is_metal(ComplexIndex index) { return index.k > index.n; }

/* In periods, where the shape is widest. */
static double size_of(const Grating *grating, const Motif *shape, size_t axis) {
    if (shape->type == MOTIF_LINE && axis) return 1;
    const double sides[] = {shape->width, shape->length},
                 radius = shape->type == MOTIF_CONE ? fmax(shape->top_radius, shape->bottom_radius)
                                                    : shape->radius;
    return (shape->type == MOTIF_DISK || shape->type == MOTIF_CONE ? 2 * radius : sides[axis]) /
           grating->period[axis];
}

/* In periods, from centre to nearest centre. */
static double distance_on(const Grating *grating, const Motif *a, const Motif *b, size_t axis) {
    if (axis && (a->type == MOTIF_LINE || b->type == MOTIF_LINE)) return 0;
    return fabs(remainder((a->center[axis] - b->center[axis]) / grating->period[axis], 1));
}

/* A metal's wire, particle or slit can resonate, however small it is. */
static void need_metal_detail(Resolution *resolution, double size) {
    if (size > TOUCHING) need(resolution, 1 / size, "the narrowest metal shape or gap");
}

static bool is_same_shape(const Grating *grating, const Motif *a, const Motif *b) {
    return a->type == b->type && a->n.n == b->n.n && a->n.k == b->n.k &&
           size_of(grating, a, 0) == size_of(grating, b, 0) &&
           size_of(grating, a, 1) == size_of(grating, b, 1);
}

static void need_shape(Resolution *resolution, const Grating *grating, const GratingLayer *layer,
                       const Motif *shape) {
    const bool meets_metal = is_metal(layer->n) || is_metal(shape->n),
               is_straight = shape->type == MOTIF_LINE || shape->type == MOTIF_RECTANGLE;
    for (size_t axis = 0; axis < 2 && meets_metal; axis++) {
        need_metal_detail(resolution, size_of(grating, shape, axis));
        if (is_straight) need_metal_detail(resolution, 1 - size_of(grating, shape, axis));
    }
    for (const Motif *other = layer->shapes; other < shape; other++) {
        const double apart =
            fmax(distance_on(grating, shape, other, 0), distance_on(grating, shape, other, 1));
        /* A row of k equal shapes has no harmonic below the kth, which half the orders must hold. */
        if (is_same_shape(grating, shape, other)) need(resolution, 2 / apart, "the spacing of equal shapes");
        if (shape->type == MOTIF_LINE && other->type == MOTIF_LINE && (meets_metal || is_metal(other->n)))
            need_metal_detail(resolution,
                              apart - (size_of(grating, shape, 0) + size_of(grating, other, 0)) / 2);
    }
}

Resolution grating_resolution(const Grating *grating) {
    Resolution resolution = {0};
    double reach = fmax(grating->n_above.n, index_reach(grating->n_below));
    for (const GratingLayer *layer = grating->layers; layer < grating->layers + grating->layer_count;
         layer++) {
        if (layer->thickness == 0) continue;
        reach = fmax(reach, index_reach(layer->n));
        for (size_t i = 0; i < layer->shape_count; i++) {
            reach = fmax(reach, index_reach(layer->shapes[i].n));
            need_shape(&resolution, grating, layer, &layer->shapes[i]);
        }
    }
    const StackOutline outline = stack_outline(grating);
    double incident[2];
    order_wave_vector(grating, 0, 0, incident);
    for (size_t axis = 0; axis < 2; axis++)
        if (outline.varies[axis])
            need(&resolution,
                 (reach + fabs(incident[axis])) * grating->period[axis] / grating->light.wavelength,
                 "the waves that travel in it");
    return resolution;
}
