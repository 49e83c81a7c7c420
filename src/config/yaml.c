#include "config/yaml.h"

#include "config/number.h"
#include "config/words.h"

#include <string.h>
#include <yaml.h>

enum { MAX_ALIASED_MIB = 4, MAX_TAG_DIRECTIVES = 256 };

static const char C_COMMENT[] = "the line is a comment in the style of C; remove it, or start it with #";
static const char *const NULL_WORDS[] = {"", "~", "null", NULL};

typedef struct {
    const char *name;
    const Node *node;
} Anchor;

typedef struct {
    Tree *tree;
    TurbidError *error;
    Origin origin;  /* of the current event */
    Node *open;     /* the innermost unfinished list or map */
    Node *awaiting; /* the node that the next value fills, if it exists already */
    const Node *root;
    Node *merges[MAX_DEPTH + 1]; /* the `<<` entry of the unfinished map at each depth */
    Anchor anchors[MAX_ANCHORS];
    size_t anchor_count, aliased_bytes;
} Builder;

static bool is_plain(const yaml_event_t *event) {
    return event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
}

static const char *scalar_text(const yaml_event_t *event) { return (const char *)event->data.scalar.value; }

static bool is_null(const yaml_event_t *event) {
    return event->type == YAML_SCALAR_EVENT && is_plain(event) &&
           word_index(NULL_WORDS, scalar_text(event)) >= 0;
}

static bool note_properties(Builder *builder, const Node *node, const yaml_char_t *anchor,
                            const yaml_char_t *tag) {
    static const char standard[] = "tag:yaml.org,2002:";
    if (tag && strncmp((const char *)tag, standard, strlen(standard)) != 0)
        return refuse_at(builder->error, builder->origin, "the tag '%.80s' means nothing here",
                         (const char *)tag);
    if (!anchor) return true;
    if (builder->anchor_count == MAX_ANCHORS)
        return refuse_at(builder->error, builder->origin, "more than %d anchors", MAX_ANCHORS);
    const char *name = tree_keep(builder->tree, (const char *)anchor, builder->error);
    builder->anchors[builder->anchor_count++] = (Anchor){name, node};
    return name != NULL;
}

// NOLINTNEXTLINE(misc-no-recursion): at most MAX_DEPTH deep
static size_t text_bytes(const Node *node) {
    size_t bytes = node->text ? strlen(node->text) : 0;
    for (const Node *child = node->first; child; child = child->next)
        bytes += (child->key ? strlen(child->key) : 0) + text_bytes(child);
    return bytes;
}

static bool fill_from_alias(Builder *builder, Node *node, const char *name) {
    for (size_t i = builder->anchor_count; i-- > 0;) {
        if (strcmp(builder->anchors[i].name, name) != 0) continue;
        for (const Node *above = node; above; above = above->parent)
            if (above == builder->anchors[i].node)
                return refuse_at(builder->error, builder->origin, "the alias *%.80s contains itself", name);
        builder->aliased_bytes += text_bytes(builder->anchors[i].node);
        if (builder->aliased_bytes > (size_t)MAX_ALIASED_MIB << 20)
            return refuse_at(builder->error, builder->origin, "aliases repeat more than %d MiB of text",
                             MAX_ALIASED_MIB);
        return tree_copy(builder->tree, node, builder->anchors[i].node, builder->error);
    }
    return refuse_at(builder->error, builder->origin, "the alias *%.80s has no anchor above it", name);
}

/* YAML reads {mua: 0,1} as mua = 0, followed by a key 1 that has no value. */
static bool check_not_split_number(const Node *empty, TurbidError *error) {
    const Node *before = empty->previous;
    double number = 0;
    if (!empty->key || *empty->key < '0' || *empty->key > '9' || !before || before->kind != NODE_TEXT ||
        !parse_real(before->text, &number))
        return true;
    return refuse_node(error, before, "'%.40s,%.40s' " COMMA_ADVICE, before->text, empty->key);
}

static bool open_node(Builder *builder, Node *node, NodeKind kind) {
    node->kind = kind;
    builder->open = node;
    builder->merges[node->depth] = NULL;
    return true;
}

static bool fill(Builder *builder, Node *node, const yaml_event_t *event) {
    switch (event->type) {
    case YAML_ALIAS_EVENT: return fill_from_alias(builder, node, (const char *)event->data.alias.anchor);
    case YAML_SEQUENCE_START_EVENT:
        return note_properties(builder, node, event->data.sequence_start.anchor,
                               event->data.sequence_start.tag) &&
               open_node(builder, node, NODE_LIST);
    case YAML_MAPPING_START_EVENT:
        return note_properties(builder, node, event->data.mapping_start.anchor,
                               event->data.mapping_start.tag) &&
               open_node(builder, node, NODE_MAP);
    default:
        return note_properties(builder, node, event->data.scalar.anchor, event->data.scalar.tag) &&
               (is_null(event) ? check_not_split_number(node, builder->error)
                               : tree_set_text(builder->tree, node, scalar_text(event), builder->error));
    }
}

static bool add_key(Builder *builder, const yaml_event_t *event) {
    if (event->type != YAML_SCALAR_EVENT)
        return refuse_at(builder->error, builder->origin, "a key must be a word, not a list, map or alias");
    builder->awaiting =
        tree_add(builder->tree, builder->open, scalar_text(event), builder->origin, builder->error);
    if (is_plain(event) && strcmp(scalar_text(event), "<<") == 0)
        builder->merges[builder->open->depth] = builder->awaiting;
    return builder->awaiting != NULL;
}

