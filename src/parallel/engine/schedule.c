#include "parallel/engine/schedule.h"

/* The errors of the bins are then known to a fifth. */
enum { MOST_PIECES = 16, LEAST_PIECE_ITEMS = 32 };

static uint64_t least(uint64_t one, uint64_t other) { return one < other ? one : other; }
static int32_t octave_of(uint64_t offset) { return 63 - __builtin_clzll(offset); }

/* Batches are an eighth of the items before them at first, so that short runs get error bars. Then they grow
 * as the square root, which keeps both the cost of folding and the wait for the last batch small. */
static uint64_t batch_size(uint64_t offset, uint64_t batch_size) {
    const int32_t octave = octave_of(offset | 256), bits = octave <= 16 ? octave - 3 : 5 + octave / 2;
    const uint64_t usual = UINT64_C(1) << (bits < 20 ? bits : 20);
    const uint64_t early = least(batch_size, UINT64_C(1) << (octave_of(offset | 64) - 1));
    return usual > early ? usual : early;
}

static uint64_t offset_in_part(Schedule schedule, uint64_t item) {
    return schedule.part_items ? (item - schedule.origin) % schedule.part_items : item - schedule.origin;
}

Range batch_holding(Schedule schedule, uint64_t item) {
    const uint64_t offset = offset_in_part(schedule, item), size = batch_size(offset, schedule.batch_size);
    const uint64_t first = item - offset % size;
    return (Range){first, schedule.part_items ? least(first + size, item - offset + schedule.part_items)
                                              : first + size};
}

Range last_batches(Schedule schedule, Range range, uint64_t size) {
    if (size >= range_size(range)) return range;
    const uint64_t first = batch_holding(schedule, range.end - (size ? size : 1)).first;
    return (Range){first > range.first ? first : range.first, range.end};
}

Range last_task(Schedule schedule, Range range, uint64_t chunk_size) {
    return last_batches(schedule, range, least(chunk_size, offset_in_part(schedule, range.end - 1) + 1));
}

uint32_t pieces_of(Schedule schedule, Range task) {
    const uint64_t size = range_size(task), so_far = offset_in_part(schedule, task.end - 1) + 1;
    if (size <= so_far / 4) return 1;
    return (uint32_t)(least(MOST_PIECES, size / LEAST_PIECE_ITEMS + 1) * size / so_far) + (size < so_far);
}

Range portion(Range items, uint64_t number, uint64_t count) {
    return (Range){items.first + range_size(items) * number / count,
                   items.first + range_size(items) * (number + 1) / count};
}
