/* The exact sums in a file, and the table of their blocks. */
#ifndef TURBID_RESULT_EXACT_H
#define TURBID_RESULT_EXACT_H

#include "result/reader.h"

/* Into the group /exact. */
void exact_write(Container *file, Handle group, const Result *result, bool is_shard);

/* Gives the file its map, and the result its quanta. */
void exact_open(ResultFile *file, Result *result);
/* Gives a scene, and the points that it has, the quanta of the file's table. */
void exact_give_quanta(ResultFile *file, Scene *scene);
/* Adds as many of the first counters as `into` has. */
void exact_read_first(ResultFile *file, Sums *into);
/* Checks all counters against the head's digest, and adds them to `into` unless that is NULL. */
void exact_read_all(ResultFile *file, const Result *head, Sums *into);

#endif
