#include "analysis/heat/schedule.h"

#include "analysis/view/exposure.h"

#include <math.h>

static const double SHORTEST = 1e-12, LONGEST = 1e9, MOST_PULSES = 1e12;

/* Leaves `seconds` alone if the option is not given. */
static bool read_time(const char *option, const char *text, double *seconds, TurbidError *error) {
    if (!text) return true;
    TRY(duration_parse(option, text, seconds, error));
    return (*seconds >= SHORTEST && *seconds <= LONGEST) ||
           refuse(error, "%s must be from 1e-12 to 1e9 s, not '%s'", option, text);
}

static bool check_train(const HeatOptions *options, const Schedule *schedule, TurbidError *error) {
    if (!options->pulse && (options->period || options->pulses))
        return refuse(error, "a train needs the length of each pulse, as in " OPTION("pulse") " 5ms");
    if (options->pulses > 1 && !options->period)
        return refuse(error, OPTION("pulses") " needs " OPTION("period"));
    if (!options->period) return true;
    if (schedule->period < schedule->width)
        return refuse(error, OPTION("period") " (%s) must not be shorter than " OPTION("pulse") " (%s)",
                      options->period, options->pulse);
    return options->pulses || options->duration ||
           refuse(error, "a train needs an end: give " OPTION("pulses") " or " OPTION("duration"));
}

bool schedule_parse(const HeatOptions *options, Schedule *schedule, TurbidError *error) {
    *schedule = (Schedule){INFINITY, .pulses = 1, .is_pulsed = options->pulse != NULL};
    TRY(read_time(OPTION("duration"), options->duration, &schedule->duration, error));
    schedule->width = schedule->duration;
    TRY(read_time(OPTION("pulse"), options->pulse, &schedule->width, error));
    TRY(read_time(OPTION("period"), options->period, &schedule->period, error));
    TRY(check_train(options, schedule, error));
    double pulses = options->pulses ? (double)options->pulses : INFINITY;
    if (!options->period) pulses = 1;
    if (!options->duration) schedule->duration = (pulses - 1) * schedule->period + schedule->width;
    if (options->period && options->duration)
        pulses = fmin(pulses, ceil(schedule->duration / schedule->period * (1 - 1e-14)));
    if (pulses > MOST_PULSES) return refuse(error, "a train may have at most 1e12 pulses, not %g", pulses);
    schedule->pulses = (uint64_t)pulses;
    return true;
}
