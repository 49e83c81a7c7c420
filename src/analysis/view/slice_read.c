/* Reads the bins of a slice, in the order that suits the file. */
#include "analysis/view/slice.h"

#include <math.h>
#include <stdlib.h>

/* How many bins of a turned slice are put into the file's order at once. */
enum { BLOCK_BINS = 1 << 20 };

typedef struct {
    uint64_t stored, bin; /* its numbers in the file's tally and in the slice */
} Request;
static const uint64_t OUTSIDE = UINT64_MAX;

static bool is_turned(const Slice *slice, const View *view) {
    return view->world.is_turned && slice->tally == &view->world.tally;
}

static uint64_t stored_bin(const Slice *slice, const View *view, uint64_t bin) {
    Slice single = slice_single_bin(*slice, bin);
    if (is_turned(slice, view) && !slice_voxel(&single, view, &single.index[AXIS_X])) return OUTSIDE;
    uint64_t number = 0;
    for (size_t kind = 0; kind < AXIS_KINDS; kind++)
        if (single.held[kind]) number = number * view->tally->axes[kind].bins + single.index[kind];
    return number;
}

static int by_stored_bin(const void *one, const void *other) {
    const uint64_t a = ((const Request *)one)->stored, b = ((const Request *)other)->stored;
    return (a > b) - (a < b);
}

bool slice_read(const Slice *slice, View *view, Component component, SliceVisitor visit, void *context,
                TurbidError *error) {
    const uint64_t bins = slice_bins(slice), block = bins < BLOCK_BINS ? bins : BLOCK_BINS;
    Request *requests = calloc(block, sizeof *requests);
    bool ok = requests || fail(error, "out of memory");
    for (uint64_t first = 0; ok && first < bins; first += block) {
        const uint64_t count = bins - first < block ? bins - first : block;
        for (uint64_t i = 0; i < count; i++)
            requests[i] = (Request){stored_bin(slice, view, first + i), first + i};
        if (is_turned(slice, view)) qsort(requests, count, sizeof *requests, by_stored_bin);
        for (const Request *request = requests; ok && request < requests + count; request++) {
            Estimate value = {NAN, NAN};
            ok = request->stored == OUTSIDE ||
                 view_read_component(view, component, request->stored, &value, error);
            visit(context, request->bin, value);
        }
    }
    free(requests);
    return ok;
}
