/* The deposits of a small batch in a large array, as a list. In the batch's own counters each would take a
 * page, and folding would search those pages. */
#ifndef TURBID_SUMS_SPARSE_BATCH_H
#define TURBID_SUMS_SPARSE_BATCH_H

#include "sums/events.h"
#include "sums/sums.h"

typedef struct SparseBatch SparseBatch;

/* Whether a batch of so many items is likely to gain from a list. */
bool suits_sparse_batch(uint64_t counters, uint64_t items);
/* NULL when memory runs out. It borrows the batch. */
SparseBatch *sparse_batch_create(Batch *batch);
/* Takes NULL. */
void sparse_batch_free(SparseBatch *sparse);

/* Between these two the batch's deposits go to the list. If they are too many, all go to the batch's counters
 * after all, and so do those of every later batch. */
void sparse_batch_begin(SparseBatch *sparse, Derivation derivation);
void sparse_batch_end(SparseBatch *sparse);

/* As sums_fold, for what is in the list. It stays there until it is cleared. */
void sparse_batch_fold(Sums *sums, const SparseBatch *sparse, uint64_t items, uint64_t stripe,
                       uint64_t stripes);
void sparse_batch_clear(SparseBatch *sparse);

#endif
