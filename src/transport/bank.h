/* The sizes of the secondary bank, in which the copies of a split packet wait for their turn. Each lane has a
 * stack of entries, one for each split. The host uses this file too. */
#ifndef TURBID_TRANSPORT_BANK_H
#define TURBID_TRANSPORT_BANK_H

#include "tally/detected.h"
#include "transport/paths.h"

/* The limits depend on the history alone. Where one is reached packets are not split, which changes no mean.
 */
enum { MOST_COPIES_AT_ONCE = 8, MOST_PACKETS = 1 << 14, MOST_BANK_DEPTH = 60 };

/* The words of an entry. The packet's path in each region follows, then its lineage, and last its
 * polarisation. */
typedef enum {
    BANK_POSITION,
    BANK_DIRECTION = BANK_POSITION + 3,
    BANK_STREAM = BANK_DIRECTION + 3,
    BANK_REGION = BANK_STREAM + 4,
    BANK_CELL,
    BANK_WEIGHT,
    BANK_PATH,
    BANK_PATH_LOW,
    BANK_REGION_PATH,
    BANK_SCATTERINGS,
    BANK_MOMENTUM,
    BANK_PROBED,
    BANK_STEPS_LEFT,
    BANK_COPIES,
    BANK_NEXT_COPY,
    BANK_WORDS
} BankWord;

enum { POLARISATION_WORDS = 6 };

/* A lineage tells which copy a packet was at each split of its ancestors: see LINEAGE_WORDS. */
enum { BITS_PER_SPLIT = 3, SPLITS_PER_WORD = 10 };

#define BANK_ENTRY_WORDS(kept_paths)                                                                         \
    (BANK_WORDS + PATH_VECTORS(kept_paths) + LINEAGE_WORDS + POLARISATION_WORDS)

/* Less deep where very many regions make an entry large. What is scored must change no history, so this does
 * not depend on the paths that are kept. */
static inline uint32_t bank_depth(uint32_t regions) {
    const PathShape lengths = {regions, 1, 0};
    const size_t fitting = (1 << 16) / BANK_ENTRY_WORDS(lengths);
    return fitting > MOST_BANK_DEPTH ? MOST_BANK_DEPTH : fitting < 8 ? 8 : (uint32_t)fitting;
}

#endif