static bool add_content(Builder *builder, const yaml_event_t *event) {
    if (event->type == YAML_SCALAR_EVENT && strlen(scalar_text(event)) != event->data.scalar.length)
        return refuse_at(builder->error, builder->origin, "a text contains a null character");
    Node *node = builder->awaiting;
    builder->awaiting = NULL;
    if (node) return fill(builder, node, event);
    if (!builder->open)
        return is_null(event) || refuse_at(builder->error, builder->origin,
                                           "a second document follows '---'; a file holds one");
    if (builder->open->kind == NODE_MAP) return add_key(builder, event);
    node = tree_add(builder->tree, builder->open, NULL, builder->origin, builder->error);
    return node && fill(builder, node, event);
}

/* Gives the map that holds the entry `merge` those of its keys that the map lacks. */
static bool expand_merge(Tree *tree, Node *merge, TurbidError *error) {
    if (merge->kind != NODE_MAP) return refuse_node(error, merge, "expected one map to merge, such as *name");
    node_remove(merge);
    for (const Node *entry = merge->first; entry; entry = entry->next) {
        if (node_find(merge->parent, entry->key)) continue;
        Node *copy = tree_add(tree, merge->parent, entry->key, entry->origin, error);
        if (!copy || !tree_copy(tree, copy, entry, error)) return false;
    }
    return true;
}

static bool take_event(Builder *builder, const yaml_event_t *event) {
    builder->origin.line = event->start_mark.line + 1;
    if (event->type == YAML_SCALAR_EVENT || event->type == YAML_ALIAS_EVENT ||
        event->type == YAML_SEQUENCE_START_EVENT || event->type == YAML_MAPPING_START_EVENT)
        return add_content(builder, event);
    if (!builder->open) return true; /* the bounds of the stream and its documents */
    Node *merge = builder->merges[builder->open->depth];
    builder->open = builder->open == builder->root ? NULL : builder->open->parent;
    return !merge || expand_merge(builder->tree, merge, builder->error);
}

/* The slip on a line (from 0) that explains a syntax error, or NULL. */
static const char *slip_on_line(const char *text, size_t size, size_t line) {
    size_t at = 0;
    for (; at < size && line > 0; at++) line -= text[at] == '\n';
    while (at < size && text[at] == ' ') at++;
    if (at == size) return NULL;
    if (at + 1 < size && text[at] == '/' && (text[at + 1] == '/' || text[at + 1] == '*')) return C_COMMENT;
    if (text[at] == '\t') return "the line starts with a tab; YAML is indented with spaces";
    if (text[at] == '`') return "the line starts with a backtick; remove Markdown's code fence";
    size_t end = at;
    while (end < size && text[end] != '\n' && text[end] != '#') end++;
    return memmem(text + at, end - at, NO_BREAK_SPACE, strlen(NO_BREAK_SPACE)) ? NO_BREAK_ADVICE : NULL;
}

static bool explain(const yaml_parser_t *parser, const char *text, size_t size, Origin origin,
                    TurbidError *error) {
    if (parser->error == YAML_MEMORY_ERROR) return fail(error, "out of memory");
    origin.line = parser->problem_mark.line + 1;
    if (parser->error == YAML_READER_ERROR) {
        for (size_t at = 0; at < parser->problem_offset && at < size; at++) origin.line += text[at] == '\n';
        return refuse_at(error, origin, "%s; a scene is plain text in UTF-8", parser->problem);
    }
    /* A key that lacks its plain space runs on into the next line, where the parser first notices. */
    for (size_t back = 0; back < 2 && back < origin.line; back++) {
        const char *slip = slip_on_line(text, size, origin.line - 1 - back);
        if (!slip || (parser->error != YAML_SCANNER_ERROR && slip != C_COMMENT)) continue;
        origin.line -= back;
        return refuse_at(error, origin, "%s", slip);
    }
    if (!parser->context || origin.setting)
        return refuse_at(error, origin, "not valid YAML: %s", parser->problem);
    return refuse_at(error, origin, "not valid YAML: %s, %s that starts on line %zu", parser->problem,
                     parser->context, parser->context_mark.line + 1);
}

/* libyaml takes quadratic time over %TAG directives, so they are counted first, in UTF-8 and in UTF-16. */
static size_t count_tag_directives(const char *text, size_t size) {
    size_t count = 0;
    for (size_t at = 0; at + 7 <= size; at++)
        count += text[at] == '%' && (!memcmp(text + at, "%TAG", 4) || !memcmp(text + at, "%\0T\0A\0G", 7));
    return count;
}

bool tree_read_yaml(Tree *tree, Node *root, const char *text, size_t size, TurbidError *error) {
    if (count_tag_directives(text, size) > MAX_TAG_DIRECTIVES)
        return refuse_at(error, root->origin, "more than %d %%TAG directives", MAX_TAG_DIRECTIVES);
    yaml_parser_t parser;
    if (!yaml_parser_initialize(&parser)) return fail(error, "out of memory");
    yaml_parser_set_input_string(&parser, (const yaml_char_t *)text, size);
    Builder builder = {.tree = tree, .error = error, .origin = root->origin, .awaiting = root, .root = root};
    bool ok = true;
    for (bool ended = false; ok && !ended;) {
        yaml_event_t event;
        ok = yaml_parser_parse(&parser, &event) ? take_event(&builder, &event)
                                                : explain(&parser, text, size, builder.origin, error);
        ended = event.type == YAML_STREAM_END_EVENT;
        yaml_event_delete(&event);
    }
    yaml_parser_delete(&parser);
    return ok;
}

bool is_utf8(const char *text) {
    yaml_event_t event;
    if (!yaml_scalar_event_initialize(&event, NULL, NULL, (yaml_char_t *)text, -1, 1, 1,
                                      YAML_ANY_SCALAR_STYLE))
        return false;
    yaml_event_delete(&event);
    return true;
}
