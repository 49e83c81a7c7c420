#include "scene/scaling.h"

#include "scene/beam.h"
#include "scene/camera.h"
#include "scene/geometry_kind.h"
#include "scene/polarisation.h"
#include "scene/transform.h"

#include <math.h>

/* Keeps the ratio of two mus, and the square of a scaled length, within single precision. */
static const double LEAST_SCALED_MUS = 1e-6;

/* Lengths count from the first source, so all light must start there, on the surface. */
static bool starts_at(const Source *source, const double point[3]) {
    const Beam beam = beam_of(source, 1);
    return beam.shape == SHAPE_POINT && beam.focus == 0 && !source->orders.rows &&
           source->position[0] == point[0] && source->position[1] == point[1] && source->position[2] == 0;
}

static double tally_counters(const Tally *tally) {
    const Axis *frequencies = tally_frequencies(tally);
    double counters = frequencies ? (double)frequencies->bins * TRANSFORM_PARTS : 1;
    for (AxisKind kind = 0; !is_frequency(kind); kind++) counters *= (double)axis_cells(tally, kind);
    return counters;
}

/* A tally takes each exit where its scale puts it. But a time limit would end each scale's paths elsewhere,
 * and importance, which a target on a detector or region implies, would aim them for one scale alone. */
static bool can_be_scored_at_any_scale(const Scene *scene) {
    double counters = 0;
    for (size_t i = 0; i < scene->tally_count; i++) {
        if (reads_polarisation(&scene->tallies[i].polarimeter)) return false;
        counters += tally_counters(&scene->tallies[i]);
    }
    return isinf(scene->time_limit) && !scene->importance.goal_count && !scene->detector_count &&
           !scene->roi_count && !scene->derivative_count && !cameras_before(scene, scene->tally_count) &&
           2 * counters * MOST_SCALES_AT_ONCE < (double)MAX_TALLY_BINS;
}

Medium *scaling_medium(const Scene *scene) {
    const Geometry *geometry = &scene->geometry;
    if (!geometry_has_layers(geometry) || !isinf(geometry->layers[0].thickness) ||
        !can_be_scored_at_any_scale(scene))
        return NULL;
    for (size_t i = 0; i < scene->source_count; i++)
        if (!starts_at(&scene->sources[i], scene->sources[0].position)) return NULL;
    Medium *medium = &scene->media[geometry->layers[0].medium];
    return medium->mus >= LEAST_SCALED_MUS ? medium : NULL;
}
