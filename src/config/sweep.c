#include "config/sweep.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool refuse_overridden(Origin origin, const SweptKey *key, TurbidError *error) {
    return refuse_at(
        error, origin,
        "the sweep of '%s' would override this; take it out of the sweep, or run one point with " OPTION(
            "set") " sweep=null",
        key->name);
}

/* Refuses a change that every point would override. */
static bool check_changes(const DocumentSweep *sweep, TurbidError *error) {
    const SweptKey *keys = sweep->grid.keys, *end = keys + sweep->grid.key_count;
    for (const Node *setting = sweep->base.settings->first; setting; setting = setting->next)
        for (const SweptKey *key = keys; key < end; key++)
            if (!key->is_label &&
                setting_overrides(sweep->vocabulary->rivals, key->name, setting->origin.name))
                return refuse_overridden(setting->origin, key, error);
    return true;
}

bool document_sweep_create(const Document *document, const Vocabulary *vocabulary, DocumentSweep *sweep,
                           TurbidError *error) {
    *sweep = (DocumentSweep){.vocabulary = vocabulary};
    TRY(document_copy(document, &sweep->base, error));
    Node *node = node_find(sweep->base.root, "sweep");
    if (node) node_remove(node);
    if (!node || (!node->count && node->kind != NODE_TEXT)) return true;
    sweep->node = node;
    TRY(sweep_read_keys(sweep, MAX_SWEEP_POINTS, error));
    return check_changes(sweep, error);
}

void document_sweep_free(DocumentSweep *sweep) {
    for (size_t i = 0; i < MAX_SWEPT_KEYS; i++) free((void *)sweep->values[i]);
    grid_free(&sweep->grid);
    document_free(&sweep->base);
    *sweep = (DocumentSweep){0};
}

bool sweep_check_stored(const Document *document, TurbidError *error) {
    const Node *node = node_find(document->root, "sweep");
    return !node || !node_find(node, "file") || refuse_node(error, node, "a stored sweep names no file");
}

Node *sweep_point_keys(const DocumentSweep *sweep, uint64_t point, Tree *tree, TurbidError *error) {
    const SweepGrid *grid = &sweep->grid;
    const Document *base = &sweep->base;
    *tree = tree_like(&base->tree);
    Node *root = tree_add(tree, NULL, NULL, base->root->origin, error);
    if (!root || !tree_copy(tree, root, base->root, error)) return NULL;
    for (uint32_t i = 0; i < grid->key_count; i++) {
        const SweptKey *key = &grid->keys[i];
        const Node *value = sweep->values[i][grid_place(grid, point, key->axis)];
        /* A swept value counts as a setting that comes after all others. */
        Origin origin = value->origin;
        origin.is_swept = !origin.setting;
        origin.setting = base->changes + 1 + i;
        if (!key->is_label && !setting_copy(tree, root, key->name, value, origin, error)) return NULL;
    }
    return root;
}

void sweep_explain(const DocumentSweep *sweep, uint64_t point, TurbidError *error) {
    const size_t length = strlen(error->message);
    if (sweep->file && strstr(error->message, sweep->file) && strstr(error->message, "unknown key"))
        snprintf(error->message + length, sizeof error->message - length,
                 "; name a column that sets no key under the sweep's 'labels'");
    grid_blame(&sweep->grid, point, error);
}
