/* Ranges of a tally's axes, in the user's coordinates. An end that is left out is NaN. */
#ifndef TURBID_ANALYSIS_VIEW_BOX_H
#define TURBID_ANALYSIS_VIEW_BOX_H

#include "analysis/view/view.h"

static inline bool has_range(const View *view, size_t kind) {
    return view->world.tally.axes[kind].bins && !is_listed(kind);
}

Roi box_whole(void);
/* Narrows it by a text such as "x=-1:1,z=2:". */
bool box_read(Roi *box, const View *view, const char *text, TurbidError *error);
static inline bool refuse_box_off_plane(size_t kind, TurbidError *error) {
    return refuse(error,
                  OPTION("box") ": this picture does not lie along %s; choose its plane with " OPTION("at"),
                  AXIS_NAMES[kind]);
}

#endif
