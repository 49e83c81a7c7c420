/* One tally of a result, scaled by an exposure and read in bounded memory. */
#ifndef TURBID_ANALYSIS_VIEW_VIEW_H
#define TURBID_ANALYSIS_VIEW_VIEW_H

#include "analysis/view/exposure.h"
#include "analysis/view/options.h"
#include "analysis/view/source.h"
#include "analysis/view/world_grid.h"
#include "config/places.h"

/* The bins that were read last. */
typedef struct {
    Range bins;
    double *values, *errors;
} Window;

typedef struct {
    ResultSource source;
    const Scene *scene; /* the result's; in a sweep, that of the first point */
    Series series;
    const Tally *tally; /* that of the series, or `narrowed` */
    /* The same with one entry along some named axes, and which that is: see view_hold. */
    Tally narrowed;
    uint64_t entries[AXIS_TIME];
    WorldGrid world; /* the same in the coordinates that users give and read */
    char units[EXPOSED_UNITS_SIZE], integral_units[EXPOSED_UNITS_SIZE];
    double factor;
    Places places;     /* the points of a sweep that are chosen */
    uint64_t point;    /* the one whose bins are read */
    const Roi *rois;   /* see view_read_rois */
    Scene point_scene; /* see view_exact_point */
    bool has_point_scene;
    Scene with_volume;     /* see view_load_volume; zeroed before */
    uint64_t volume_point; /* that it belongs to */
    double emitted;        /* the photons of fluorescence for each launched one, at that point */
    Window windows[COMPONENT_PHASE + 1];
} View;

/* Holds no axis yet. Release `view` with view_close, also after a failure. */
bool view_create(View *view, const ResultSource *source, const ViewOptions *options, TurbidError *error);
/* Reads another series from now on. The units stay those of the first. */
bool view_turn_to(View *view, const Series *series, TurbidError *error);
void view_close(View *view);

/* Takes KEY=VALUE for a swept key, or AXIS=NAME to keep one source, detector or channel of the tally. */
bool view_hold(View *view, const char *setting, TurbidError *error);
static inline const char *view_entry_name(const View *view, size_t kind, size_t index) {
    return entry_name(view->scene, kind, view->entries[kind] + index);
}

/* The light whose absorption the tally holds, or was derived from. */
static inline LightChoice view_absorbed_light(const View *view) {
    return view->tally->quantity == QUANTITY_PRESSURE ? LIGHT_HEAT : view->tally->light;
}

/* Makes `point` the one that `places` leaves, and refuses if it leaves several. It passes without a sweep. */
bool view_choose_point(View *view, TurbidError *error);
/* The scene of that point, and its first counters; NULL on failure. It loads the whole of a sweep's result.
 */
const Scene *view_exact_point(View *view, Sums *head, TurbidError *error);
/* A scene with the geometry, time limit and named sources of that point; NULL on failure. Where those are
 * swept, it loads the whole result. */
const Scene *view_point_scene(View *view, TurbidError *error);
/* Sets `emitted` and `with_volume` for that point, as source_make_with_volume does. A tally on elements
 * always gets its mesh. */
bool view_load_volume(View *view, TurbidError *error);
/* Sets `rois` to that point's. Where they may differ, it loads the whole result. */
bool view_read_rois(View *view, TurbidError *error);
/* A total of that point's balance, such as "specular", without the exposure. */
bool view_read_total(View *view, const char *name, double *mean, TurbidError *error);

/* Bins are numbered in C order, and are quick to read in ascending order. Only their chunks are read. */
bool view_read_component(View *view, Component component, uint64_t bin, Estimate *value, TurbidError *error);
static inline bool view_read(View *view, uint64_t bin, Estimate *value, TurbidError *error) {
    return view_read_component(view, COMPONENT_MEAN, bin, value, error);
}

#endif
