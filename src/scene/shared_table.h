/* The numbers of a table. A process holds equal tables once, so that a sweep's points share them, and a
 * scene's text can name a large one by its digest. Any thread may call these. */
#ifndef TURBID_SCENE_SHARED_TABLE_H
#define TURBID_SCENE_SHARED_TABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Single precision numbers a pattern's pixels and a phase function's rows. The first limit is for each table,
 * and the others are for all of a scene's. */
enum { MAX_TABLE_NUMBERS = 1 << 24, MAX_SCENE_NUMBERS = 1 << 26, MAX_SCENE_ROWS = 1 << 20 };
enum { TABLE_DIGEST_SIZE = 33 };

/* Its owners only read it. */
typedef struct SharedTable {
    char digest[TABLE_DIGEST_SIZE]; /* of the shape and the values */
    uint64_t text_hash[2];          /* of a file that it was read from, or zeros */
    size_t rows, columns, owners;
    double *values;    /* row after row */
    bool has_negative; /* found once, as every layout of counters asks */
} SharedTable;

/* Takes over `values`, even when memory runs out and it returns NULL. */
SharedTable *shared_table_create(double *values, size_t rows, size_t columns);
/* Becomes one more owner of the table with that digest; NULL if nothing holds one. */
SharedTable *shared_table_find(const char *digest);
/* The same by the hash of a file's text, once that has been noted. It spares each point of a sweep the
 * parsing.
 */
SharedTable *shared_table_find_text(const uint64_t hash[2]);
void shared_table_note_text(SharedTable *table, const uint64_t hash[2]);
/* Both accept NULL. */
SharedTable *shared_table_share(SharedTable *table);
void shared_table_release(SharedTable *table);

/* Owns each of its tables once. Zeroed, it is empty. */
typedef struct {
    SharedTable **items;
    size_t count;
} TableSet;

/* Takes over the caller's share. False if `table` is NULL or memory runs out. */
bool table_set_add(TableSet *set, SharedTable *table);
/* The next three give the caller a share of the table, and accept a NULL set. Those that find return NULL if
 * the set has none. */
SharedTable *table_set_find(const TableSet *set, const char *digest);
/* Takes over the caller's share of `table`, and returns the set's equal table, which it adds if need be. NULL
 * if `table` is or memory runs out. */
SharedTable *table_set_intern(TableSet *set, SharedTable *table);
/* By the hash of the text of a file that it was read from. This spares each point of a sweep the parsing. */
SharedTable *table_set_find_text(const TableSet *set, const uint64_t hash[2]);
void table_set_note_text(TableSet *set, const uint64_t hash[2], SharedTable *table);
void table_set_free(TableSet *set);

#endif
