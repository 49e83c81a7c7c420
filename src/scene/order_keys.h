/* The orders of a source of type grating: typed as a table, or taken from a result of `turbid grating`. */
#ifndef TURBID_SCENE_ORDER_KEYS_H
#define TURBID_SCENE_ORDER_KEYS_H

#include "config/keys.h"

enum { MAX_ORDERS = 20000 }; /* of one source */

extern const ValueType ORDERS_VALUE;
/* For `file` and `at`, which orders_finish reads together. */
extern const ValueType RESULT_KEY_VALUE;

bool orders_finish(const Reader *reader, const Node *node, Source *source);
/* Refuses a grating whose orders were found for another index than the one that it shines into. */
bool orders_check_media(const Node *root, const Scene *scene, TurbidError *error);

/* In order_file.c. Appends a row for each transmitted order to the list `rows`, and gives the substrate's
 * index. */
bool order_file_read(const Reader *reader, const Node *source, Tree *tree, Node *rows, double *n);

#endif
