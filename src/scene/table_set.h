/* Tables of numbers that scenes share, and sets in which a reader finds them by their digests. */
#ifndef TURBID_SCENE_TABLE_SET_H
#define TURBID_SCENE_TABLE_SET_H

#include "config/memo.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The kernel indexes a pattern's pixels and a phase function's rows in single precision. The first limit is
 * for each table but a source's volume, and the others are for all of a scene's. */
enum { MAX_TABLE_NUMBERS = 1 << 24, MAX_SCENE_NUMBERS = 1 << 26, MAX_SCENE_ROWS = 1 << 20 };
enum { TABLE_DIGEST_SIZE = 33 };

/* It never changes, so any thread may read, share and release it. */
typedef struct SharedTable {
    char digest[TABLE_DIGEST_SIZE]; /* of the shape and the values */
    size_t owners;                  /* the reference count, changed atomically */
    size_t rows, columns;
    double *values; /* row after row */
    bool has_negative;
} SharedTable;

/* Takes over `values`, even when memory runs out and it returns NULL. */
SharedTable *shared_table_create(double *values, size_t rows, size_t columns);
/* Both accept NULL. */
SharedTable *shared_table_share(SharedTable *table);
void shared_table_release(SharedTable *table);

/* Holds a reference to each of its tables, no two of which are equal. Zeroed, it is empty. It has no lock. */
typedef struct {
    SharedTable **items; /* in the order in which they were added */
    size_t count;
    void *by_digest; /* a tree of tsearch */
    Memo computed;   /* tables that follow from other keys, and so are not stored */
    size_t computed_rows;
} TableSet;

/* Takes over the caller's reference, which it releases if it has an equal table. False if `table` is NULL or
 * memory runs out. */
bool table_set_add(TableSet *set, SharedTable *table);
void table_set_forget_computed(TableSet *set);
void table_set_free(TableSet *set);

/* These two accept a NULL set, and the caller releases the tables that they return. */

/* NULL if the set has none. */
SharedTable *table_set_find(const TableSet *set, const char *digest);
/* Adds `table` as above, and returns the set's equal one. NULL if `table` is, or if memory runs out. */
SharedTable *table_set_intern(TableSet *set, SharedTable *table);

#endif
