/* A record of each photon that a detector detects, in no order. */
#ifndef TURBID_TALLY_DETECTED_H
#define TURBID_TALLY_DETECTED_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The 32-bit words of a record: integers up to the weight, and the steps; the rest are floats. Positions
 * count from the model's anchor. */
typedef enum {
    RECORD_NUMBER, /* the photon's lowest 32 bits */
    RECORD_SOURCE,
    RECORD_DETECTOR,
    RECORD_WEIGHT,
    RECORD_STEPS, /* taken before it was detected */
    RECORD_OPTICAL_PATH,
    RECORD_POSITION,
    RECORD_DIRECTION = RECORD_POSITION + 3,
    RECORD_PATHS = RECORD_DIRECTION + 3 /* the PathRows follow */
} RecordWord;

/* What a photon keeps for each region: see transport/paths.h. */
typedef enum { ROW_LENGTH, ROW_SCATTERINGS, ROW_MOMENTUM, PATH_ROWS } PathRow;

enum { RECORD_STOKES_WORDS = 4 };

/* Zeroed, it keeps nothing. */
typedef struct {
    uint32_t regions;
    uint32_t rows;   /* only the first, or all */
    uint32_t stokes; /* the words of the Stokes vector that follows them in a record: 0 or all */
} PathShape;
#define PATH_WORDS(shape) ((size_t)(shape).rows * (shape).regions)

enum { BRIEF_RECORD_WORDS = RECORD_POSITION };
/* Where packets split, a replay needs to know which of a photon's packets was detected. Such a record ends in
 * a lineage: the count of its ancestors' splits, and then a few bits for each, which say which copy it was.
 */
enum { LINEAGE_WORDS = 7 };

/* Zeroed, it is empty. The owner frees `words`. */
typedef struct DetectedPhotons {
    uint32_t *words;
    size_t count, capacity; /* of words */
    bool is_brief;          /* records end after the optical path */
    bool has_lineages;
    bool out_of_memory;
    /* Optional. The back end calls it, to empty the list, whenever that has `take_at` words. */
    void (*take)(struct DetectedPhotons *detected);
    size_t take_at;
    /* With lineages it is called only between rounds, and the histories from this photon number on may be
     * unfinished. */
    uint32_t first_unfinished;
    void *context;
} DetectedPhotons;

/* Room for one more record; NULL when memory runs out. */
uint32_t *detected_add(DetectedPhotons *detected, size_t words);
/* Calls the list's `take` if that is due. */
static inline void detected_offer(DetectedPhotons *detected) {
    if (detected->take && detected->count >= detected->take_at) detected->take(detected);
}
/* Copies whole records to the list, and offers them. */
void detected_append(DetectedPhotons *detected, const uint32_t *words, size_t count);

#endif
