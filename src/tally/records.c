#include "tally/records.h"

#include "scene/source.h"

#include <math.h>
#include <stdlib.h>

static uint64_t least(uint64_t a, uint64_t b) { return a < b ? a : b; }
static size_t record_width(const Scene *scene) { return RECORD_PATHS + scene_region_count(scene); }

uint64_t records_bytes(const Scene *scene) {
    /* A photon that splits may be detected many times; 16 is a generous average. */
    const uint64_t each = scene->detector_count * (scene->importance.goal_count ? 16 : 1);
    return 3 * least(scene->records, least(scene->photons, scene->records) * each) *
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
