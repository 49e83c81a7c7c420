#include "scene/symmetry.h"

#include "scene/beam.h"
#include "scene/geometry_kind.h"
#include "scene/polarisation.h"

static bool is_on_line(const double point[3], const double center[2]) {
    return point[0] == center[0] && point[1] == center[1];
}

static bool is_round_and_upright(const Source *source) {
    const Beam beam = beam_of(source, 1);
    const bool has_round_shape =
        beam.shape == SHAPE_POINT || (beam.shape != SHAPE_EDGES && beam.azimuth_range == 1);
    return has_round_shape && beam.frame[2][0] == 0 && beam.frame[2][1] == 0 && beam.spread != SPREAD_FAN &&
           beam.slopes[0] == beam.slopes[1] && !source->orders.rows;
}

static bool is_round(const Scene *scene) {
    const Geometry *geometry = &scene->geometry;
    if (!geometry_has_layers(geometry) || geometry->scattering_plane != PLANE_NONE ||
        scene_is_polarised(scene))
        return false;
    for (const Source *source = scene->sources; source < scene->sources + scene->source_count; source++)
        if (!is_on_line(source->position, scene->sources[0].position) || !is_round_and_upright(source))
            return false;
    return true;
}

static bool has_round_bins(const Tally *tally, const double center[2]) {
    const Axis *axes = tally->axes;
    return !axes[AXIS_X].bins && !axes[AXIS_Y].bins &&
           (!axes[AXIS_R].bins || is_on_line(axes[AXIS_R].center, center)) &&
           (!axes[AXIS_RADIUS].bins || is_on_line(axes[AXIS_RADIUS].center, center));
}

bool tally_is_round(const Scene *scene, const Tally *tally) {
    return is_round(scene) && has_round_bins(tally, scene->sources[0].position);
}

/* A sensitivity is scored along the path as it ran, so a turn must move no part of it to another bin. */
static bool allows_turns(const Tally *tally, const double center[2]) {
    return tally->quantity != QUANTITY_SENSITIVITY || has_round_bins(tally, center);
}

bool scene_averages_over_turns(const Scene *scene, double center[2]) {
    if (!scene->importance.goal_count || !is_round(scene)) return false;
    const double *first = scene->sources[0].position;
    for (size_t i = 0; i < scene->tally_count; i++)
        if (!allows_turns(&scene->tallies[i], first)) return false;
    center[0] = first[0];
    center[1] = first[1];
    return true;
}
