/* Whether a layer's shapes fit their cell, and leave each other room. */
#include "config/number.h"
#include "rcwa/keys.h"

#include <math.h>

/* Shapes that touch may seem to overlap by this share of the period, since sweeps round to 12 digits. */
static const double ROUNDING = 1e-10;

/* All points within `radius` of a box. A cone's radius is linear in the height, so only its ends are checked.
 */
typedef struct {
    double half[2];
    double radius[2]; /* at the top and the bottom */
} Outline;

static Outline outline_of(const Motif *shape) {
    if (shape->type == MOTIF_LINE) return (Outline){.half = {shape->width / 2, INFINITY}};
    if (shape->type == MOTIF_RECTANGLE) return (Outline){.half = {shape->width / 2, shape->length / 2}};
    if (shape->type == MOTIF_DISK) return (Outline){.radius = {shape->radius, shape->radius}};
    return (Outline){.radius = {shape->top_radius, shape->bottom_radius}};
}

/* How far one reaches into the nearest copy of the other; negative if they are apart. */
static double overlap(const double period[2], const Motif *one, const Motif *other) {
    const Outline a = outline_of(one), b = outline_of(other);
    double gap[2];
    for (size_t axis = 0; axis < 2; axis++) {
        const double apart = one->center[axis] - other->center[axis];
        gap[axis] =
            (period[axis] > 0 ? fabs(remainder(apart, period[axis])) : 0) - a.half[axis] - b.half[axis];
    }
    const double distance = gap[0] > 0 && gap[1] > 0 ? hypot(gap[0], gap[1]) : fmax(gap[0], gap[1]);
    return fmax(a.radius[0] + b.radius[0], a.radius[1] + b.radius[1]) - distance;
}

static bool check_size(const double period[2], const Motif *shape, const Node *node, TurbidError *error) {
    if (shape->type != MOTIF_LINE && period[1] == 0)
        return refuse_node(error, node,
                           "a %s needs a crossed grating; give 'period: [px, py]', or use a line",
                           node_find(node, "type")->text);
    const Outline outline = outline_of(shape);
    for (size_t axis = 0; axis < (shape->type == MOTIF_LINE ? 1 : 2); axis++) {
        const double size = 2 * (outline.half[axis] + fmax(outline.radius[0], outline.radius[1]));
        if (size > period[axis] * (1 + ROUNDING))
            return refuse_node(error, node_latest_within(node),
                               "the %s is larger than the cell: it spans %s along %c, and the period is %s",
                               node_find(node, "type")->text, real_text(size).text, "xy"[axis],
                               real_text(period[axis]).text);
    }
    return true;
}

bool check_shapes_fit(const double period[2], const GratingLayer *layer, const Node *node,
                      TurbidError *error) {
    const Node *item = layer->shape_count ? node_find(node, "shapes")->first : NULL;
    for (size_t i = 0; item; i++, item = item->next) {
        const Motif *shape = &layer->shapes[i];
        if (!check_size(period, shape, item, error)) return false;
        for (size_t earlier = 0; earlier < i; earlier++) {
            const Motif *other = &layer->shapes[earlier];
            const double depth = overlap(period, shape, other);
            if (depth <= ROUNDING * fmax(period[0], period[1])) continue;
            const bool is_copy = fabs(shape->center[0] - other->center[0]) > period[0] / 2 ||
                                 fabs(shape->center[1] - other->center[1]) > period[1] / 2;
            return refuse_node(error, item, "it overlaps %sshape %zu by %.3g; shapes may only touch",
                               is_copy ? "another cell's copy of " : "", earlier, depth);
        }
    }
    return true;
}
