#include "result/record_order.h"

#include "result/detected.h"
#include "scene/copy.h"
#include "transport/model.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    Result *result;
    const RecordSet *set;
    uint64_t first_photon;
    Parts parts;
    uint64_t *order;  /* of the set's records */
    uint64_t *firsts; /* each point's first record in the result, and then the count of all */
} Sorting;

static int compare_values(uint64_t one, uint64_t other) { return (one > other) - (one < other); }

/* By photon, detector and time: a detector may catch a photon again. Floats from 0 up sort as their bits do.
 */
static int compare_records(const void *one, const void *other, void *context) {
    const RecordSet *set = context;
    const uint64_t i = *(const uint64_t *)one, j = *(const uint64_t *)other;
    if (set->numbers[i] != set->numbers[j]) return compare_values(set->numbers[i], set->numbers[j]);
    const uint32_t *a = set->words + i * set->width, *b = set->words + j * set->width;
    if (a[RECORD_DETECTOR] != b[RECORD_DETECTOR])
        return compare_values(a[RECORD_DETECTOR], b[RECORD_DETECTOR]);
    if (a[RECORD_OPTICAL_PATH] != b[RECORD_OPTICAL_PATH])
        return compare_values(a[RECORD_OPTICAL_PATH], b[RECORD_OPTICAL_PATH]);
    return compare_values(i, j);
}

static Range rows_of(const Sorting *sorting, uint64_t point) {
    return (Range){sorting->firsts[point], sorting->firsts[point + 1]};
}

/* The part's records start at that place in the order. */
static void copy_records(const Sorting *sorting, uint64_t part, uint64_t place, uint64_t point) {
    const RecordSet *set = sorting->set;
    Records *records = &sorting->result->records;
    const Range rows = rows_of(sorting, point);
    for (uint64_t row = rows.first; row < rows.end; row++) {
        const uint64_t from = sorting->order[place++];
        uint32_t *words = records->words + row * set->width;
        records->numbers[row] = set->numbers[from] - part * sorting->result->scene.photons;
        memcpy(words, set->words + from * set->width, set->width * sizeof *words);
        words[RECORD_POINT] = (uint32_t)point;
    }
}

/* A reused path has the weight w exp(-sum of the extra mua times the length, over the regions). */
static void reweigh(uint32_t *words, const Scene *base, const double *mua) {
    double depth = 0;
    for (size_t region = 0; region < scene_region_count(base); region++) {
        const Medium *medium = scene_region_medium(base, region);
        depth += (mua[medium - base->media] - medium->mua) * record_real(&words[RECORD_PATHS + region]);
    }
    const float weight = (float)(record_real(&words[RECORD_WEIGHT]) * exp(-depth));
    memcpy(&words[RECORD_WEIGHT], &weight, sizeof weight);
}

/* The points of a sweep differ in their anchors, so their records get positions of their own. */
static bool adapt_to_points(const Sorting *sorting, uint64_t part, TurbidError *error) {
    Result *result = sorting->result;
    Scene base;
    double *mua, anchor[3];
    const bool ok = part_scene_make(&result->scene, &sorting->parts, part, &base, &mua, error);
    if (ok) model_anchor(&base, anchor);
    const Turn turn = scene_turn(&base);
    for (uint64_t i = 0; ok && i < part_point_count(&sorting->parts); i++) {
        const Range rows = rows_of(sorting, part_point(&result->scene, &sorting->parts, part, i));
        for (uint64_t row = rows.first; row < rows.end; row++) {
            uint32_t *words = result->records.words + row * result->records.width;
            record_vector(words, RECORD_POSITION, anchor, &turn, result->record_vectors[row]);
            record_vector(words, RECORD_DIRECTION, anchor, &turn, result->record_vectors[row] + 3);
            if (mua) reweigh(words, &base, mua + i * base.media_count);
        }
    }
    free(mua);
    scene_free(&base);
    return ok;
}

static bool copy_parts(const Sorting *sorting, TurbidError *error) {
    const Scene *scene = &sorting->result->scene;
    const RecordSet *set = sorting->set;
    for (uint64_t part = 0, end = 0; part < sorting->parts.count; part++) {
        const uint64_t place = end, next_item = sorting->first_photon + (part + 1) * scene->photons;
        while (end < set->count && set->numbers[sorting->order[end]] < next_item) end++;
        for (uint64_t i = 0; i < part_point_count(&sorting->parts); i++) {
            const uint64_t point = part_point(scene, &sorting->parts, part, i);
            if (end - place < range_size(rows_of(sorting, point)))
                return fail(error,
                            "the detectors counted photons that have no record: this is a fault in turbid");
            copy_records(sorting, part, place, point);
        }
        if (scene->sweep) TRY(adapt_to_points(sorting, part, error));
    }
    return true;
}

static bool make_room(const Sorting *sorting, const Sums *sums, TurbidError *error) {
    Result *result = sorting->result;
    const Scene *scene = &result->scene;
    const Layout layout = layout_of(scene);
    uint64_t count = 0;
    for (uint64_t point = 0; point < scene_points(scene); point++) {
        const Sums own = point_sums(scene, &sorting->parts, sums, point);
        sorting->firsts[point + 1] = count += point_record_counts(scene, &layout, &own).kept;
    }
    TRY(records_create(&result->records, scene, count, error));
    result->records.count = count;
    if (scene->sweep)
        result->record_vectors = calloc(count + 1, sizeof *result->record_vectors);
    else
        model_anchor(scene, result->records.anchor);
    return !scene->sweep || result->record_vectors || fail(error, "out of memory for the records");
}

bool result_take_records(Result *result, const RecordSet *set, const Sums *sums, uint64_t first_photon,
                         TurbidError *error) {
    const Sorting sorting = {result,
                             set,
                             first_photon,
                             parts_of(&result->scene),
                             calloc(set->count + 1, sizeof(uint64_t)),
                             calloc(scene_points(&result->scene) + 1, sizeof(uint64_t))};
    bool ok = (sorting.order && sorting.firsts) || fail(error, "out of memory for the records");
    for (uint64_t i = 0; ok && i < set->count; i++) sorting.order[i] = i;
    if (ok) qsort_r(sorting.order, set->count, sizeof *sorting.order, compare_records, (void *)set);
    ok = ok && make_room(&sorting, sums, error) && copy_parts(&sorting, error);
    free(sorting.order);
    free(sorting.firsts);
    return ok;
}
