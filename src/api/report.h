/* A result's summary as text or as JSON, and the warnings that go with it. */
#ifndef TURBID_API_REPORT_H
#define TURBID_API_REPORT_H

#include "api/events.h"
#include "result/result.h"

typedef struct {
    const char *name; /* of the result's file or folder */
    const TurbidListener *listener;
    bool as_json;
    FILE *out; /* set by report_result, while it lasts */
} Report;

/* A sweep or a grating must have its exact sums. */
bool report_result(Report *report, const Result *result, TurbidError *error);
/* Of what a result that was merged from checkpoints may be without. */
void warn_of_lacks(const Report *report, const Result *result);
/* Sets the error of an unfinished run, and returns false. `folder` is its checkpoint, or NULL. */
bool fail_as_unfinished(const char *folder, const Result *result, TurbidError *error);
/* Fails if a point of a grating missed its tolerance. */
bool check_converged(const Result *result, TurbidError *error);

/* The parts of report_result. */

bool report_transport(const Report *report, const Result *result, TurbidError *error);
bool report_gratings(const Report *report, const Result *result, TurbidError *error);
/* Prints the line and frees it. NULL stands for a lack of memory. */
bool report_line(const Report *report, char *line, TurbidError *error);
void report_sweep(FILE *out, const SweepGrid *grid);
static inline const char *plural(uint64_t count) { return count == 1 ? "" : "s"; }

/* Each is for one point of a sweep, and true if it warns: of light that missed or expired, and of a target of
 * precision that was not met. */
bool warn_of_point(const Report *report, const Result *point);
bool warn_of_point_target(const Report *report, const Result *point);
/* Of such light in the whole result, another physics version, and a target of precision that was not met. */
void warn_of_summary(const Report *report, const Result *result);

#endif
