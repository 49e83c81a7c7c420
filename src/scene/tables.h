/* A scene's tables together: its phase functions, patterns and orders. */
#ifndef TURBID_SCENE_TABLES_H
#define TURBID_SCENE_TABLES_H

#include "scene/scene.h"
#include "scene/table_set.h"

/* A scene's text spells out its tables up to this many numbers and rows in all, to stay below MAX_NODES. */
enum { MAX_TABLE_ITEMS = 80000 };

typedef struct {
    size_t numbers, rows;
} TableTotals;

TableTotals scene_table_totals(const Scene *scene);
/* Whether its text names them by their digests instead. */
bool scene_names_tables(const Scene *scene);
/* Adds the tables that it names, and those that its points name if asked. False when memory runs out. */
bool scene_list_named_tables(const Scene *scene, bool with_points, TableSet *set);

#endif
