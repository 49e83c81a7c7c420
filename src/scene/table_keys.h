/* A table of numbers: a list of rows, the name of a text file that holds them, or its shape and digest. A
 * scene's tables are written as rows while they are small, and otherwise all by their digests. */
#ifndef TURBID_SCENE_TABLE_KEYS_H
#define TURBID_SCENE_TABLE_KEYS_H

#include "scene/keys.h"
#include "scene/tables.h"

/* `rows` says where the table was written, and table_row where each row was. Its text, if it has one, is the
 * header of a file's columns. */
typedef bool (*TableCheck)(const NumberTable *table, const Node *rows, TurbidError *error);
const Node *table_row(const Node *rows, size_t row);

/* The key's field is a NumberTable, of numbers from `least` to `most`. */
bool table_read(const Reader *reader, const Key *key, const Node *node, void *owner, TableCheck check);
void table_write(Writer *writer, const Key *key, const void *owner);
/* The same for a table that `node` has led to. It takes over the reference. */
bool table_adopt(const Reader *reader, const Key *key, const Node *node, SharedTable *table, void *owner);

/* Takes over the reference. NULL gives a table with no rows. */
NumberTable table_view(SharedTable *shared);

/* Whether the header of a table's file has one of the words, which `word` then gets. */
enum { HEADING_WORD_SIZE = 16 };
bool table_heading_has(const Node *rows, const char *const *words, char word[HEADING_WORD_SIZE]);
/* For the rows [x, y] of a distribution: x never falls, and y is not negative. `along` names x. */
bool table_check_curve(const NumberTable *table, const Node *rows, const char *along, TurbidError *error);

#endif
