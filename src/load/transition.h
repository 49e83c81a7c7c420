/* Until load/ gives scene_read_tree a Loader. Then delete this file and transition.c. */
#ifndef TURBID_LOAD_TRANSITION_H
#define TURBID_LOAD_TRANSITION_H

#include "scene/reader.h"

bool image_read(const Reader *reader, const Node *node, Image *image, Geometry *geometry);
SharedTable *table_file_read(const Key *key, const Node *name, Tree *tree, Node *rows, TurbidError *error);
bool order_file_read(const Reader *reader, const Node *source, Tree *tree, Node *rows, double *n);

#endif
