/* The part of a tally that is left when some of its axes are held at one bin. */
#ifndef TURBID_ANALYSIS_VIEW_SLICE_H
#define TURBID_ANALYSIS_VIEW_SLICE_H

#include "analysis/view/view.h"

/* Zeroed but for its tally, it is the whole tally. */
typedef struct {
    const Tally *tally; /* a view's, as stored or in its world grid */
    bool held[AXIS_KINDS];
    uint64_t index[AXIS_KINDS]; /* of the bin on each held axis */
    double offset[AXIS_KINDS];  /* from that bin's centre to the plane through an oblique volume or a mesh */
} Slice;

/* Each setting is "AXIS=VALUE", and holds that axis at the bin with the position, or names a swept key. The
 * list ends with NULL, or is NULL. */
bool slice_hold(Slice *slice, View *view, const char *const *settings, TurbidError *error);
/* Holds further axes, at the slice's greatest value, until at most two are free. A listed axis stays free
 * only if it is the last, and else is held at its first entry. */
bool slice_flatten(Slice *slice, View *view, TurbidError *error);

/* Lists the free axes, slowest first, and returns their count. */
size_t slice_free_axes(const Slice *slice, AxisKind kinds[AXIS_KINDS]);
uint64_t slice_bins(const Slice *slice);
/* The slice that is only that bin of `slice`. Bins are numbered in C order. */
Slice slice_single_bin(Slice slice, uint64_t bin);
/* Where a held axis is held. */
double slice_position(const Slice *slice, size_t kind);
/* The same along x, y or z of a mesh. It is a little above, so that a plane of faces shows the elements that
 * start there. */
double slice_position_in_mesh(const Slice *slice, size_t kind);
/* The voxel at which a slice of the world grid holds x, y and z; false outside the volume. */
bool slice_voxel(const Slice *slice, const View *view, uint64_t voxel[3]);

/* A bin outside an oblique volume or a mesh has the value NaN. */
typedef void (*SliceVisitor)(void *context, uint64_t bin, Estimate value);
/* Visits each bin once, in no set order. */
bool slice_read(const Slice *slice, View *view, Component component, SliceVisitor visit, void *context,
                TurbidError *error);

#endif
