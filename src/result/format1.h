/* Brings format 1 up to format 2. Such files say neither where a counter lies nor what a count is worth, so
 * this repeats how their writer chose both. It is frozen: it must not follow any change to the rest. */
#ifndef TURBID_RESULT_FORMAT1_H
#define TURBID_RESULT_FORMAT1_H

#include "result/result.h"
#include "tally/block_table.h"

/* That of all such files. Its sums keep their order and their digest in format 2 too. */
enum { FORMAT1_PHYSICS = 1 };

/* Spells out what a scene of that format meant by leaving things unsaid. */
void format1_complete_scene(Scene *scene);

/* In a sweep, the quanta that depend on the scene are NaN for all points but the first. False when memory
 * runs out. */
bool format1_table(const Result *result, BlockTable *table);
/* Puts in those of one point. False if its blocks are not the table's. */
bool format1_point_quanta(const Scene *scene, uint64_t point, BlockTable *table);

/* The digest's steps. The hash starts at zero; `counters` start at a multiple of 512. */
void format1_hash_add(CounterSum *hash, Range counters, const StoredSum *values);
void format1_hash_finish(CounterSum hash, uint64_t items, char digest[DIGEST_SIZE]);

/* Whether the points, not yet completed, are those that the sweep's digest stands for. `text` is the stored
 * scene. */
bool format1_points_match(const Sweep *sweep, const char *text);

#endif
