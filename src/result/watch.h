/* The numbers that a precision target can watch, and when one of them can be trusted to meet it. */
#ifndef TURBID_RESULT_WATCH_H
#define TURBID_RESULT_WATCH_H

#include "result/summary.h"
#include "tally/parts.h"

/* They are numbered in this order: the parts of the balance, the detectors, the regions. The name may start
 * with "balance.", "detectors." or "regions.". */
bool watch_find(const Scene *scene, const char *name, uint64_t *watch, TurbidError *error);
/* Empty for a number that the scene lacks. */
const char *watch_name(const Scene *scene, uint64_t watch);

/* Lists the detectors and regions that the summary's target watches, and returns their count. */
size_t watch_goals(const Scene *scene, const Summary *summary, Goal *goals);

/* No fewer can meet a target. */
uint64_t watch_least_photons(const Scene *scene);
/* Sets `precision_reached` and `precision_met` from the summary's target. If that watches all,
 * `precision_watch` becomes the least precise. `sums` holds at least the summary_counters. A sweep needs all
 * its sums; it gets the figures of its least precise point, and meets the target if every point does. */
void watch_assess(const Scene *scene, const Sums *sums, Summary *summary);
/* How many times its photons a part of the run is expected to need, as errors fall with their square root. It
 * is 0 once all its points meet the summary's target, and infinite while an error is unknown. */
double watch_part_growth(const Scene *scene, const Parts *parts, const Sums *sums, uint64_t part,
                         const Summary *summary);

#endif
