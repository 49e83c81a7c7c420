/* Where batches begin and end. That depends on item numbers alone, so error bars do not depend on who ran
 * what. */
#ifndef TURBID_PARALLEL_ENGINE_SCHEDULE_H
#define TURBID_PARALLEL_ENGINE_SCHEDULE_H

#include "base/range.h"

typedef struct {
    uint64_t origin;     /* the run's first item */
    uint64_t part_items; /* the schedule starts again after so many; 0 for never */
    uint64_t batch_size; /* a power of two that batches reach early, where folding is costly; or 0 */
    uint64_t affinity;   /* runs of so many items are cheaper on one rank; or 0 */
} Schedule;

Range batch_holding(Schedule schedule, uint64_t item);

/* The top of a range that is not empty: its last `size` items, and on down to the start of a batch. */
Range last_batches(Schedule schedule, Range range, uint64_t size);

/* What a thread takes from the top of a range and folds as one: a batch, or for a `chunk_size` of more items
 * several, within one part. */
Range last_task(Schedule schedule, Range range, uint64_t chunk_size);
/* As how many batches a device runs such a task: one, if that leaves enough others for an error bar. */
uint32_t pieces_of(Schedule schedule, Range task);
/* One of `count` nearly equal portions. */
Range portion(Range items, uint64_t number, uint64_t count);

#endif
