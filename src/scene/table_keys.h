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

#endif
