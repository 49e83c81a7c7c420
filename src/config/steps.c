#include "config/steps.h"

#include "base/c_locale.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* Inner values keep 12 digits, so that they read as they would be typed, whichever libm made them. */
double step_value(const Steps *steps, uint64_t step) {
    if (step == 0 || step == steps->steps - 1) return step ? steps->to : steps->from;
    const double share = (double)step / (double)(steps->steps - 1);
    const double value = steps->scale == STEPS_LOG
                             ? exp(log(steps->from) * (1 - share) + log(steps->to) * share)
                             : steps->from * (1 - share) + steps->to * share;
    if (steps->scale == STEPS_LINEAR && fabs(value) < 8 * DBL_EPSILON * fabs(steps->from)) return 0;
    char text[32];
    const locale_t previous = enter_c_locale();
    snprintf(text, sizeof text, "%.12g", value);
    const double rounded = strtod(text, NULL);
    leave_c_locale(previous);
    return rounded;
}

bool steps_read(const Key *keys, const Node *node, Steps *steps, TurbidError *error) {
    TRY(record_read(&(Reader){.error = error}, &(Record){keys, .size = sizeof *steps}, node, steps));
    if (steps->scale == STEPS_LOG && (steps->from <= 0 || steps->to <= 0))
        return refuse_node(error, node, "on a log scale, 'from' and 'to' must be above 0");
    double before = NAN;
    for (uint64_t i = 0; i < steps->steps; i++) {
        const double value = step_value(steps, i);
        if (value == before) return refuse_node(error, node, "'from' and 'to' are too close for the steps");
        before = value;
    }
    return true;
}
