/* One of the summary's arrays, such as a detector's g1, over the points of a sweep. */
#ifndef TURBID_ANALYSIS_VIEW_SUMMARY_VIEW_H
#define TURBID_ANALYSIS_VIEW_SUMMARY_VIEW_H

#include "analysis/view/exposure.h"
#include "analysis/view/options.h"
#include "analysis/view/source.h"
#include "config/places.h"

/* The array's own axes, which follow those of a sweep. */
enum { ARRAY_SOURCE, ARRAY_ENTRY, ARRAY_AXES };

typedef struct {
    const ResultSource *source;
    const Scene *scene;
    SummaryArray array;
    Places places;
    Range kept[ARRAY_AXES]; /* one place, along an axis that is held or that the array lacks */
    bool held[ARRAY_AXES];
    char units[EXPOSED_UNITS_SIZE];
    double factor;
} SummaryView;

/* False if no array has that name, or if a tally has it too. */
bool summary_view_find(const Result *result, const char *name, SummaryArray *array);
/* Adds the names that summary_view_find knows. */
void summary_view_list_names(const Result *result, Text *names);

/* It owns nothing. */
bool summary_view_create(SummaryView *view, const ResultSource *source, const SummaryArray *array,
                         const ViewOptions *options, TurbidError *error);
/* NULL for an axis that the array lacks. */
const char *summary_view_axis_name(const SummaryView *view, size_t axis);
Text summary_view_place_name(const SummaryView *view, size_t axis, uint64_t place);
/* In s; NULL unless the axis is that of lags. */
const double *summary_view_lags(const SummaryView *view, size_t axis);
bool summary_view_read(const SummaryView *view, uint64_t point, const uint64_t places[ARRAY_AXES],
                       Estimate *value, TurbidError *error);

#endif
