#include "result/chunk.h"

#include "h5/array.h"

Range tally_chunk(const Tally *tally, uint64_t bin) {
    Shape shape = {0};
    for (size_t kind = 0; kind < AXIS_KINDS; kind++)
        if (tally->axes[kind].bins) shape.sizes[shape.rank++] = tally->axes[kind].bins;
    const uint64_t length = range_size(chunk_at(&shape, 0));
    /* Chunks start afresh in each block of the last axes that is large enough to hold one. */
    uint64_t block = 1;
    for (int axis = shape.rank - 1; axis >= 0 && block < length; axis--) block *= shape.sizes[axis];
    return chunk_at(&shape, bin - bin % block % length);
}
