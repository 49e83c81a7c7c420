#include "result/series.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *const COMPONENT_DATASETS[][2] = {
    [COMPONENT_MEAN] = {"mean", "stderr"}, [COMPONENT_PHASE] = {"phase", "phase_stderr"}};

/* The parts of a detector that are series. Its power lies in the detector's own group. */
static const DetectorPart DETECTOR_SERIES[] = {DETECTED_POWER, DETECTED_TIME, DETECTED_MODULATION};
enum { SERIES_PER_DETECTOR = sizeof DETECTOR_SERIES / sizeof *DETECTOR_SERIES };

Series tally_series(const Tally *tally) {
    Series series = {*tally, .quantity = QUANTITY_NAMES[tally->quantity]};
    snprintf(series.name, sizeof series.name, "%s", tally->name);
    snprintf(series.group, sizeof series.group, "/tallies/%s", tally->name);
    return series;
}

static bool detector_series(const Scene *scene, const Layout *layout, size_t index, DetectorPart part,
                            Series *series) {
    const Detector *detector = &scene->detectors[index];
    Tally tally;
    if (!detector_tally(scene, detector, part, &tally)) return false;
    *series = (Series){tally, layout->detectors[index][part], .quantity = "detected",
                       .is_reading = part == DETECTED_POWER, .detector = index};
    char name[sizeof series->name];
    snprintf(name, sizeof name, "%s/%s", detector->name, tally.name);
    memcpy(series->name, name, sizeof name);
    snprintf(series->group, sizeof series->group, "/detectors/%s",
             series->is_reading ? detector->name : name);
    return true;
}

static Series total_series(const Scene *scene, size_t total) {
    const char *name = balance_name(scene, total);
    Series series = {.tally.quantity = QUANTITY_ESCAPE, .quantity = name, .is_total = true, .total = total};
    snprintf(series.tally.name, sizeof series.tally.name, "%s", name);
    snprintf(series.name, sizeof series.name, "%s", name);
    snprintf(series.group, sizeof series.group, "/balance/%s", name);
    return series;
}

Series *series_list_for_layout(const Scene *scene, const Layout *layout, size_t *count) {
    *count = 0;
    Series *list = calloc(
        MAX_BALANCE_ENTRIES + scene->tally_count + scene->detector_count * SERIES_PER_DETECTOR, sizeof *list);
    if (!list) return NULL;
    *count = scene->tally_count;
    for (size_t i = 0; i < scene->tally_count; i++) {
        list[i] = tally_series(&scene->tallies[i]);
        list[i].layout = layout->tallies[i];
    }
    for (size_t i = 0; i < scene->detector_count; i++)
        for (size_t part = 0; part < SERIES_PER_DETECTOR; part++)
            *count += detector_series(scene, layout, i, DETECTOR_SERIES[part], &list[*count]);
    for (size_t i = 0; scene->sweep && i < balance_count(scene); i++)
        list[(*count)++] = total_series(scene, i);
    return list;
}

Series *series_list(const Scene *scene, size_t *count) {
    const Layout layout = layout_of(scene);
    return series_list_for_layout(scene, &layout, count);
}

const Series *series_find(const Series *list, size_t count, const char *name) {
    for (size_t i = 0; i < count; i++)
        if (strcmp(list[i].name, name) == 0) return &list[i];
    return NULL;
}

void series_estimate(const Series *series, const Sums *sums, Component component, Range bins, double *values,
                     double *errors) {
    bins_estimate(&series->tally, &series->layout, sums, component, bins, values, errors);
}

static double bin_mean(const Tally *tally, const TallyLayout *layout, const Sums *sums, uint64_t bin) {
    return bin_estimate(tally, layout, sums, COMPONENT_MEAN, bin).mean;
}

static double bin_error(const Tally *tally, const TallyLayout *layout, const Sums *sums, uint64_t bin) {
    return bin_estimate(tally, layout, sums, COMPONENT_MEAN, bin).error;
}

/* Exact, since a run has fewer than 2^53 photons. */
static double bin_count(const Tally *tally, const TallyLayout *layout, const Sums *sums, uint64_t bin) {
    return (double)sums_at(sums, bin_counter(tally, layout, bin)).sum.low;
}

const Reading READINGS[READING_KINDS] = {
    [READING_MEAN] = {"mean", DETECTED_POWER, bin_mean},
    [READING_ERROR] = {"stderr", DETECTED_POWER, bin_error},
    [READING_PACKETS] = {"packets", DETECTED_PACKETS, bin_count},
};

double detector_reading(const Scene *scene, const Layout *layout, const Sums *sums, size_t detector,
                        ReadingKind kind, size_t source) {
    const Reading *reading = &READINGS[kind];
    Tally tally;
    detector_tally(scene, &scene->detectors[detector], reading->part, &tally);
    return reading->value(&tally, &layout->detectors[detector][reading->part], sums, source);
}
