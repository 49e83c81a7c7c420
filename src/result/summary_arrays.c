#include "result/summary_arrays.h"

#include "result/series.h"
#include "scene/sweep.h"
#include "tally/derivatives.h"
#include "tally/roi.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* The keys of derivatives differ in their units. */
static const char PER_KEY[] = "1/key";

const char *const SUMMARY_AXIS_NAMES[] = {NULL, "medium", "lag", "key", "channel", "stokes"};

/* Its name is `first/second`, and its group that name in `folder`. */
static SummaryArray array_of(SummaryArrayKind kind, size_t index, const char *folder, const char *first,
                             const char *second) {
    SummaryArray array = {kind, index, .datasets = {"mean", "stderr"}, .units = "1"};
    snprintf(array.name, sizeof array.name, "%s/%s", first, second);
    snprintf(array.group, sizeof array.group, "%s/%s/%s", folder, first, second);
    return array;
}

static SummaryArray tissues_array(void) {
    SummaryArray array = array_of(OF_TISSUES, 0, "", "balance", "tissues");
    snprintf(array.group, sizeof array.group, "/tissues");
    array.axis = BY_TISSUE;
    return array;
}

static SummaryArray channels_array(void) {
    SummaryArray array = array_of(OF_CHANNELS, 0, "", "channels", "power");
    snprintf(array.group, sizeof array.group, "/channels");
    array.axis = BY_CHANNEL;
    return array;
}

static SummaryArray roi_array(const Scene *scene, size_t roi) {
    SummaryArray array = array_of(OF_ROI, roi, "", "regions", scene->rois[roi].name);
    array.units = roi_units(scene, roi);
    array.by_source = scene->separate_sources;
    return array;
}

static SummaryArray packets_array(const Scene *scene, size_t detector) {
    const char *name = scene->detectors[detector].name;
    SummaryArray array = array_of(OF_PACKETS, detector, "", name, "packets");
    snprintf(array.group, sizeof array.group, "/detectors/%s", name);
    array.datasets[0] = READINGS[READING_PACKETS].name;
    array.datasets[1] = NULL;
    array.by_source = scene->separate_sources;
    return array;
}

static SummaryArray detector_array(const Scene *scene, size_t detector, SummaryArrayKind kind) {
    static const char *const NAMES[] = {[OF_PATHS] = "paths",
                                        [OF_G1] = "g1",
                                        [OF_STOKES] = "stokes",
                                        [OF_NORMALISED_STOKES] = "normalised_stokes",
                                        [OF_DERIVATIVES] = "derivatives",
                                        [OF_RELATIVE_DERIVATIVES] = "relative_derivatives"};
    SummaryArray array = array_of(kind, detector, "/detectors", scene->detectors[detector].name, NAMES[kind]);
    array.by_source = scene->separate_sources;
    array.axis = kind == OF_PATHS        ? BY_TISSUE
                 : kind == OF_G1         ? BY_LAG
                 : kind < OF_DERIVATIVES ? BY_STOKES
                                         : BY_KEY;
    if (array.axis == BY_TISSUE) array.units = UNITS_NAMES[scene->units];
    if (array.axis == BY_KEY) array.units = PER_KEY;
    return array;
}

static SummaryArray total_derivatives_array(size_t total) {
    char name[NAME_SIZE];
    snprintf(name, sizeof name, "%s/derivatives", TOTAL_NAMES[total]);
    SummaryArray array = array_of(OF_TOTAL_DERIVATIVES, total, "", "balance", name);
    array.axis = BY_KEY;
    array.units = PER_KEY;
    return array;
}

SummaryArray *summary_arrays_list(const Scene *scene, size_t *count) {
    SummaryArray *list =
        calloc(MAX_BALANCE_ENTRIES + TOTAL_OF_REGIONS + 2 + scene->roi_count + 7 * scene->detector_count,
               sizeof *list);
    *count = 0;
    if (!list) return NULL;
    const Layout layout = layout_of(scene);
    for (size_t i = 0; i < balance_count(scene); i++)
        list[(*count)++] = array_of(OF_TOTAL, i, "", "balance", balance_name(scene, i));
    /* Reused paths do not tell where light was absorbed. */
    if (absorbing_regions(&layout) && !(scene->sweep && scene->sweep->reuses_paths))
        list[(*count)++] = tissues_array();
    if (scene->channel_count) list[(*count)++] = channels_array();
    for (size_t i = 0; i < scene->roi_count; i++) list[(*count)++] = roi_array(scene, i);
    for (size_t i = 0; i < scene->detector_count; i++) {
        list[(*count)++] = packets_array(scene, i);
        if (has_means(&layout, i, MEAN_PATHS)) list[(*count)++] = detector_array(scene, i, OF_PATHS);
        if (has_means(&layout, i, MEAN_G1)) list[(*count)++] = detector_array(scene, i, OF_G1);
        if (has_means(&layout, i, MEAN_STOKES)) {
            list[(*count)++] = detector_array(scene, i, OF_STOKES);
            list[(*count)++] = detector_array(scene, i, OF_NORMALISED_STOKES);
        }
        if (!has_means(&layout, i, MEAN_DERIVATIVES)) continue;
        list[(*count)++] = detector_array(scene, i, OF_DERIVATIVES);
        list[(*count)++] = detector_array(scene, i, OF_RELATIVE_DERIVATIVES);
    }
    for (size_t i = 0; scene->derivative_count && i < launched_balance_count(scene); i++)
        list[(*count)++] = total_derivatives_array(i);
    return list;
}

uint64_t summary_array_length(const SummaryArray *array, const Scene *scene) {
    switch (array->axis) {
    case BY_TISSUE: return scene_region_count(scene);
    case BY_LAG: return scene->detectors[array->index].lag_count;
    case BY_CHANNEL: return scene->channel_count;
    case BY_KEY: return scene->derivative_count;
    case BY_STOKES: return STOKES_PARAMETERS;
    default: return 1;
    }
}

uint64_t summary_array_size(const SummaryArray *array, const Scene *scene) {
    return (array->by_source ? scene->source_count : 1) * summary_array_length(array, scene);
}

Estimate summary_array_estimate(const SummaryArray *array, const Scene *scene, const Layout *layout,
                                const Sums *sums, uint64_t element) {
    const size_t index = array->index, length = summary_array_length(array, scene);
    const size_t source = element / length, place = element % length;
    switch (array->kind) {
    case OF_TOTAL: return balance_entry(scene, layout, sums, index);
    case OF_TISSUES: return total_estimate(scene, layout, sums, TOTAL_OF_REGIONS + place);
    case OF_CHANNELS: return channel_power(scene, layout, sums, place);
    case OF_ROI: return roi_estimate(scene, layout, sums, index, source);
    case OF_PACKETS:
        return (Estimate){detector_reading(scene, layout, sums, index, READING_PACKETS, source), NAN};
    case OF_PATHS: return detected_mean(layout, sums, index, MEAN_PATHS, source, place);
    case OF_G1: return detected_mean(layout, sums, index, MEAN_G1, source, place);
    case OF_STOKES: return detected_sum(layout, sums, index, MEAN_STOKES, source, place);
    case OF_NORMALISED_STOKES: return detected_mean(layout, sums, index, MEAN_STOKES, source, place);
    case OF_TOTAL_DERIVATIVES: return total_derivative(scene, layout, sums, index, place);
    case OF_DERIVATIVES: return detector_derivative(scene, layout, sums, index, source, place);
    default: return relative_derivative(scene, layout, sums, index, source, place);
    }
}
