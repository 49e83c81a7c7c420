#include "config/settings.h"

#include "config/number.h"
#include "config/words.h"
#include "config/yaml.h"

#include <string.h>

typedef struct {
    Tree *tree;
    Origin origin;
    bool removes;
    TurbidError *error;
} Edit;

/* The index one past the last item appends. */
static Node *enter_list(const Edit *edit, Node *list, const char *part) {
    uint64_t index = 0;
    if (!parse_count(part, &index) || index > list->count || (index == list->count && edit->removes)) {
        error_at(edit->error, edit->origin, list, "this list of %zu, numbered from 0, has no item '%.80s'",
                 list->count, part);
        return NULL;
    }
    Node *item = list->first;
    while (item && index-- > 0) item = item->next;
    return item ? item : tree_add(edit->tree, list, NULL, edit->origin, edit->error);
}

static Node *enter_map(const Edit *edit, Node *map, const char *part) {
    map->kind = NODE_MAP;
    Node *entry = node_find(map, part);
    if (entry) return entry;
    if (!edit->removes) return tree_add(edit->tree, map, part, edit->origin, edit->error);
    Hint hint = {.typed = part};
    for (entry = map->first; entry; entry = entry->next) hint_offer(&hint, entry->key);
    error_at(edit->error, edit->origin, map, "there is no '%.80s' to remove%s", part, hint_text(&hint));
    return NULL;
}

/* The keys of a sweep have dots of their own. Cuts off the one that `key` starts with, or else all of it. */
static const char *cut_swept_key(const Node *sweep, char **key) {
    char *part = *key;
    const char *found = NULL;
    for (const Node *entry = sweep->first; entry; entry = entry->next) {
        const size_t length = strlen(entry->key);
        if (strncmp(part, entry->key, length) == 0 && (!part[length] || part[length] == '.') &&
            (!found || length > strlen(found)))
            found = entry->key;
    }
    *key = found && part[strlen(found)] ? part + strlen(found) + 1 : NULL;
    return found ? found : part;
}

static bool is_sweep(const Node *node) {
    return node->depth == 1 && node->kind != NODE_LIST && node->key && strcmp(node->key, "sweep") == 0;
}

/* The node that a dotted key names, made if need be. Cuts up `key`. */
static Node *follow(const Edit *edit, Node *node, char *key) {
    while (node && key) {
        const char *part = is_sweep(node) ? cut_swept_key(node, &key) : strsep(&key, ".");
        if (!*part) {
            error_at(edit->error, edit->origin, NULL, "a part of the key is empty");
            return NULL;
        }
        if (node->kind == NODE_TEXT) {
            error_at(edit->error, edit->origin, node, "this is a single value, with no '%.80s' inside", part);
            return NULL;
        }
        node = node->kind == NODE_LIST ? enter_list(edit, node, part) : enter_map(edit, node, part);
    }
    return node;
}

static Node *find_for(const Edit *edit, Node *root, const char *key) {
    char *parts = tree_keep(edit->tree, key, edit->error);
    return parts ? follow(edit, root, parts) : NULL;
}

static void clear(Node *node, Origin origin) {
    node->kind = NODE_EMPTY;
    node->origin = origin;
    node->array = NULL;
    node->first = node->last = NULL;
    node->count = 0;
}

Node *setting_clear(Tree *tree, Node *root, const char *key, Origin origin, TurbidError *error) {
    Node *node = find_for(&(Edit){tree, origin, .error = error}, root, key);
    if (node) clear(node, origin);
    return node;
}

static bool setting_remove(Tree *tree, Node *root, const char *key, Origin origin, TurbidError *error) {
    Node *node = find_for(&(Edit){tree, origin, .removes = true, .error = error}, root, key);
    if (node) node_remove(node);
    return node != NULL;
}

bool setting_apply(Tree *tree, Node *root, Origin origin, TurbidError *error) {
    if (!is_utf8(origin.name)) return refuse_at(error, origin, "not valid UTF-8");
    char *key = tree_keep(tree, origin.name, error);
    TRY(key);
    char *value = strchr(key, '=');
    if (!value) return refuse_at(error, origin, "expected KEY=VALUE, such as media.milk.mua=0.01");
    *value++ = '\0';
    if (strcmp(value, "null") == 0) return setting_remove(tree, root, key, origin, error);
    Node *node = setting_clear(tree, root, key, origin, error);
    return node && tree_read_yaml(tree, node, value, strlen(value), error);
}

// NOLINTNEXTLINE(misc-no-recursion): at most MAX_DEPTH deep
static void pass_origin_down(const Node *node) {
    for (Node *child = node->first; child; child = child->next) {
        child->origin = node->origin;
        pass_origin_down(child);
    }
}

bool setting_copy(Tree *tree, Node *root, const char *key, const Node *value, Origin origin,
                  TurbidError *error) {
    const Edit edit = {tree, origin, value->kind == NODE_EMPTY, error};
    Node *node = find_for(&edit, root, key);
    if (!node) return false;
    node->parent->has_swept_key = true;
    if (edit.removes) {
        node_remove(node);
        return true;
    }
    clear(node, origin);
    if (!tree_copy(tree, node, value, error)) return false;
    pass_origin_down(node);
    return true;
}

static bool starts_with_key(const char *text, const char *key) {
    const size_t length = strlen(key);
    return strncmp(text, key, length) == 0 && strchr(".=", text[length]);
}

/* Whether one dotted key starts with a rival of the other's first part. */
static bool start_with_rivals(const char *const *rivals, const char *one, const char *other) {
    for (size_t i = 0; rivals && rivals[i]; i++)
        if (starts_with_key(one, rivals[i]) && starts_with_key(other, rivals[i ^ 1])) return true;
    return false;
}

bool setting_overrides(const char *const *rivals, const char *key, const char *earlier) {
    if (starts_with_key(earlier, key)) return true;
    size_t parted = 0; /* the start of the first part in which they differ */
    for (size_t i = 0; key[i] && key[i] == earlier[i]; i++)
        if (key[i] == '.') parted = i + 1;
    return start_with_rivals(rivals, key + parted, earlier + parted);
}
