#include "tally/records.h"

#include "scene/source.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static uint64_t least(uint64_t a, uint64_t b) { return a < b ? a : b; }
static size_t record_width(const Scene *scene) { return RECORD_PATHS + scene_region_count(scene); }

uint64_t records_bytes(const Scene *scene) {
    return 2 * least(scene->records, scene->photons * scene->detector_count) *
           (sizeof(uint64_t) + record_width(scene) * sizeof(uint32_t));
}

bool records_create(Records *records, const Scene *scene, uint64_t capacity, TurbidError *error) {
    const size_t width = record_width(scene);
    *records = (Records){.capacity = capacity,
                         .width = width,
                         .numbers = calloc(capacity + 1, sizeof(uint64_t)),
                         .words = calloc(capacity + 1, width * sizeof(uint32_t))};
    return (records->numbers && records->words) || fail(error, "out of memory for the records");
}

void records_free(Records *records) {
    free(records->numbers);
    free(records->words);
    *records = (Records){0};
}

/* The numbers' lowest bits may wrap within the photons, so they count from the first. */
static uint64_t place_of(const uint32_t *record, const Range *photons) {
    return (uint32_t)(record[RECORD_NUMBER] - (uint32_t)photons->first);
}

static int compare_records(const void *one, const void *other, void *photons) {
    const uint32_t *a = one, *b = other;
    const uint64_t first = place_of(a, photons) << 32 | a[RECORD_DETECTOR];
    const uint64_t second = place_of(b, photons) << 32 | b[RECORD_DETECTOR];
    if (first != second) return first > second ? 1 : -1;
    /* A detector may catch a photon again later. Floats from 0 up sort as their bits do. */
    return (a[RECORD_OPTICAL_PATH] > b[RECORD_OPTICAL_PATH]) -
           (a[RECORD_OPTICAL_PATH] < b[RECORD_OPTICAL_PATH]);
}

void records_append(Records *records, DetectedPhotons *detected, Range photons) {
    const size_t width = records->width, count = detected->count / width;
    if (count) qsort_r(detected->words, count, width * sizeof(uint32_t), compare_records, &photons);
    for (size_t i = 0; i < count && records->count < records->capacity; i++) {
        const uint32_t *record = detected->words + i * width;
        memcpy(records->words + records->count * width, record, width * sizeof *record);
        records->numbers[records->count++] = photons.first + place_of(record, &photons);
    }
}

uint64_t detector_packets(const Scene *scene, const Layout *layout, const Sums *sums, size_t detector) {
    const uint64_t first = layout->detectors[detector][DETECTED_PACKETS].first;
    uint64_t packets = 0;
    for (size_t source = 0; source < source_results(scene); source++)
        packets += (uint64_t)llround(sums_estimate(sums, first + source, (double)sums->items).mean);
    return packets;
}

RecordCounts record_counts(const Scene *scene, const Sums *sums) {
    const Layout layout = layout_of(scene);
    uint64_t packets = 0;
    for (size_t i = 0; i < scene->detector_count; i++) packets += detector_packets(scene, &layout, sums, i);
    const uint64_t kept = least(packets, scene->records);
    return (RecordCounts){kept, packets - kept};
}
