/* Reads the bins of a slice, in the order that suits the file. */
#include "analysis/view/slice.h"

#include "scene/geometry_kind.h"

#include <math.h>
#include <stdlib.h>

/* How many bins of a slice of the world grid are put into the file's order at once. */
enum { BLOCK_BINS = 1 << 20 };

typedef struct {
    uint64_t stored, bin; /* its numbers in the file's tally and in the slice */
} Request;
static const uint64_t OUTSIDE = UINT64_MAX;

/* Whether its bins are in another order than the stored ones. */
static bool is_in_world(const Slice *slice, const View *view) {
    return (view->world.is_turned || view->world.is_mesh) && slice->tally == &view->world.tally;
}

/* Sets the index of the voxel or element at a bin of the world grid; false if there is none. */
static bool find_cell(Slice *single, const View *view) {
    if (!view->world.is_mesh) return slice_voxel(single, view, &single->index[AXIS_X]);
    const Geometry *geometry = &view->with_volume.geometry;
    double point[3];
    for (size_t i = 0; i < 3; i++) point[i] = slice_position_in_mesh(single, AXIS_X + i);
    uint32_t element;
    TRY(geometry->kind->element_at(geometry, point, &element));
    single->index[AXIS_ELEMENT] = element;
    return true;
}

static uint64_t stored_bin(const Slice *slice, const View *view, uint64_t bin) {
    Slice single = slice_single_bin(*slice, bin);
    if (is_in_world(slice, view) && !find_cell(&single, view)) return OUTSIDE;
    uint64_t number = 0;
    for (size_t kind = 0; kind < AXIS_KINDS; kind++)
        if (view->tally->axes[kind].bins) number = number * view->tally->axes[kind].bins + single.index[kind];
    return number;
}

static int by_stored_bin(const void *one, const void *other) {
    const uint64_t a = ((const Request *)one)->stored, b = ((const Request *)other)->stored;
    return (a > b) - (a < b);
}

bool slice_read(const Slice *slice, View *view, Component component, SliceVisitor visit, void *context,
                TurbidError *error) {
    if (view->world.is_mesh) TRY(view_load_volume(view, error));
    const uint64_t bins = slice_bins(slice), block = bins < BLOCK_BINS ? bins : BLOCK_BINS;
    Request *requests = calloc(block, sizeof *requests);
    bool ok = requests || fail(error, "out of memory");
    for (uint64_t first = 0; ok && first < bins; first += block) {
        const uint64_t count = bins - first < block ? bins - first : block;
        for (uint64_t i = 0; i < count; i++)
            requests[i] = (Request){stored_bin(slice, view, first + i), first + i};
        if (is_in_world(slice, view)) qsort(requests, count, sizeof *requests, by_stored_bin);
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
