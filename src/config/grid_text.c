#include "config/grid_text.h"
#include "config/number.h"
#include "config/yaml.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define ALPHANUMERIC "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"

static bool needs_no_quotes(const char *text) {
    return !text[strspn(text, ALPHANUMERIC "_./+-")] && strpbrk(text, ALPHANUMERIC) &&
           strcasecmp(text, "null") != 0 && strncmp(text, "---", 3) != 0;
}

static void write_word(Writer *writer, const char *text) {
    (needs_no_quotes(text) ? write_plain : write_text)(writer, text);
}

// NOLINTNEXTLINE(misc-no-recursion): at most MAX_DEPTH deep
void write_node(Writer *writer, const Node *node) {
    if (node->kind == NODE_EMPTY) write_plain(writer, "null");
    if (node->kind == NODE_TEXT) write_word(writer, node->text);
    if (node->kind == NODE_EMPTY || node->kind == NODE_TEXT) return;
    (node->kind == NODE_MAP ? write_map_start : write_list_start)(writer, true);
    for (const Node *child = node->first; child; child = child->next) {
        if (child->key) write_word(writer, child->key);
        write_node(writer, child);
    }
    (node->kind == NODE_MAP ? write_map_end : write_list_end)(writer);
}

/* A text with a leading zero, such as 007, is taken for a name. */
static bool is_finite_number(const char *text, double *number) {
    return !(text[0] == '0' && strspn(text + 1, "0123456789")) && parse_real(text, number) &&
           isfinite(*number);
}

char *node_to_yaml(const Node *node, bool *is_number) {
    double number;
    uint64_t count;
    char *text = NULL;
    *is_number = node->kind == NODE_TEXT && is_finite_number(node->text, &number);
    if (*is_number && parse_count(node->text, &count))
        return asprintf(&text, "%" PRIu64, count) < 0 ? NULL : text;
    if (*is_number) return strdup(real_text(number).text);
    /* In a list, no version of libyaml follows a word with an end of document. */
    Writer writer;
    writer_start(&writer, NULL);
    write_list_start(&writer, true);
    write_node(&writer, node);
    write_list_end(&writer);
    char *list = writer_finish(&writer);
    if (list) text = strndup(list + 1, (size_t)(strrchr(list, ']') - list) - 1);
    free(list);
    return text;
}

char *name_to_yaml(const Node *node, bool *is_number) {
    char *text = node_to_yaml(node, is_number);
    if (!text || !*is_number || strcmp(text, node->text) == 0) return text;
    free(text);
    *is_number = false;
    return strdup(node->text);
}

static void write_value(Writer *writer, const char *yaml) {
    if (needs_no_quotes(yaml)) {
        write_plain(writer, yaml);
        return;
    }
    Tree tree = {0};
    TurbidError error;
    Node *node = tree_add(&tree, NULL, NULL, (Origin){.name = "sweep"}, &error);
    if (node && tree_read_yaml(&tree, node, yaml, strlen(yaml), &error))
        write_node(writer, node);
    else
        writer->ok = false;
    tree_free(&tree);
}

static void write_key(Writer *writer, const SweepGrid *grid, const SweptKey *key) {
    const SweptKey *leader = grid_axis_key(grid, key->axis);
    write_word(writer, key->name);
    if (key != leader) {
        write_map_start(writer, true);
        write_plain(writer, "with");
        write_word(writer, leader->name);
        write_plain(writer, "values");
    }
    write_list_start(writer, true);
    for (uint64_t i = 0; i < grid->sizes[key->axis]; i++) write_value(writer, key->values[i]);
    write_list_end(writer);
    if (key != leader) write_map_end(writer);
}

void grid_write(Writer *writer, const SweepGrid *grid) {
    write_map_start(writer, false);
    bool has_labels = false;
    for (const SweptKey *key = grid->keys; key < grid->keys + grid->key_count; key++) {
        write_key(writer, grid, key);
        has_labels |= key->is_label;
    }
    if (has_labels) {
        write_plain(writer, "labels");
        write_list_start(writer, true);
        for (const SweptKey *key = grid->keys; key < grid->keys + grid->key_count; key++)
            if (key->is_label) write_word(writer, key->name);
        write_list_end(writer);
    }
    write_map_end(writer);
}
