/* Exports a tally as a table. */
#ifndef TURBID_ANALYSIS_VIEW_CSV_H
#define TURBID_ANALYSIS_VIEW_CSV_H

#include "analysis/view/format.h"
#include "analysis/view/view.h"

extern const Format FORMAT_CSV;

/* A header with units, then a row per bin in C order: its swept values, its centre on each axis, mean and
 * standard error. */
bool csv_export(View *view, const char *path, TurbidError *error);
#define csv_write csv_export

#endif
