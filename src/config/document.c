#include "config/document.h"

#include "config/grid.h"
#include "config/yaml.h"

#include <stdio.h>
#include <string.h>

enum { STORED_EXTRA_NODES = MAX_SWEPT_VALUES + 4 * MAX_NODES };

/* Gives the document an empty root and no settings. */
static bool start(Origin origin, Tree empty, Document *document, TurbidError *error) {
    *document = (Document){.tree = empty};
    origin.name = tree_keep(&document->tree, origin.name, error);
    TRY(origin.name);
    document->root = tree_add(&document->tree, NULL, NULL, origin, error);
    document->settings = tree_add(&document->tree, NULL, NULL, origin, error);
    return document->root && document->settings;
}

bool document_parse(const char *name, const char *yaml, size_t size, AtlasTest is_atlas, Document *document,
                    TurbidError *error) {
    TRY(start((Origin){.name = name, .line = 1}, (Tree){.is_atlas = is_atlas}, document, error));
    return tree_read_yaml(&document->tree, document->root, yaml, size, error);
}

bool document_parse_stored(const char *name, const char *yaml, AtlasTest is_atlas, Document *document,
                           TurbidError *error) {
    TRY(start((Origin){.name = name, .line = 1},
              (Tree){.extra_nodes = STORED_EXTRA_NODES, .is_atlas = is_atlas}, document, error));
    return tree_read_yaml(&document->tree, document->root, yaml, strlen(yaml), error);
}

bool document_from_tree(const Node *root, AtlasTest is_atlas, Document *document, TurbidError *error) {
    TRY(start(root->origin, (Tree){.is_atlas = is_atlas}, document, error));
    return tree_clone(&document->tree, document->root, root, error);
}

bool document_copy(const Document *from, Document *document, TurbidError *error) {
    TRY(start(from->root->origin, tree_like(&from->tree), document, error));
    document->changes = from->changes;
    TRY(tree_clone(&document->tree, document->root, from->root, error));
    return tree_clone(&document->tree, document->settings, from->settings, error);
}

void document_free(Document *document) {
    tree_free(&document->tree);
    *document = (Document){0};
}

/* Changes are made in a copy. So a failure changes nothing, and replaced values do not pile up in the tree.
 */
static bool commit_if(bool ok, Document *document, Document *changed) {
    document_free(ok ? document : changed);
    if (ok) *document = *changed;
    return ok;
}

static bool changes_sweep(const char *key) { return strncmp(key, "sweep", 5) == 0 && strchr(".=", key[5]); }

static void forget_changes(const Document *document) {
    while (document->settings->first) node_remove(document->settings->first);
}

/* The origin's name is KEY=VALUE. */
static bool note_change(Document *document, Origin origin, TurbidError *error) {
    const size_t length = strcspn(origin.name, "=") + 1;
    Node *earlier = document->settings->first;
    while (earlier && strncmp(earlier->origin.name, origin.name, length) != 0) earlier = earlier->next;
    if (earlier) node_remove(earlier);
    return tree_add(&document->tree, document->settings, NULL, origin, error) != NULL;
}

static bool apply_settings(Document *document, Settings settings, TurbidError *error) {
    for (size_t i = 0; i < settings.count; i++)
        if (changes_sweep(settings.items[i])) forget_changes(document);
    for (size_t i = 0; i < settings.count; i++) {
        const Origin origin = {tree_keep(&document->tree, settings.items[i], error),
                               .setting = ++document->changes};
        TRY(origin.name);
        TRY(note_change(document, origin, error));
        TRY(setting_apply(&document->tree, document->root, origin, error));
    }
    return true;
}

bool document_apply(Document *document, Settings settings, TurbidError *error) {
    if (!settings.count) return true;
    Document changed;
    const bool ok = document_copy(document, &changed, error) && apply_settings(&changed, settings, error);
    return commit_if(ok, document, &changed);
}

static bool put_array(Document *document, const char *key, const ArrayView *array, TurbidError *error) {
    Tree *tree = &document->tree;
    /* Messages name the change as the setting that would make it. */
    char name[MAX_KEY_BYTES + 1];
    snprintf(name, sizeof name, "%s=(array)", key);
    const Origin origin = {tree_keep(tree, name, error), .setting = ++document->changes};
    TRY(origin.name);
    if (!is_utf8(key)) return refuse_at(error, origin, "not valid UTF-8");
    if (changes_sweep(key)) forget_changes(document);
    TRY(note_change(document, origin, error));
    Node *node = setting_clear(tree, document->root, key, origin, error);
    return node && node_fill_with_array(tree, node, array, error);
}

bool document_set_array(Document *document, const char *key, const ArrayView *array, TurbidError *error) {
    Document changed;
    const bool ok = document_copy(document, &changed, error) && put_array(&changed, key, array, error);
    return commit_if(ok, document, &changed);
}

bool document_fill_placeholders(Document *document, const Placeholders *arrays, TurbidError *error) {
    Document changed;
    const bool ok = document_copy(document, &changed, error) &&
                    placeholders_fill(&changed.tree, changed.root, arrays, error);
    return commit_if(ok, document, &changed);
}
