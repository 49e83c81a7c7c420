/* Numbers that are given as {from, to, steps}. */
#ifndef TURBID_CONFIG_STEPS_H
#define TURBID_CONFIG_STEPS_H

#include "config/keys.h"

typedef enum { STEPS_LINEAR, STEPS_LOG } StepScale;

typedef struct {
    double from, to;
    uint64_t steps; /* the count of values, with both ends */
    StepScale scale;
} Steps;

/* clang-format off */
#define STEPS_KEYS(most_steps)                                                                  \
    {KEY(Steps, from, REAL_VALUE), .required = true, .least = -1e30, .most = 1e30},             \
    {KEY(Steps, to, REAL_VALUE), .required = true, .least = -1e30, .most = 1e30},               \
    {KEY(Steps, steps, COUNT_VALUE), .required = true, .least_count = 2, .most_count = (most_steps)}, \
    {KEY(Steps, scale, WORD_VALUE), .words = (const char *const[]){"linear", "log", NULL}}
/* clang-format on */

/* `keys` start with STEPS_KEYS. */
bool steps_read(const Key *keys, const Node *node, Steps *steps, TurbidError *error);
double step_value(const Steps *steps, uint64_t step);

#endif
