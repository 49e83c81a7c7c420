/* Puts arrays in memory where a document has the texts "<array 0>", "<array 1>" and so on. */
#ifndef TURBID_CONFIG_PLACEHOLDERS_H
#define TURBID_CONFIG_PLACEHOLDERS_H

#include "config/tree.h"

typedef struct {
    const ArrayView *views;
    size_t count;
    /* The last parts of the keys that may name a file, ended by NULL. There an array stands for the file, and
     * elsewhere for the nested lists of its numbers. */
    const char *const *file_keys;
} Placeholders;

bool placeholders_fill(Tree *tree, Node *root, const Placeholders *arrays, TurbidError *error);
/* Makes the node stand for a file that holds the array. */
bool node_fill_with_array(Tree *tree, Node *node, const ArrayView *view, TurbidError *error);

#endif
