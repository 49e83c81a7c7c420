#include "analysis/view/scene_frame.h"

#include "analysis/view/footprint.h"
#include "scene/geometry_kind.h"
#include "scene/optode.h"
#include "scene/turn.h"

#include <math.h>

/* In transport mean free paths: what is shown of an endless medium, and the thickness from which a last layer
 * counts as endless. MCML's inputs give a half-space 1e8 cm. */
static const double SHOWN_PATHS = 10, ENDLESS_PATHS = 1000;
static const double MARGIN_SHARE = 0.12;

/* 1 in a clear medium. */
static double transport_length(const Scene *scene) {
    const Medium *medium = scene_region_medium(scene, scene_region_count(scene) - 1);
    const double rate = medium->mua + medium->mus * (1 - medium->g);
    return rate > 0 ? 1 / rate : 1;
}

static void enclose_voxels(const Scene *scene, double body[2][3]) {
    const Geometry *geometry = &scene->geometry;
    const Turn turn = scene_turn(scene);
    for (size_t j = 0; j < 3; j++) {
        body[0][j] = body[1][j] = 0;
        for (size_t i = 0; i < 3; i++) {
            const double one = turn.axes[i][j] * geometry->origin[i],
                         other = one + turn.axes[i][j] * (double)geometry->size[i] * geometry->spacing[i];
            body[0][j] += fmin(one, other);
            body[1][j] += fmax(one, other);
        }
    }
}

/* Returns the greatest length that the geometry itself has. */
static double find_body(const Scene *scene, double body[2][3]) {
    const Geometry *geometry = &scene->geometry;
    for (size_t i = 0; i < 3; i++) {
        double span[2] = {-INFINITY, INFINITY};
        geometry_extent(geometry, &(Axis){0}, (AxisKind)(AXIS_X + i), span);
        body[0][i] = span[0];
        body[1][i] = span[1];
    }
    if (geometry_has_voxels(geometry)) enclose_voxels(scene, body);
    const double path = transport_length(scene);
    if (geometry_has_layers(geometry)) {
        const size_t last = geometry->layer_count - 1;
        if (geometry->layers[last].thickness > ENDLESS_PATHS * path) {
            body[1][2] = INFINITY;
            return fmax(2 * layer_top(geometry, last), SHOWN_PATHS * path);
        }
    }
    double size = 0;
    for (size_t i = 0; i < 3; i++)
        if (isfinite(body[1][i] - body[0][i])) size = fmax(size, body[1][i] - body[0][i]);
    return size > 0 ? size : SHOWN_PATHS * path;
}

static void enclose_optodes(const Scene *scene, size_t axis, double size, SceneFrame *frame) {
    const double low = frame->body[0][axis], high = frame->body[1][axis];
    frame->from[axis] = isfinite(low) ? low : INFINITY;
    frame->to[axis] = isfinite(high) ? high : isfinite(low) ? low + size : -INFINITY;
    for (size_t i = 0; i < optode_count(scene); i++) {
        const double at = scene_optode(scene, i).position[axis];
        if (at < low - size || at > high + size) continue;
        const Footprint shape = footprint_of(scene, i);
        const double reach = fmin(footprint_reach(&shape, axis), isfinite(low) ? size : INFINITY);
        frame->from[axis] = fmin(frame->from[axis], at - reach);
        frame->to[axis] = fmax(frame->to[axis], at + reach);
    }
}

/* The plane should hold the first beam and as many optodes as it can. y wins a tie, and then x. */
static void choose_plane(const Scene *scene, double size, SceneFrame *frame) {
    const Optode first = scene_optode(scene, 0);
    double least = INFINITY;
    for (size_t rank = 0; rank < 3; rank++) {
        const size_t axis = (const size_t[]){1, 0, 2}[rank];
        double cost = 2 * fabs(first.direction[axis]);
        for (size_t i = 1; i < optode_count(scene); i++)
            cost += fmin(fabs(scene_optode(scene, i).position[axis] - first.position[axis]) / size, 1) /
                    (double)(optode_count(scene) - 1);
        if (cost < least) frame->normal = axis;
        least = fmin(least, cost);
    }
    const size_t normal = frame->normal;
    const double at = first.position[normal], low = frame->body[0][normal], high = frame->body[1][normal];
    frame->level = at >= low && at <= high ? at : (low + fmin(high, frame->to[normal])) / 2;
}

SceneFrame scene_frame(const Scene *scene) {
    SceneFrame frame = {0};
    const double size = find_body(scene, frame.body);
    double longest = size;
    for (size_t i = 0; i < 3; i++) {
        enclose_optodes(scene, i, size, &frame);
        longest = fmax(longest, frame.to[i] - frame.from[i]);
    }
    for (size_t i = 0; i < 3; i++) {
        const bool is_endless = isinf(frame.body[0][i]);
        const double length = frame.to[i] - frame.from[i], shown = is_endless ? longest : length;
        const double margin = (shown - length) / 2 + MARGIN_SHARE * shown;
        frame.from[i] -= margin;
        frame.to[i] += margin;
    }
    choose_plane(scene, longest, &frame);
    return frame;
}
