#ifndef TURBID_CONFIG_SETTINGS_H
#define TURBID_CONFIG_SETTINGS_H

#include "config/tree.h"
#include "load/input.h"

/* Each value is YAML, and replaces or adds what its dotted key names; `null` removes it. */
bool settings_apply(Settings settings, Tree *tree, Node *root, TurbidError *error);
/* One setting whose value is a node, of which an empty one removes. All that it adds gets `origin`. */
bool setting_copy(Tree *tree, Node *root, const char *key, const Node *value, Origin origin,
                  TurbidError *error);
/* Whether setting `key` leaves nothing of an earlier setting, given as its key or as KEY=VALUE. */
bool setting_overrides(const char *key, const char *earlier);

#endif
