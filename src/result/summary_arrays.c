#include "result/summary_arrays.h"

#include "result/series.h"
#include "scene/sweep.h"
#include "tally/roi.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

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
    array.by_tissue = true;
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

static SummaryArray paths_array(const Scene *scene, size_t detector) {
    SummaryArray array = array_of(OF_PATHS, detector, "/detectors", scene->detectors[detector].name, "paths");
    array.units = UNITS_NAMES[scene->units];
    array.by_source = scene->separate_sources;
    array.by_tissue = true;
    return array;
}

SummaryArray *summary_arrays_list(const Scene *scene, size_t *count) {
    SummaryArray *list =
        calloc(TOTAL_OF_REGIONS + 1 + scene->roi_count + 2 * scene->detector_count, sizeof *list);
    *count = 0;
    if (!list) return NULL;
    const Layout layout = layout_of(scene);
    for (size_t i = 0; i < balance_count(scene); i++)
        list[(*count)++] = array_of(OF_TOTAL, i, "", "balance", TOTAL_NAMES[i]);
    /* Reused paths do not tell where light was absorbed. */
    if (absorbing_regions(&layout) && !(scene->sweep && scene->sweep->reuses_paths))
        list[(*count)++] = tissues_array();
    for (size_t i = 0; i < scene->roi_count; i++) list[(*count)++] = roi_array(scene, i);
    for (size_t i = 0; i < scene->detector_count; i++) {
        list[(*count)++] = packets_array(scene, i);
        if (layout.detector_paths[i]) list[(*count)++] = paths_array(scene, i);
    }
    return list;
}

uint64_t summary_array_size(const SummaryArray *array, const Scene *scene) {
    return (array->by_source ? scene->source_count : 1) * (array->by_tissue ? scene_region_count(scene) : 1);
}

Estimate summary_array_estimate(const SummaryArray *array, const Scene *scene, const Layout *layout,
                                const Sums *sums, uint64_t element) {
    const size_t index = array->index, tissues = scene_region_count(scene);
    switch (array->kind) {
    case OF_TOTAL: return total_estimate(scene, layout, sums, index);
    case OF_TISSUES: return total_estimate(scene, layout, sums, TOTAL_OF_REGIONS + element);
    case OF_ROI: return roi_estimate(scene, layout, sums, index, element);
    case OF_PACKETS:
        return (Estimate){detector_reading(scene, layout, sums, index, READING_PACKETS, element), NAN};
    default: return detector_path(layout, sums, index, element / tissues, element % tissues);
    }
}
