/* Writes the cells of a CSV table that hold text. Each ends with its comma. */
#ifndef TURBID_FORMATS_CSV_CELLS_H
#define TURBID_FORMATS_CSV_CELLS_H

#include "config/places.h"

#include <stdio.h>

/* Quoted, and so that no spreadsheet takes it for a formula. */
void csv_write_name(FILE *stream, const char *name);
/* The cells that start a sweep's header, and those that start a point's rows. */
void csv_write_keys(FILE *stream, const SweepGrid *grid);
void csv_write_point(FILE *stream, const SweepGrid *grid, uint64_t point);

#endif
