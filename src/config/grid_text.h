/* A grid and its values as YAML. */
#ifndef TURBID_CONFIG_GRID_TEXT_H
#define TURBID_CONFIG_GRID_TEXT_H

#include "config/grid.h"
#include "config/tree.h"
#include "config/writer.h"

/* What it writes has every value spelt out, and names no file. */
void grid_write(Writer *writer, const SweepGrid *grid);
void write_node(Writer *writer, const Node *node);
/* A value as one line of YAML, which the caller frees; NULL when memory runs out. A finite number is in a
 * form that JSON has too. */
char *node_to_yaml(const Node *node, bool *is_number);
/* The same, but a name such as 1e3 keeps its spelling, and is then no number. */
char *name_to_yaml(const Node *node, bool *is_number);

#endif
