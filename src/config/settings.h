/* Changes of single values in a tree, each named by a dotted key such as media.skin.mua. */
#ifndef TURBID_CONFIG_SETTINGS_H
#define TURBID_CONFIG_SETTINGS_H

#include "config/tree.h"

/* Each is "dotted.key=value". The value is YAML, and `null` removes the key. They are applied in order. */
typedef struct {
    const char *const *items;
    size_t count;
} Settings;

/* Applies the setting whose text is the origin's name. */
bool setting_apply(Tree *tree, Node *root, Origin origin, TurbidError *error);
/* Empties the node that `key` names, or adds it. It gets `origin`. NULL on failure. */
Node *setting_clear(Tree *tree, Node *root, const char *key, Origin origin, TurbidError *error);
/* Gives `key` a swept value, or removes it if that is empty. All that is added gets `origin`. */
bool setting_copy(Tree *tree, Node *root, const char *key, const Node *value, Origin origin,
                  TurbidError *error);
/* Whether setting `key` leaves nothing of an earlier setting, given as its key or as KEY=VALUE. `rivals` are
 * those of a Vocabulary. */
bool setting_overrides(const char *const *rivals, const char *key, const char *earlier);

#endif
