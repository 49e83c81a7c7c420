/* YAML text, and so JSON, to a tree. */
#ifndef TURBID_CONFIG_YAML_H
#define TURBID_CONFIG_YAML_H

#include "config/tree.h"

enum { MAX_ANCHORS = 256 };

/* Fills the empty node `root`, whose origin names the text. Aliases and `<<` merges are expanded. */
bool tree_read_yaml(Tree *tree, Node *root, const char *text, size_t size, TurbidError *error);

/* For text that reaches a tree without passing the parser. */
bool is_utf8(const char *text);

#endif
