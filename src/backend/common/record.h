/* Writes one lane's record of a detected photon, as tally/detected.h lays it out. */
#ifndef TURBID_BACKEND_COMMON_RECORD_H
#define TURBID_BACKEND_COMMON_RECORD_H

#include "lanes/lanes.h"
#include "tally/detected.h"

/* The counts of its four runs of words. */
typedef struct {
    uint32_t words, paths, stokes, lineage;
} RecordShape;
#define RECORD_SIZE(shape) ((shape).words + (shape).paths + (shape).stokes + (shape).lineage)

static inline RecordShape record_shape(const DetectedPhotons *detected, PathShape paths) {
    const RecordShape shape = {(uint32_t)(detected->is_brief ? (int)BRIEF_RECORD_WORDS : (int)RECORD_PATHS),
                               detected->is_brief ? 0 : (uint32_t)PATH_WORDS(paths),
                               detected->is_brief ? 0 : paths.stokes,
                               detected->has_lineages ? (uint32_t)LINEAGE_WORDS : 0};
    return shape;
}

/* The Stokes vector lies at the end of `words`. `paths` and `lineage` may be NULL, which stands for zeros. */
INLINE void write_record(uint32_t *record, RecordShape shape, uint32_t lane, const vuint *words,
                         const vfloat *paths, const vuint *lineage) {
    store_lane(record, words, shape.words, lane);
    record += shape.words;
    for (uint32_t i = 0; i < shape.paths + shape.stokes + shape.lineage; i++) record[i] = 0;
    if (paths) store_lane(record, paths, shape.paths, lane);
    store_lane(record + shape.paths, words + RECORD_PATHS, shape.stokes, lane);
    if (lineage) store_lane(record + shape.paths + shape.stokes, lineage, shape.lineage, lane);
}

#endif
