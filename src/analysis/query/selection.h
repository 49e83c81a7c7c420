/* The part of a tally that a query is about. */
#ifndef TURBID_ANALYSIS_QUERY_SELECTION_H
#define TURBID_ANALYSIS_QUERY_SELECTION_H

#include "analysis/view/box.h"
#include "analysis/view/slice.h"
#include "base/text.h"
#include "scene/labels.h"

typedef struct {
    Slice entries;      /* holds the listed axes, such as the source */
    Roi box;            /* in the user's coordinates; an end that is left out is NaN, and means the tally's */
    Labels labels;      /* none for every tissue */
    bool skips_outside; /* what has no medium */
} Selection;

Selection selection_whole(const View *view);

/* The bins of a sensitivity hold totals; those of other tallies hold densities. */
static inline bool holds_totals(const Tally *tally) { return tally->quantity == QUANTITY_SENSITIVITY; }
/* Physics version 1 summed a declared region from the shares of its bins. */
static inline bool has_exact_regions(const View *view) {
    return view->source.result->summary.physics_version > 1;
}

/* Where the box starts (0) or ends (1) along an axis that has_range. */
double selection_end(const Selection *selection, const View *view, AxisKind kind, size_t end);

/* Refuses a name that the scene does not declare. */
bool find_declared(const Scene *scene, const char *name, const Roi **roi, TurbidError *error);

/* Each narrows the selection. `text` is a box, a label or a region, as in QueryOptions. */
bool select_box(Selection *selection, const View *view, const char *text, TurbidError *error);
bool select_label(Selection *selection, View *view, const char *text, TurbidError *error);
bool select_declared(Selection *selection, View *view, const char *text, TurbidError *error);
/* No fluence is scored in outside voxels, so they must not count as dark, and a mesh has nothing outside.
 * Reads the volume if it needs to. */
bool select_media(Selection *selection, View *view, TurbidError *error);
/* Refuses a selection that leaves a source or detector open, or has more than those held. */
bool selection_check(const Selection *selection, const View *view, TurbidError *error);

/* Such as "fluence, source left, z from 0 to 1 mm, label 2 (tumour)". */
Text selection_describe(const Selection *selection, const View *view);
/* The declared region that is the same box and label, or NULL. */
const Roi *selection_declared(const Selection *selection, const View *view);

#endif
