#include "config/placeholders.h"

#include "config/number.h"
#include "config/words.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char OPENING[] = "<array ";

/* NULL unless the node is the placeholder of one of the arrays. */
static const ArrayView *array_named_by(const Node *node, const Placeholders *arrays) {
    if (node->kind != NODE_TEXT || strncmp(node->text, OPENING, strlen(OPENING)) != 0) return NULL;
    char *end = NULL;
    const uint64_t index = strtoull(node->text + strlen(OPENING), &end, 10);
    return strcmp(end, ">") == 0 && index < arrays->count ? &arrays->views[index] : NULL;
}

static bool is_in_sweep(const Node *entry) {
    return entry->depth == 2 && entry->parent->key && strcmp(entry->parent->key, "sweep") == 0;
}

/* The last part of the key that the node is a value of. In a sweep those are the items of a list. */
static const char *key_of_value(const Node *node) {
    if (node->key) return is_in_sweep(node) && strcmp(node->key, "file") != 0 ? "" : node->key;
    const Node *entry = node->parent;
    if (entry->key && strcmp(entry->key, "values") == 0) entry = entry->parent;
    if (!is_in_sweep(entry) || !entry->key) return "";
    const char *dot = strrchr(entry->key, '.');
    return dot ? dot + 1 : entry->key;
}

static NumberArray *copy_for(const Node *node, const ArrayView *view, TurbidError *error) {
    TurbidError cause;
    NumberArray *array = number_array_create(view, &cause);
    if (array) return array;
    error_at(error, node->origin, node, "%s", cause.message);
    error->status = cause.status;
    return NULL;
}

bool node_fill_with_array(Tree *tree, Node *node, const ArrayView *view, TurbidError *error) {
    NumberArray *array = copy_for(node, view, error);
    const bool ok = array && tree_set_array(tree, node, array, error);
    number_array_release(array);
    return ok;
}

/* A double cannot hold every seed. */
static RealText element_text(const NumberArray *array, uint64_t index) {
    RealText number = real_text(number_array_at(array, index));
    if (array->type == ELEMENT_UINT64)
        snprintf(number.text, sizeof number.text, "%" PRIu64, ((const uint64_t *)array->elements)[index]);
    if (array->type == ELEMENT_INT64)
        snprintf(number.text, sizeof number.text, "%" PRId64, ((const int64_t *)array->elements)[index]);
    return number;
}

/* `next` counts the elements in C order. */
// NOLINTNEXTLINE(misc-no-recursion): at most MAX_ARRAY_RANK deep
static bool spell_out(Tree *tree, Node *node, const NumberArray *array, size_t axis, uint64_t *next,
                      TurbidError *error) {
    if (axis == array->rank || axis == MAX_ARRAY_RANK)
        return tree_set_text(tree, node, element_text(array, (*next)++).text, error);
    node->kind = NODE_LIST;
    node->text = NULL;
    for (uint64_t i = 0; i < array->shape[axis]; i++) {
        Node *item = tree_add(tree, node, NULL, node->origin, error);
        TRY(item && spell_out(tree, item, array, axis + 1, next, error));
    }
    return true;
}

static bool fill_with_lists(Tree *tree, Node *node, const ArrayView *view, TurbidError *error) {
    NumberArray *array = copy_for(node, view, error);
    const bool ok = array && spell_out(tree, node, array, 0, &(uint64_t){0}, error);
    number_array_release(array);
    return ok;
}

// NOLINTNEXTLINE(misc-no-recursion): at most MAX_DEPTH deep
bool placeholders_fill(Tree *tree, Node *root, const Placeholders *arrays, TurbidError *error) {
    for (Node *node = root->first; node; node = node->next) {
        const ArrayView *view = array_named_by(node, arrays);
        if (!view)
            TRY(placeholders_fill(tree, node, arrays, error));
        else if (word_index(arrays->file_keys, key_of_value(node)) >= 0)
            TRY(node_fill_with_array(tree, node, view, error));
        else
            TRY(fill_with_lists(tree, node, view, error));
    }
    return true;
}
