#include "formats/draft.h"

#include "config/number.h"
#include "scene/from_document.h"
#include "scene/tables.h"

#include <stdlib.h>
#include <string.h>

Document *translation_add_run(Translation *translation, const char *mco, TurbidError *error) {
    DraftRun *runs = reallocarray(translation->runs, translation->run_count + 1, sizeof *runs);
    if (runs) {
        translation->runs = runs;
        DraftRun *run = &runs[translation->run_count++];
        *run = (DraftRun){.mco = mco ? strdup(mco) : NULL};
        if (run->mco || !mco) return &run->document;
    }
    error_set(error, TURBID_FAILED, "out of memory");
    return NULL;
}

bool translation_copy(const Translation *from, Translation *to, TurbidError *error) {
    *to = (Translation){
        .unread_line = from->unread_line, .draw_seeds = from->draw_seeds, .review = from->review};
    for (const DraftRun *run = from->runs; run < from->runs + from->run_count; run++) {
        Document *document = translation_add_run(to, run->mco, error);
        TRY(document && document_copy(&run->document, document, error));
    }
    return input_files_add_all(&to->files, &from->files, error);
}

void translation_free(Translation *translation) {
    for (size_t i = 0; i < translation->run_count; i++) {
        document_free(&translation->runs[i].document);
        free(translation->runs[i].mco);
    }
    free(translation->runs);
    image_free(&translation->image);
    input_files_free(&translation->files);
    *translation = (Translation){0};
}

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
    const ArrayView view = {
        values, ELEMENT_FLOAT64, 2, {rows, columns}, {(int64_t)(columns * sizeof *values), sizeof *values}};
    Node *node = draft_add(draft, parent, key, NODE_EMPTY, line);
    if (node && !values) error_set(draft->error, TURBID_FAILED, "out of memory");
    NumberArray *array = node && values ? number_array_create(&view, draft->error) : NULL;
    draft->has_failed = !array || !tree_set_array(&draft->tree, node, array, draft->error);
    number_array_release(array);
    free(values);
}

bool draft_finish(Draft *draft, const char *mco) {
    Document *document = draft->has_failed ? NULL : translation_add_run(draft->out, mco, draft->error);
    return document && document_from_tree(draft->root, is_scene_atlas, document, draft->error);
}
