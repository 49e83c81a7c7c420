/* Which counters are sums of which. It compiles as C and as CUDA. */
#ifndef TURBID_BACKEND_COMMON_DERIVED_H
#define TURBID_BACKEND_COMMON_DERIVED_H

#include "lanes/lanes.h"
#include "tally/counters.h"
#include "transport/model.h"

/* The counters of one cell. */
#define TALLY_WIDTH(tally)                                                                                   \
    ((tally)->frequency_count ? (uint64_t)TRANSFORM_PARTS * (tally)->frequency_count : 1)

INLINE uint64_t cell_at(const TallyModel *tally, const uint32_t indices[AXIS_KINDS]) {
    uint64_t cell = 0;
    for (uint32_t i = 0; i < tally->axis_count; i++)
        cell = cell * tally->axes[i].cells + indices[tally->axes[i].kind];
    return cell;
}

INLINE bool is_outside(const TallyModel *tally, const uint32_t indices[AXIS_KINDS]) {
    bool outside = false;
    for (uint32_t i = 0; i < tally->axis_count; i++)
        outside |= indices[tally->axes[i].kind] == tally->axes[i].last_cell;
    return outside;
}

/* Lists the counters that one counter of a tally with overflow cells adds to, and returns their count. */
INLINE uint32_t list_derived(const Model *model, uint32_t index, uint64_t offset,
                             uint64_t derived[MAX_TALLIES + 1]) {
    const TallyModel *tallies = MODEL_ARRAY(model, TallyModel, tallies), *tally = &tallies[index];
    const uint64_t width = TALLY_WIDTH(tally);
    uint32_t indices[AXIS_KINDS] = {0}, cell = (uint32_t)(offset / width), count = 0;
    for (uint32_t i = tally->axis_count; i-- > 0; cell /= tally->axes[i].cells)
        indices[tally->axes[i].kind] = cell % tally->axes[i].cells;
    if (is_outside(tally, indices))
        derived[count++] = tally->first_counter + tally->cells * width + offset % width;
    for (const TallyModel *child = tallies; child < tallies + model->tally_count; child++)
        if (child->parent == index) derived[count++] = child->first_counter + cell_at(child, indices);
    return count;
}

#endif
