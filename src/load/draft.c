#include "load/draft.h"

#include "config/number.h"
#include "config/settings.h"
#include "load/points.h"
#include "scene/tables.h"

#include <stdlib.h>
#include <string.h>

Node *draft_add(Draft *draft, Node *parent, const char *key, NodeKind kind, size_t line) {
    if (draft->has_failed) return NULL;
    Node *node =
        tree_add(&draft->tree, parent, key, (Origin){.name = draft->name, .line = line}, draft->error);
    if (node) node->kind = kind;
    draft->has_failed = !node;
    return node;
}

Node *draft_begin(Draft *draft, size_t line) {
    tree_free(&draft->tree);
    draft->tree = (Tree){0};
    return draft->root = draft_add(draft, NULL, NULL, NODE_MAP, line);
}

Node *draft_text(Draft *draft, Node *parent, const char *key, const char *text, size_t line) {
    Node *node = draft_add(draft, parent, key, NODE_EMPTY, line);
    draft->has_failed = !node || !tree_set_text(&draft->tree, node, text, draft->error);
    return draft->has_failed ? NULL : node;
}

Node *draft_real(Draft *draft, Node *parent, const char *key, double number, size_t line) {
    return draft_text(draft, parent, key, real_text(number).text, line);
}

void draft_table(Draft *draft, Node *parent, const char *key, double *values, size_t rows, size_t columns,
                 size_t line) {
    /* Settings and sweeps can reach the items of a table that is spelt out. */
    if (values && draft->tree.node_count + rows * (columns + 1) <= MAX_TABLE_ITEMS) {
        Node *list = draft_add(draft, parent, key, NODE_LIST, line), *row = NULL;
        for (size_t i = 0; i < rows * columns; i++) {
            if (i % columns == 0) row = draft_add(draft, list, NULL, NODE_LIST, line);
            draft_real(draft, row, NULL, values[i], line);
        }
        free(values);
        return;
    }
    /* Adding zero turns -0 into 0, as reading a number does. */
    for (size_t i = 0; values && i < rows * columns; i++) values[i] += 0.0;
    SharedTable *table = values ? shared_table_create(values, rows, columns) : NULL;
    if (!table_set_add(&draft->tables, table)) {
        if (!draft->has_failed) error_set(draft->error, TURBID_FAILED, "out of memory");
        draft->has_failed = true;
        return;
    }
    Node *map = draft_add(draft, parent, key, NODE_MAP, line);
    draft_real(draft, map, "rows", (double)rows, line);
    draft_real(draft, map, "columns", (double)columns, line);
    if (table) draft_text(draft, map, "digest", table->digest, line);
}

static bool add_run(Draft *draft, const char *mco) {
    TurbidError *error = draft->error;
    if (draft->has_failed || !settings_apply(draft->settings, &draft->tree, draft->root, error)) return false;
    InputRuns *runs = draft->runs;
    InputRun *items = reallocarray(runs->items, runs->count + 1, sizeof *items);
    if (!items) return fail(error, "out of memory");
    runs->items = items;
    InputRun *run = &items[runs->count++];
    *run =
        (InputRun){.line = draft->root->origin.line, .mco = mco ? strdup(mco) : NULL, .files = draft->files};
    draft->files = (InputFiles){0};
    if (mco && !run->mco) return fail(error, "out of memory");
    return points_read(draft, run);
}

bool draft_finish(Draft *draft, const char *mco) {
    const bool ok = add_run(draft, mco);
    table_set_free(&draft->tables);
    return ok;
}
