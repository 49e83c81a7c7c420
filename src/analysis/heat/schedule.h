/* When the light is on. Times are in s. */
#ifndef TURBID_ANALYSIS_HEAT_SCHEDULE_H
#define TURBID_ANALYSIS_HEAT_SCHEDULE_H

#include "analysis/view/options.h"
#include "base/error.h"

/* Light that is always on is one pulse, as long as the duration. */
typedef struct {
    double duration; /* INFINITY for the steady state */
    double width, period;
    uint64_t pulses; /* that start within the duration */
    bool is_pulsed;
} Schedule;

bool schedule_parse(const HeatOptions *options, Schedule *schedule, TurbidError *error);

#endif
