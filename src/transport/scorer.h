/* Where the kernel's scores go. Each back end defines struct Scorer and these functions.
 *
 * A score is a number of counts for the counter `first_counter` + `cells`, and is rounded down. The kernel
 * first adds a uniform random number to it, the dither, so that this rounding has no bias. */
#ifndef TURBID_TRANSPORT_SCORER_H
#define TURBID_TRANSPORT_SCORER_H

#include "lanes/lanes.h"
#include "tally/detected.h"
#include "transport/model.h"

typedef struct Scorer Scorer;

/* How many steps' deposits the kernel collects before it scores them: a whole round's, or 1. */
#ifndef HELD_STEPS
#define HELD_STEPS MAX_ROUND_STEPS
#endif

/* Counts of either sign and any size. */
INLINE void scorer_add(Scorer *scorer, uint64_t first_counter, vmask lanes, vuint cells, vfloat counts);
/* The same for a history's whole score, whose square is summed too. */
INLINE void scorer_add_history(Scorer *scorer, uint64_t first_counter, vmask lanes, vuint cells,
                               vfloat counts);
/* The same for a part of a history's score. `subtotals` numbers the Subtotal that holds the parts so far. */
INLINE void scorer_add_part(Scorer *scorer, uint64_t first_counter, vmask lanes, vuint cells, vfloat counts,
                            vuint subtotals, vuint photons);
/* A step of a replay, in every lane. */
CPU_NOINLINE void scorer_add_track(Scorer *scorer, uint64_t first_counter, vuint replays, vuint cells,
                                   vfloat counts);

/* The quick way for deposits along paths: counts below 2^31 from every lane, for one deposit of the round. A
 * processor holds them back until the next round, so that it never waits for memory. The kernel calls
 * scorer_prepare after a tally's deposits, and scorer_release once for each step before the next. */
INLINE void scorer_hold(Scorer *scorer, uint32_t tally, uint32_t deposit, vuint cells, vuint counts);
INLINE void scorer_prepare(Scorer *scorer, const Model *model, uint32_t tally);
INLINE void scorer_release(Scorer *scorer, const Model *model, uint32_t step, uint32_t hop_deposits);

INLINE bool scorer_takes_records(const Scorer *scorer);
/* The records of detected photons. `paths` and `lineage` may be NULL, which stands for zeros. */
CPU_NOINLINE void scorer_add_record(Scorer *scorer, vmask lanes, const vuint *words, const vfloat *paths,
                                    PathShape path_shape, const vuint *lineage);

#endif
