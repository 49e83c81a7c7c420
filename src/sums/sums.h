/* The exact sums of counters over batches. Nothing here knows what a counter means. */
#ifndef TURBID_SUMS_SUMS_H
#define TURBID_SUMS_SUMS_H

#include "sums/batch.h"

typedef struct {
    uint64_t low, high; /* the exact sum, in two's complement */
} CounterSum;

/* One counter, as files and messages hold it. */
typedef struct {
    CounterSum sum;
    double squares;
} StoredSum;

/* Counters without squares, in parts that have several rows each: those of each row from number `kept` on. A
 * part's last counter keeps its own. Zeroed, there are none. */
typedef struct {
    uint64_t part_counters, row_counters, kept; /* the first as for sums_part */
} SquareGaps;

typedef struct {
    uint64_t counters;
    CounterSum *sum;
    uint64_t items, batches;
    /* Of the first `squared` counters, over batches: the batch's total squared, divided by its count of
     * items. NaN where some batch's is unknown. */
    double *squares;
    uint64_t squared;
    SquareGaps gaps; /* their squares are NaN too. They are never written, and so take no memory */
    NonzeroMap nonzero;
    struct Remote *remote; /* if not NULL, it has the counters in place of the two arrays */
} Sums;

/* Counters that lie elsewhere, and come and go a window at a time. Windows start at multiples of their size.
 */
enum { WINDOW_COUNTERS = 64 * BLOCK_COUNTERS };
typedef struct Remote {
    /* What it returns lasts until the next call. */
    const StoredSum *(*fetch)(struct Remote *remote, uint64_t first);
    void (*add)(struct Remote *remote, uint64_t first, const StoredSum *values, uint64_t count);
    void (*release)(struct Remote *remote);
    bool is_broken; /* some counters are lost, and read as zeros; what was made of them must be discarded */
} Remote;

/* With squares for every counter. */
bool sums_create(Sums *sums, uint64_t counters, TurbidError *error);
/* With squares for the first `squared`, which saves their memory. */
bool sums_create_some(Sums *sums, uint64_t counters, uint64_t squared, TurbidError *error);
void sums_free(Sums *sums);
/* Call it after reading sums that may be remote, and before keeping what was made of them. */
static inline bool sums_check_intact(const Sums *sums, TurbidError *error) {
    return !sums->remote || !sums->remote->is_broken ||
           fail(error, "a rank that held part of the sums was lost");
}
static inline bool sums_exist(const Sums *sums) { return sums->sum || sums->remote; }

StoredSum sums_at(const Sums *sums, uint64_t counter);
/* As sums_at for each, and quicker. */
void sums_read(const Sums *sums, Range counters, StoredSum *values);
/* Adds to a window, or to its first `count` counters. */
void sums_add_window(Sums *sums, uint64_t first, const StoredSum *values, uint64_t count);

enum { DIGEST_SIZE = 33 };
/* Joins a hash of exact sums and their count of items, in hexadecimal. */
void digest_finish(CounterSum hash, uint64_t items, char digest[DIGEST_SIZE]);

typedef struct {
    double mean, error; /* the standard error is NaN with fewer than two batches, or no squares */
} Estimate;

/* A counter's exact sum, rounded. */
double sums_total(const Sums *sums, uint64_t counter);
/* A counter's mean per item, times `scale`. */
Estimate sums_estimate(const Sums *sums, uint64_t counter, double scale);
/* As sums_estimate for each, and quicker. */
void sums_estimate_all(const Sums *sums, Range counters, double scale, double *means, double *errors);

/* Some of the counters, in the same memory, without `items` and `batches`. */
Sums sums_span(const Sums *sums, uint64_t first, uint64_t count);
/* The span of one part, where a job has several of `counters` each. After a part's counters comes one more:
 * its sum counts the part's items, and its `squares` the part's batches. */
Sums sums_part(const Sums *sums, uint64_t part, uint64_t counters);
static inline uint64_t part_start(uint64_t part, uint64_t counters) { return part * (counters + 1); }
static inline StoredSum one_batch_of(uint64_t items) { return (StoredSum){{items, 0}, 1}; }

/* The rest are not for remote sums. */

void sums_clear(Sums *sums);
void sums_count_batches(Sums *sums, uint64_t part, uint64_t counters, uint64_t items, uint32_t batches);
/* Adds the counters of `from` to the first of `into`; the caller adds `items` and `batches`. */
void sums_add(Sums *into, const Sums *from);
void sums_add_at(Sums *sums, uint64_t counter, StoredSum value);
/* The counters in one of so many stripes. */
Range stripe_of(uint64_t counters, uint64_t stripe, uint64_t stripes);
/* Moves one of so many stripes of a batch of `items` into the sums, leaving it zero in the batch. Threads may
 * fold different stripes at once; the caller counts the batch in `items` and `batches`. */
void sums_fold(Sums *sums, Batch *batch, uint64_t items, uint64_t stripe, uint64_t stripes);
/* Moves the scatter of a batch in several pieces into the sums. It comes before sums_fold. */
void sums_fold_scatter(Sums *sums, Batch *batch);
/* The operator of every reduction and merge. */
void stored_sums_add(StoredSum *into, const StoredSum *from, size_t count);

#endif
