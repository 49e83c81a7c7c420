/* The exact sums in a file, and the table of their blocks. */
#ifndef TURBID_RESULT_EXACT_H
#define TURBID_RESULT_EXACT_H

#include "result/file.h"

/* Into the group /exact. */
void exact_write(Container *file, Handle group, const Result *result, FileRole role);

/* Reads which blocks of counters the file has, and where. */
void exact_read_blocks(ResultFile *file, const Result *result);
/* Then matches them by name with the blocks that the problem has in memory. */
void exact_map_blocks(ResultFile *file, const Result *result);
/* Adds as many of the first counters as `into` has. */
void exact_read_first(ResultFile *file, Sums *into);
/* Checks all counters against the header's digest, and adds them to `into` unless that is NULL. */
void exact_read_all(ResultFile *file, const Result *header, Sums *into);

#endif
