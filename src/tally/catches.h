/* A record of each photon that a detector catches, in no order. */
#ifndef TURBID_TALLY_CATCHES_H
#define TURBID_TALLY_CATCHES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The 32-bit words of a record: integers up to the weight, and the steps; the rest are floats. Positions
 * count from the model's anchor. */
typedef enum {
    CATCH_NUMBER, /* the photon's lowest 32 bits */
    CATCH_SOURCE,
    CATCH_DETECTOR,
    CATCH_WEIGHT,
    CATCH_STEPS, /* taken before the catch */
    CATCH_OPTICAL_PATH,
    CATCH_POSITION,
    CATCH_DIRECTION = CATCH_POSITION + 3,
    CATCH_PATHS = CATCH_DIRECTION + 3 /* one length for each region, if the model keeps them */
} CatchWord;

enum { BRIEF_CATCH_WORDS = CATCH_OPTICAL_PATH };

/* Zeroed, it is empty. The owner frees `words`. */
typedef struct Catches {
    uint32_t *words;
    size_t count, capacity; /* of words */
    bool is_brief;          /* records end after the steps; a GPU makes no others */
    bool out_of_memory;
    /* Optional. A processor's kernel calls it, to empty the list, whenever that has `take_at` words. */
    void (*take)(struct Catches *catches);
    size_t take_at;
    void *context;
} Catches;

/* Room for one more record; NULL when memory runs out. */
uint32_t *catches_add(Catches *catches, size_t words);

#endif
