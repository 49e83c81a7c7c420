#include "config/document.h"

#include "config/grid.h"
#include "config/number.h"
#include "config/yaml.h"

#include <inttypes.h>
#include <math.h>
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

/* The new value of a key. At most one member is set; with none, the key is removed. */
typedef struct {
    const char *yaml, *text;
    const double *numbers; /* a list of `count` */
    size_t count;
    const ArrayView *array;
} Value;

static RealText number_text(double number) { return isnan(number) ? (RealText){"nan"} : real_text(number); }

static bool fill_list(Tree *tree, Node *list, const Value *value, TurbidError *error) {
    list->kind = NODE_LIST;
    for (size_t i = 0; i < value->count; i++) {
        Node *item = tree_add(tree, list, NULL, list->origin, error);
        TRY(item && tree_set_text(tree, item, number_text(value->numbers[i]).text, error));
    }
    return true;
}

static bool fill_array(Tree *tree, Node *node, const ArrayView *view, TurbidError *error) {
    TurbidError cause;
    NumberArray *array = number_array_create(view, &cause);
    if (!array) {
        error_at(error, node->origin, node, "%s", cause.message);
        error->status = cause.status;
        return false;
    }
    const bool ok = tree_set_array(tree, node, array, error);
    number_array_release(array);
    return ok;
}

/* Messages name the change as the setting that would make it. */
static bool next_origin(Document *document, const char *key, const Value *value, Origin *origin,
                        TurbidError *error) {
    const char *shown = value->yaml ? value->yaml : value->text;
    if (!shown) shown = value->numbers ? "[...]" : value->array ? "(array)" : "null";
    char name[MAX_KEY_BYTES + 1];
    snprintf(name, sizeof name, "%s=%s", key, shown);
    *origin = (Origin){.name = tree_keep(&document->tree, name, error), .setting = ++document->changes};
    TRY(origin->name);
    return (is_utf8(key) && is_utf8(shown)) || refuse_at(error, *origin, "not valid UTF-8");
}

static bool put(Document *document, const char *key, const Value *value, TurbidError *error) {
    Tree *tree = &document->tree;
    Origin origin;
    TRY(next_origin(document, key, value, &origin, error));
    if (changes_sweep(key)) forget_changes(document);
    TRY(note_change(document, origin, error));
    if (!value->yaml && !value->text && !value->numbers && !value->array)
        return setting_remove(tree, document->root, key, origin, error);
    Node *node = setting_clear(tree, document->root, key, origin, error);
    TRY(node);
    if (value->yaml) return tree_read_yaml(tree, node, value->yaml, strlen(value->yaml), error);
    if (value->text) return tree_set_text(tree, node, value->text, error);
    return value->numbers ? fill_list(tree, node, value, error) : fill_array(tree, node, value->array, error);
}

static bool change(Document *document, const char *key, Value value, TurbidError *error) {
    if (!key) return refuse(error, "no key is given");
    Document changed;
    const bool ok = document_copy(document, &changed, error) && put(&changed, key, &value, error);
    return commit_if(ok, document, &changed);
}

static bool refuse_null(const char *key, TurbidError *error) {
    return refuse(error, "%.200s: no value is given", key ? key : "");
}

bool document_set_yaml(Document *document, const char *key, const char *yaml, TurbidError *error) {
    if (!yaml) return refuse_null(key, error);
    return change(document, key, (Value){.yaml = strcmp(yaml, "null") == 0 ? NULL : yaml}, error);
}

bool document_set_text(Document *document, const char *key, const char *text, TurbidError *error) {
    return text ? change(document, key, (Value){.text = text}, error) : refuse_null(key, error);
}

bool document_set_number(Document *document, const char *key, double number, TurbidError *error) {
    return document_set_text(document, key, number_text(number).text, error);
}

bool document_set_count(Document *document, const char *key, uint64_t count, TurbidError *error) {
    char text[24];
    snprintf(text, sizeof text, "%" PRIu64, count);
    return document_set_text(document, key, text, error);
}

bool document_set_numbers(Document *document, const char *key, const double *numbers, size_t count,
                          TurbidError *error) {
    if (!count) return document_set_yaml(document, key, "[]", error);
    if (!numbers) return refuse_null(key, error);
    return change(document, key, (Value){.numbers = numbers, .count = count}, error);
}

bool document_set_array(Document *document, const char *key, const ArrayView *array, TurbidError *error) {
    return array ? change(document, key, (Value){.array = array}, error) : refuse_null(key, error);
}

bool document_remove(Document *document, const char *key, TurbidError *error) {
    return change(document, key, (Value){0}, error);
}
