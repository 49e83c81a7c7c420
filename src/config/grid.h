/* The axes of a sweep: which keys take which values, and how the points are numbered. */
#ifndef TURBID_CONFIG_GRID_H
#define TURBID_CONFIG_GRID_H

#include "base/error.h"

#include <stdint.h>

enum { MAX_SWEEP_AXES = 8, MAX_SWEPT_KEYS = 64 };
/* Of all keys together. */
enum { MAX_SWEPT_VALUES = 1000000 };

typedef struct {
    char *name;      /* dotted */
    uint32_t axis;   /* the columns of a CSV share one */
    char **values;   /* as YAML, one for each place on the axis */
    bool is_numeric; /* all are finite numbers, spelt as in JSON */
    bool is_label;   /* it names places on its axis, such as wavelengths, and sets no key */
} SweptKey;

/* Every combination of places on its axes is a point. Points are numbered in C order. It owns its texts. */
typedef struct {
    SweptKey keys[MAX_SWEPT_KEYS]; /* by rising axis */
    uint32_t key_count, axis_count;
    uint64_t sizes[MAX_SWEEP_AXES];
} SweepGrid;

uint64_t grid_points(const SweepGrid *grid);
/* Where a point lies along an axis. */
uint64_t grid_place(const SweepGrid *grid, uint64_t point, uint32_t axis);
const char *grid_value(const SweepGrid *grid, uint64_t point, uint32_t key);
/* The first key on an axis, which names it. */
const SweptKey *grid_axis_key(const SweepGrid *grid, uint32_t axis);

/* A point's number among the combinations of the inner axes, and among those of the others. */
typedef struct {
    uint64_t outer, inner;
} Split;
Split grid_split(const SweepGrid *grid, const bool is_inner[MAX_SWEEP_AXES], uint64_t point);
uint64_t grid_join(const SweepGrid *grid, const bool is_inner[MAX_SWEEP_AXES], Split split);

void grid_free(SweepGrid *grid);

/* Adds a point's values to the message of an error. */
void grid_blame(const SweepGrid *grid, uint64_t point, TurbidError *error);

#endif
