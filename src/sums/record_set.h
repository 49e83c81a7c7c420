/* The records of the lowest-numbered items. An item, such as a photon, leaves any count of records of one
 * width. Nothing here knows what their words mean. */
#ifndef TURBID_SUMS_RECORD_SET_H
#define TURBID_SUMS_RECORD_SET_H

#include "base/range.h"

/* It holds every record of its `items`, and no others. So sets can be merged in any order, also where they
 * overlap. Zeroed, it wants no records. */
typedef struct RecordSet {
    uint32_t width;  /* 32-bit words in a record */
    uint64_t limit;  /* how many of the first records are wanted */
    uint64_t cutoff; /* items from this one on are ignored, as lower ones give `limit` records */
    /* If not empty, the items come in parts like this first one, and the limit holds for each part. Such a
     * set is trimmed only when a merge has made it grow enough, and keeps no cutoffs. */
    Range first_part;
    uint64_t trimmed_count; /* of its records, after that */
    RangeSet items;
    /* The records: at most about 1.5 `limit`. They are unsorted, but those of one item keep their order. */
    uint64_t count, capacity;
    uint64_t *numbers; /* each record's item */
    uint32_t *words;
} RecordSet;

/* An empty set, which takes no memory yet. */
RecordSet record_set_of(uint32_t width, uint64_t limit);
/* Empties the set and releases its memory. It keeps its width, limit, cutoff and parts, and may be used
 * again. */
void record_set_free(RecordSet *set);

/* The next four return false when memory runs out. */

/* Gives an empty set so many ranges of items and records, for the caller to fill from a message or a file. */
bool record_set_allocate(RecordSet *set, uint64_t ranges, uint64_t count);
bool record_set_add(RecordSet *set, uint64_t item, const uint32_t *words);
/* Declares that all records of these items have been added. */
bool record_set_cover(RecordSet *set, Range items);
/* Adds the items of `from` that `into` lacks, with their records. */
bool record_set_merge(RecordSet *into, const RecordSet *from);

/* Drops the items from `cutoff` on, and takes none of them again. */
void record_set_cut(RecordSet *set, uint64_t cutoff);
/* Cuts the set after the item that has the last record within the limit. */
void record_set_trim(RecordSet *set);

#endif
