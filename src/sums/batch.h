/* The integer deposits of one batch. Nothing here knows what a counter means. */
#ifndef TURBID_SUMS_BATCH_H
#define TURBID_SUMS_BATCH_H

#include "base/error.h"
#include "sums/nonzero.h"

__extension__ typedef __int128 Int128;

/* A counter's value is counts[i] + carries[i] * 2^63. Whoever adds straight to `counts` marks it as non-zero.
 */
typedef struct {
    uint64_t counters;
    uint64_t *counts;
    int64_t *carries; /* its pages stay untouched, and so cost no memory, unless a counter carries */
    NonzeroMap nonzero;
    /* A device may run the items as several batches and add those up. It is told how many are wanted, and
     * leaves how many it ran; 0 stands for 1. */
    uint32_t pieces;
    double *scatter; /* then, of each counter: the `squares` of Sums for them, less those for one batch */
    struct Events *events;     /* takes the deposits in place of the counters, if not NULL */
    struct Tracks *tracks;     /* in a replay, takes the deposits along paths; nothing else is then scored */
    struct RecordSet *records; /* gets the items' records; NULL if none are wanted */
    struct DetectedPhotons *detected; /* gets a record of each detected photon; may be NULL */
    TurbidError failure;              /* of whatever fills it; the status is TURBID_OK until then */
} Batch;

bool batch_create(Batch *batch, uint64_t counters, TurbidError *error);
/* Makes room for `scatter`, if there is none yet. */
bool batch_add_scatter(Batch *batch, TurbidError *error);
void batch_free(Batch *batch);
/* Some of the counters, in the same memory. */
Batch batch_span(const Batch *batch, uint64_t first, uint64_t count);
/* Adds any amount, and leaves the count below 2^63. */
void batch_add(Batch *batch, uint64_t counter, Int128 amount);
static inline Int128 batch_value(const Batch *batch, uint64_t counter) {
    return batch->counts[counter] + batch->carries[counter] * ((Int128)1 << 63);
}
/* Of `count` counters in a row. */
Int128 batch_total(const Batch *batch, uint64_t first, uint32_t count);
/* As batch_add, and quick, for an amount within 2^62 of 0. */
static inline void batch_add_small(Batch *batch, uint64_t counter, int64_t amount) {
    uint64_t *const count = &batch->counts[counter];
    nonzero_mark(batch->nonzero, counter);
    if (((*count + (uint64_t)amount) | *count) >> 63)
        batch_add(batch, counter, amount);
    else
        *count += (uint64_t)amount;
}
/* Brings every count below 2^63. Until the next call, 2^32 deposits below 2^31 may be added straight to
 * `counts`. */
void batch_carry(Batch *batch);
void batch_clear(Batch *batch);

#endif
