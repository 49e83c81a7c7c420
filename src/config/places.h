/* Places on the axes of a sweep, as commands choose and show them. */
#ifndef TURBID_CONFIG_PLACES_H
#define TURBID_CONFIG_PLACES_H

#include "base/error.h"
#include "base/text.h"
#include "config/grid.h"

#include <stddef.h>

/* The points that are left when some axes are held. Zeroed but for its grid, it is all of them. */
typedef struct {
    const SweepGrid *grid; /* one without axes stands for no sweep */
    bool held[MAX_SWEEP_AXES];
    uint64_t index[MAX_SWEEP_AXES]; /* on each held axis */
} Places;

/* The swept key that "KEY=VALUE" names, or NULL. */
const SweptKey *places_key(const Places *places, const char *setting);
/* Holds an axis where "KEY=VALUE" says. A number of many digits may be rounded to three or more. */
bool places_hold(Places *places, const char *setting, TurbidError *error);
/* Lists the axes that are not held and have several places, slowest first, and returns their count. */
size_t places_free_axes(const Places *places, uint32_t axes[MAX_SWEEP_AXES]);
uint64_t places_count(const Places *places);
/* The number in the sweep of one of the points that are left, both in C order. */
uint64_t places_point(const Places *places, uint64_t number);
/* Adds "KEY = VALUE" for each held axis. */
void places_describe(const Places *places, Text *text);

/* Without YAML's quotation marks. */
Text swept_text(const SweptKey *key, uint64_t place);
/* Of a numeric key. */
double swept_number(const SweptKey *key, uint64_t place);

#endif
