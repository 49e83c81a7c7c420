#include "tally/records.h"

#include "scene/fluorescence.h"
#include "scene/polarisation.h"
#include "scene/source.h"
#include "tally/parts.h"

#include <math.h>
#include <stdlib.h>

static uint64_t least(uint64_t a, uint64_t b) { return a < b ? a : b; }

size_t record_width(const Scene *scene) {
    return RECORD_PATHS + PATH_ROWS * scene_region_count(scene) +
           (scene_is_polarised(scene) ? RECORD_STOKES_WORDS : 0);
}

uint64_t records_bytes(const Scene *scene) {
    /* A photon that splits may be detected many times; 16 is a generous average. */
    const uint64_t each = scene->detector_count * (has_families(scene) ? 16 : 1);
    const double records = (double)least(scene->records, least(scene->photons, scene->records) * each);
    const double record = (double)(sizeof(uint64_t) + record_width(scene) * sizeof(uint32_t));
    /* A point's records also have their positions and directions as doubles. */
    const double of_points = scene->sweep ? (double)scene_points(scene) * (record + 6 * sizeof(double)) : 0;
    return (uint64_t)fmin(records * (3 * (double)parts_of(scene).count * record + of_points), 0x1p62);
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

RecordCounts point_record_counts(const Scene *scene, const Layout *layout, const Sums *sums) {
    uint64_t packets = 0;
    for (size_t i = 0; i < scene->detector_count; i++) packets += detector_packets(scene, layout, sums, i);
    const uint64_t kept = least(packets, scene->records);
    return (RecordCounts){kept, packets - kept};
}

RecordCounts record_counts(const Scene *scene, const Sums *sums) {
    const Layout layout = layout_of(scene);
    const Parts parts = parts_of(scene);
    RecordCounts all = {0};
    for (uint64_t point = 0; point < scene_points(scene); point++) {
        const Sums own = point_sums(scene, &parts, sums, point);
        const RecordCounts counts = point_record_counts(scene, &layout, &own);
        all = (RecordCounts){all.kept + counts.kept, all.lost + counts.lost};
    }
    return all;
}
