#ifndef TURBID_ANALYSIS_VIEW_CSV_H
#define TURBID_ANALYSIS_VIEW_CSV_H

#include "analysis/view/format.h"
#include "analysis/view/view.h"

extern const Format FORMAT_CSV;

/* A header with units, then a row per bin in C order: its swept values, its centre on each axis, mean and
 * standard error. */
bool csv_write(View *view, const char *path, TurbidError *error);

/* The cells that start a sweep's header and its rows, each with its comma. */
void csv_write_keys(FILE *stream, const SweepGrid *grid);
void csv_write_point(FILE *stream, const SweepGrid *grid, uint64_t point);

#endif
