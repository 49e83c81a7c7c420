/* The value of a `sweep` key, for any kind of input: reading it, applying its points, and writing it. */
#ifndef TURBID_CONFIG_GRID_H
#define TURBID_CONFIG_GRID_H

#include "config/tree.h"
#include "config/writer.h"
#include "load/input.h"
#include "scene/sweep.h"

/* Of all keys together. */
enum { MAX_SWEPT_VALUES = 1000000 };

/* A grid, with its values as nodes. It must not outlive the tree that it was read from. */
typedef struct {
    SweepGrid grid;
    const Node **values[MAX_SWEPT_KEYS];
    Origin origins[MAX_SWEPT_KEYS]; /* of the keys */
    const char *file;               /* the path of its CSV, or NULL */
    Tree tree;                      /* holds what ranges and the CSV give */
} GridInput;

/* Even after a failure, `input` is to be freed. To keep the grid, take it and leave zeros. */
bool grid_read(const Node *sweep, uint64_t most_points, GridInput *input, TurbidError *error);
void grid_input_free(GridInput *input);
/* Refuses a setting that every point would override. */
bool grid_check_settings(const GridInput *input, Settings settings, TurbidError *error);

/* Gives `tree` a copy of `base` with the point's values, set as if after `earlier` settings. Returns its
 * root, or NULL. */
Node *grid_apply(const GridInput *input, uint64_t point, const Node *base, size_t earlier, Tree *tree,
                 TurbidError *error);
/* Adds a point's values to the message of an error. */
void grid_blame(const SweepGrid *grid, uint64_t point, TurbidError *error);
/* The same for a point that could not be read, with advice if a column of the CSV is to blame. */
void grid_explain(const GridInput *input, uint64_t point, TurbidError *error);

/* In grid_text.c. What it writes has every value spelt out, and names no file. */
void grid_write(Writer *writer, const SweepGrid *grid);
void write_node(Writer *writer, const Node *node);
/* A value as one line of YAML, which the caller frees; NULL when memory runs out. A finite number is in a
 * form that JSON has too. */
char *node_to_yaml(const Node *node, bool *is_number);
/* The same, but a name such as 1e3 keeps its spelling, and is then no number. */
char *name_to_yaml(const Node *node, bool *is_number);

#endif
