/* The sources and detectors in a map. */
#ifndef TURBID_ANALYSIS_VIEW_MARKERS_H
#define TURBID_ANALYSIS_VIEW_MARKERS_H

#include "analysis/view/contour.h"
#include "analysis/view/slice.h"

typedef struct {
    Marker *items;
    size_t count;
    Text *captions; /* if they are not just the names */
    Scene point;    /* of a sweep, if the names are borrowed from that */
} Markers;

/* Those that lie in or near the figure's plane, and those whose light it shows. `kinds` are its axes, across
 * and up. Zeroed markers are to be freed, also after a failure. */
bool markers_find(View *view, const Slice *slice, const AxisKind kinds[2], const Figure *figure,
                  Markers *markers, TurbidError *error);
/* All of them, with their directions and sizes. One that lies off the plane or beyond the frame is at the
 * nearest point of the section, and its caption tells where it really is. */
bool markers_find_all(const Scene *scene, const Section *section, Markers *markers, TurbidError *error);
void markers_free(Markers *markers);

#endif
