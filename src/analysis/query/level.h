/* A value of a tally that the user types, such as a threshold. */
#ifndef TURBID_ANALYSIS_QUERY_LEVEL_H
#define TURBID_ANALYSIS_QUERY_LEVEL_H

#include "base/error.h"

/* Converts the text of an option, such as "50J/cm2", to `units`, such as "mJ/mm^2". A bare number is in those
 * units, but with J or W in place of any multiple of them. `option` is its name for messages. */
bool level_parse(const char *option, const char *text, const char *units, double *level, TurbidError *error);

#endif
