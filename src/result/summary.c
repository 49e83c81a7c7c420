#include "result/summary.h"

#include "config/number.h"
#include "result/aim.h"
#include "result/reliability.h"
#include "result/watch.h"
#include "scene/geometry_kind.h"
#include "scene/goals.h"
#include "scene/optode.h"
#include "scene/source.h"
#include "scene/source_cells.h"
#include "tally/derivatives.h"
#include "tally/records.h"
#include "tally/roi.h"

#include <math.h>
#include <string.h>

#define FIELD(name, type)                                                                                    \
    { #name, type, offsetof(Summary, name) }

const SummaryField SUMMARY_FIELDS[] = {
    FIELD(status, FIELD_WORD),
    FIELD(photons, FIELD_COUNT),
    FIELD(photons_requested, FIELD_COUNT),
    FIELD(photons_resumed, FIELD_COUNT),
    FIELD(seed, FIELD_COUNT),
    FIELD(digest, FIELD_WORD),
    FIELD(backend, FIELD_WORD),
    FIELD(scoring, FIELD_WORD),
    FIELD(ranks, FIELD_COUNT),
    FIELD(ranks_lost, FIELD_COUNT),
    FIELD(threads, FIELD_COUNT),
    FIELD(seconds, FIELD_REAL),
    FIELD(photons_per_second, FIELD_REAL),
    FIELD(seconds_transport, FIELD_REAL),
    FIELD(seconds_waiting, FIELD_REAL),
    FIELD(seconds_checkpoint, FIELD_REAL),
    FIELD(seconds_reduce, FIELD_REAL),
    FIELD(version, FIELD_WORD),
    FIELD(physics_version, FIELD_COUNT),
    FIELD(precision_target, FIELD_REAL),
    FIELD(precision_reached, FIELD_REAL),
    FIELD(precision_watch, FIELD_COUNT),
    FIELD(precision_met, FIELD_COUNT),
    FIELD(precision_watches_all, FIELD_COUNT),
    {0},
};

void summary_drop_target(Summary *summary) {
    summary->precision_target = summary->precision_reached = 0;
    summary->precision_watch = summary->precision_met = summary->precision_watches_all = 0;
}

bool summary_is_done(const Summary *summary) { return strcmp(summary->status, STATUS_DONE) == 0; }
bool summary_is_derived(const Summary *summary) { return strcmp(summary->status, STATUS_DERIVED) == 0; }

uint64_t summary_counters(const Scene *scene) {
    const Layout layout = layout_of(scene);
    if (scene->sweep) return 0;
    return scene->tally_count ? layout.tallies[0].first : layout.counters;
}

bool summary_has_tissues(const Summary *summary, const Scene *scene) {
    return geometry_has_regions(&scene->geometry) && !(summary->sweep && summary->sweep->reuses_paths);
}

static void put_field(Json line, const SummaryField *field, const Summary *summary) {
    const void *value = (const char *)summary + field->offset;
    switch (field->type) {
    case FIELD_WORD: put_text(line, field->name, value); break;
    case FIELD_COUNT: put_count(line, field->name, *(const uint64_t *)value); break;
    case FIELD_REAL: put_real(line, field->name, *(const double *)value); break;
    }
}

static void put_precision(Json line, const Summary *summary, const Scene *scene) {
    const Json precision = put_object(line, "precision");
    put_real(precision, "target", summary->precision_target);
    put_text(precision, "watch", watch_name(scene, summary->precision_watch));
    put_real(precision, "reached", summary->precision_reached);
    put_flag(precision, "met", summary->precision_met);
}

static void put_importance(Json line, const Scene *scene) {
    const Json importance = put_object(line, "importance"), goals = put_list(importance, "goals");
    for (size_t i = 0; i < scene->importance.goal_count; i++)
        put_text(goals, NULL, goal_path(scene, scene->importance.goals[i]).text);
    if (!scene->importance.map) return; /* as in a point of a sweep */
    char digest[DIGEST_SIZE];
    map_digest(scene->importance.map, digest);
    put_text(importance, "map", digest);
}

static void put_estimate(Json object, Estimate value) {
    put_real(object, "mean", value.mean);
    put_real(object, "stderr", value.error);
}

/* Where a value for each source goes: into a list if the sources are separate, and else under the key. */
typedef struct {
    Json parent;
    const char *key;
} PerSource;

static PerSource per_source(Json object, const char *key, const Scene *scene) {
    return scene->separate_sources ? (PerSource){put_list(object, key), NULL} : (PerSource){object, key};
}

static void put_estimates(Json object, const Scene *scene, const Estimate *values) {
    const PerSource means = per_source(object, "mean", scene), errors = per_source(object, "stderr", scene);
    for (size_t source = 0; source < source_results(scene); source++) {
        put_real(means.parent, means.key, values[source].mean);
        put_real(errors.parent, errors.key, values[source].error);
    }
}

/* Adds an object that names a layer or tissue. */
static Json put_region(Json list, const Scene *scene, size_t region) {
    const Json object = put_object(list, NULL);
    if (geometry_has_labels(&scene->geometry))
        put_count(object, "label", scene->geometry.tissues[region].label);
    put_text(object, "medium", scene_region_medium(scene, region)->name);
    return object;
}

static void put_tissues(Json line, const Scene *scene, const Layout *layout, const Sums *sums) {
    const Json list = put_list(line, "tissues");
    for (size_t i = 0; i < absorbing_regions(layout); i++)
        put_estimate(put_region(list, scene, i), total_estimate(scene, layout, sums, TOTAL_OF_REGIONS + i));
}

static void put_sources(Json line, const Scene *scene) {
    const Json list = put_list(line, "sources");
    for (size_t i = 0; i < scene->source_count; i++) put_text(list, NULL, scene->sources[i].name);
}

static void put_paths(Json object, const Scene *scene, const Layout *layout, const Sums *sums,
                      size_t detector) {
    const Json list = put_list(object, "paths");
    for (size_t tissue = 0; tissue < scene_region_count(scene); tissue++) {
        Estimate paths[MAX_SOURCES] = {0};
        for (size_t source = 0; source < source_results(scene); source++)
            paths[source] = detected_mean(layout, sums, detector, MEAN_PATHS, source, tissue);
        put_estimates(put_region(list, scene, tissue), scene, paths);
    }
}

static void put_g1(Json object, const Scene *scene, const Layout *layout, const Sums *sums, size_t detector) {
    const Json list = put_list(object, "g1");
    for (size_t lag = 0; lag < scene->detectors[detector].lag_count; lag++) {
        Estimate values[MAX_SOURCES] = {0};
        for (size_t source = 0; source < source_results(scene); source++)
            values[source] = detected_mean(layout, sums, detector, MEAN_G1, source, lag);
        const Json entry = put_object(list, NULL);
        put_short_real(entry, "lag", scene->detectors[detector].lags[lag]);
        put_estimates(entry, scene, values);
    }
}

static void put_stokes(Json object, const Scene *scene, const Layout *layout, const Sums *sums,
                       size_t detector) {
    const Json plain = put_object(object, "stokes"), normalised = put_object(object, "normalised_stokes");
    for (size_t i = 0; i < STOKES_PARAMETERS; i++) {
        Estimate values[MAX_SOURCES] = {0}, ratios[MAX_SOURCES] = {0};
        for (size_t source = 0; source < source_results(scene); source++) {
            values[source] = detected_sum(layout, sums, detector, MEAN_STOKES, source, i);
            ratios[source] = detected_mean(layout, sums, detector, MEAN_STOKES, source, i);
        }
        put_estimates(put_object(plain, STOKES_NAMES[i]), scene, values);
        put_estimates(put_object(normalised, STOKES_NAMES[i]), scene, ratios);
    }
}

static void put_detector_derivatives(Json object, const Scene *scene, const Layout *layout, const Sums *sums,
                                     size_t detector) {
    const Json plain = put_object(object, "derivatives"),
               relative = put_object(object, "relative_derivatives");
    for (size_t i = 0; i < scene->derivative_count; i++) {
        Estimate slopes[MAX_SOURCES] = {0}, ratios[MAX_SOURCES] = {0};
        for (size_t source = 0; source < source_results(scene); source++) {
            slopes[source] = detector_derivative(scene, layout, sums, detector, source, i);
            ratios[source] = relative_derivative(scene, layout, sums, detector, source, i);
        }
        put_estimates(put_object(plain, scene->derivatives[i].key), scene, slopes);
        put_estimates(put_object(relative, scene->derivatives[i].key), scene, ratios);
    }
}

static void put_balance(Json line, const Summary *summary, const Scene *scene, const Layout *layout,
                        const Sums *sums) {
    const Json balance = put_object(line, "balance");
    for (size_t total = 0; total < summary->balance_count; total++) {
        const Json part = put_object(balance, summary->balance[total].name);
        put_estimate(part, summary->balance[total].value);
        if (!scene->derivative_count || total >= launched_balance_count(scene)) continue;
        const Json slopes = put_object(part, "derivatives");
        for (size_t i = 0; i < scene->derivative_count; i++)
            put_estimate(put_object(slopes, scene->derivatives[i].key),
                         total_derivative(scene, layout, sums, total, i));
    }
}

static void put_reliability(Json object, const Scene *scene, const Layout *layout, const Sums *sums,
                            Goal goal) {
    if (!layout->fourths) return;
    const PerSource place = per_source(object, "variance_of_variance", scene);
    for (size_t source = 0; source < source_results(scene); source++)
        put_real(place.parent, place.key, variance_of_variance(scene, layout, sums, goal, source));
}

static void put_detectors(Json line, const Scene *scene, const Layout *layout, const Sums *sums) {
    const Json detectors = put_object(line, "detectors");
    for (size_t i = 0; i < scene->detector_count; i++) {
        const Json detector = put_object(detectors, scene->detectors[i].name);
        for (ReadingKind kind = 0; kind < READING_KINDS; kind++) {
            const PerSource place = per_source(detector, READINGS[kind].name, scene);
            for (size_t source = 0; source < source_results(scene); source++)
                put_real(place.parent, place.key, detector_reading(scene, layout, sums, i, kind, source));
        }
        put_reliability(detector, scene, layout, sums, (Goal){GOAL_DETECTOR, i});
        if (has_means(layout, i, MEAN_PATHS)) put_paths(detector, scene, layout, sums, i);
        if (has_means(layout, i, MEAN_G1)) put_g1(detector, scene, layout, sums, i);
        if (has_means(layout, i, MEAN_STOKES)) put_stokes(detector, scene, layout, sums, i);
        if (has_means(layout, i, MEAN_DERIVATIVES))
            put_detector_derivatives(detector, scene, layout, sums, i);
    }
}

static void put_rois(Json line, const Scene *scene, const Layout *layout, const Sums *sums) {
    const Json rois = put_object(line, "regions");
    for (size_t roi = 0; roi < scene->roi_count; roi++) {
        Estimate integrals[MAX_SOURCES] = {0};
        for (size_t source = 0; source < source_results(scene); source++)
            integrals[source] = roi_estimate(scene, layout, sums, roi, source);
        const Json object = put_object(rois, scene->rois[roi].name);
        put_estimates(object, scene, integrals);
        put_reliability(object, scene, layout, sums, (Goal){GOAL_ROI, roi});
    }
}

void put_point(Json line, const SweepGrid *grid, uint64_t point) {
    const Json object = put_object(line, "point");
    for (uint32_t key = 0; key < grid->key_count; key++) {
        const char *name = grid->keys[key].name, *value = grid_value(grid, point, key);
        double number = 0;
        if (grid->keys[key].is_numeric && parse_real(value, &number) && isfinite(number))
            put_short_real(object, name, number);
        else
            put_text(object, name, value);
    }
}

static void put_snapped(Json line, const Scene *scene) {
    Json snapped = {0}, groups[2] = {{0}};
    for (size_t i = 0; i < optode_count(scene); i++) {
        const Optode optode = scene_optode(scene, i);
        if (!optode.snap.is_done) continue;
        if (!snapped.failed) snapped = put_object(line, "snapped");
        Json *group = &groups[optode.is_source];
        if (!group->failed) *group = put_object(snapped, optode.is_source ? "sources" : "detectors");
        const Json object = put_object(*group, optode.name);
        put_real(object, "moved", optode.snap.distance);
        const Json position = put_list(object, "position");
        for (size_t axis = 0; axis < 3; axis++) put_real(position, NULL, optode.position[axis]);
        if (is_zero_vector(optode.direction)) continue;
        const Json direction = put_list(object, "direction");
        for (size_t axis = 0; axis < 3; axis++) put_real(direction, NULL, optode.direction[axis]);
    }
}

/* Of the sources that are volumes. A scene's one source is called "source". */
static void put_integrals(Json line, const Scene *scene) {
    Json integrals = {0};
    for (const Source *source = scene->sources; source < scene->sources + scene->source_count; source++) {
        if (!source->values.rows) continue;
        if (!integrals.failed) integrals = put_object(line, "source_integrals");
        put_real(integrals, *source->name ? source->name : "source", source_integral(source));
    }
}

static void put_readings(Json line, const Summary *summary, const Scene *scene, const Sums *sums) {
    const Layout layout = layout_of(scene);
    put_balance(line, summary, scene, &layout, sums);
    if (summary_has_tissues(summary, scene)) put_tissues(line, scene, &layout, sums);
    if (scene->separate_sources) put_sources(line, scene);
    put_snapped(line, scene);
    put_integrals(line, scene);
    if (scene->detector_count) put_detectors(line, scene, &layout, sums);
    if (scene->roi_count) put_rois(line, scene, &layout, sums);
    if (scene->records && summary_is_done(summary)) {
        const RecordCounts counts = record_counts(scene, sums);
        const Json records = put_object(line, "records");
        put_count(records, "kept", counts.kept);
        put_count(records, "lost", counts.lost);
    }
}

char *summary_to_json(const Summary *summary, const Scene *scene, const Sums *sums) {
    bool failed;
    const Json line = json_line_begin(&failed);
    if (summary->sweep) put_point(line, &summary->sweep->grid, summary->point);
    for (const SummaryField *field = SUMMARY_FIELDS; field->offset != offsetof(Summary, precision_target);
         field++)
        put_field(line, field, summary);
    if (summary->precision_target > 0) put_precision(line, summary, scene);
    if (scene->importance.goal_count) put_importance(line, scene);
    if (scene->sweep)
        put_count(line, "points", scene_points(scene));
    else
        put_readings(line, summary, scene, sums);
    return json_line_finish(line);
}
