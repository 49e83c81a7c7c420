#include "config/tree.h"

#include "base/hash.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { INDEXED_FROM = 64 };

typedef struct Allocation {
    struct Allocation *next;
    NumberArray *array; /* released with it; or NULL */
    max_align_t bytes[];
} Allocation;

static void *allocate(Tree *tree, size_t size, TurbidError *error) {
    Allocation *allocation = malloc(sizeof *allocation + size);
    if (!allocation) {
        error_set(error, TURBID_FAILED, "out of memory");
        return NULL;
    }
    *allocation = (Allocation){.next = tree->allocations};
    tree->allocations = allocation;
    return allocation->bytes;
}

char *tree_keep(Tree *tree, const char *text, TurbidError *error) {
    const size_t size = strlen(text) + 1;
    char *copy = allocate(tree, size, error);
    return copy ? memcpy(copy, text, size) : NULL;
}

static bool is_indexed(const Node *node) { return node->count >= INDEXED_FROM && node->first->key; }

static Node **bucket_of(const Node *map, const char *key) {
    return &map->buckets[XXH3_64bits(key, strlen(key)) & map->bucket_mask];
}

static void put_in_bucket(Node *entry) {
    Node **bucket = bucket_of(entry->parent, entry->key);
    entry->next_in_bucket = *bucket;
    *bucket = entry;
}

/* After an entry has been appended. The table is made anew whenever the count comes to a power of two. */
static bool index_last(Tree *tree, Node *map, TurbidError *error) {
    if (map->count < INDEXED_FROM) return true;
    if (map->count & (map->count - 1)) {
        put_in_bucket(map->last);
        return true;
    }
    const size_t bytes = 2 * map->count * sizeof(Node *);
    void *buckets = allocate(tree, bytes, error);
    if (!buckets) return false;
    map->buckets = (Node **)memset(buckets, 0, bytes);
    map->bucket_mask = 2 * map->count - 1;
    for (Node *entry = map->first; entry; entry = entry->next) put_in_bucket(entry);
    return true;
}

static bool is_atlas(const Tree *tree, const Node *node) {
    return tree->is_atlas && node && node->key && tree->is_atlas(node);
}

static bool adds_to_atlas(const Tree *tree, const Node *parent) {
    return tree->atlas_node_count < MAX_ATLAS_NODES &&
           (is_atlas(tree, parent) || is_atlas(tree, parent->parent));
}

static bool has_room(const Tree *tree, const Node *parent, const char *key, Origin origin,
                     TurbidError *error) {
    if (tree->node_count == MAX_NODES + tree->extra_nodes && !adds_to_atlas(tree, parent))
        return refuse_at(error, origin, "more than %d values, counting the copies that aliases make",
                         MAX_NODES);
    if (parent->depth == MAX_DEPTH) return refuse_at(error, origin, "nested more than %d deep", MAX_DEPTH);
    if (!key) return true;
    if (strlen(key) > MAX_KEY_BYTES)
        return refuse_at(error, origin, "a key is longer than %d bytes", MAX_KEY_BYTES);
    const size_t most_keys = is_atlas(tree, parent) ? MAX_ATLAS_KEYS : MAX_MAP_KEYS;
    if (parent->count == most_keys)
        return refuse_at(error, origin, "more than %zu keys in one map", most_keys);
    const Node *twin = node_find(parent, key);
    if (!twin) return true;
    if (origin.setting) return refuse_at(error, origin, "the key '%s' is repeated", key);
    return refuse_at(error, origin, "the key '%s' is repeated; it is first given on line %zu", key,
                     twin->origin.line);
}

Node *tree_add(Tree *tree, Node *parent, const char *key, Origin origin, TurbidError *error) {
    if (parent && !has_room(tree, parent, key, origin, error)) return NULL;
    Node *node = allocate(tree, sizeof *node, error);
    if (!node) return NULL;
    *node = (Node){.origin = origin, .key = key ? tree_keep(tree, key, error) : NULL, .parent = parent};
    if (key && !node->key) return NULL;
    if (!parent) return node;
    ++*(adds_to_atlas(tree, parent) ? &tree->atlas_node_count : &tree->node_count);
    node->depth = parent->depth + 1;
    node->previous = parent->last;
    *(parent->last ? &parent->last->next : &parent->first) = node;
    parent->last = node;
    parent->count++;
    return !key || index_last(tree, parent, error) ? node : NULL;
}

bool tree_set_text(Tree *tree, Node *node, const char *text, TurbidError *error) {
    node->kind = NODE_TEXT;
    node->text = tree_keep(tree, text, error);
    return node->text != NULL;
}

// NOLINTNEXTLINE(misc-no-recursion): at most MAX_DEPTH deep
bool tree_copy(Tree *tree, Node *to, const Node *from, TurbidError *error) {
    to->kind = from->kind;
    to->text = from->text;
    to->array = from->array;
    for (const Node *child = from->first; child; child = child->next) {
        Node *copy = tree_add(tree, to, child->key, to->origin, error);
        if (!copy || !tree_copy(tree, copy, child, error)) return false;
        copy->origin = child->origin;
    }
    return true;
}

bool tree_set_array(Tree *tree, Node *node, NumberArray *array, TurbidError *error) {
    TRY(tree_set_text(tree, node, array->name, error));
    node->array = tree->allocations->array = number_array_share(array);
    return true;
}

/* Replaces what a copy has borrowed. Most nodes have the origin's name of their parent, and share it. */
// NOLINTNEXTLINE(misc-no-recursion): at most MAX_DEPTH deep
static bool take_ownership(Tree *tree, Node *node, TurbidError *error) {
    if (node->array)
        TRY(tree_set_array(tree, node, node->array, error));
    else if (node->kind == NODE_TEXT)
        TRY(tree_set_text(tree, node, node->text, error));
    else
        node->text = NULL;
    for (Node *child = node->first; child; child = child->next) {
        const char *name = child->origin.name;
        child->origin.name =
            strcmp(name, node->origin.name) == 0 ? node->origin.name : tree_keep(tree, name, error);
        TRY(child->origin.name);
        TRY(take_ownership(tree, child, error));
    }
    return true;
}

bool tree_clone(Tree *tree, Node *to, const Node *from, TurbidError *error) {
    return tree_copy(tree, to, from, error) && take_ownership(tree, to, error);
}

void tree_free(Tree *tree) {
    for (Allocation *allocation = tree->allocations, *next = NULL; allocation; allocation = next) {
        next = allocation->next;
        number_array_release(allocation->array);
        free(allocation);
    }
    *tree = tree_like(tree);
}

Node *node_find(const Node *map, const char *key) {
    const bool is_hashed = is_indexed(map);
    for (Node *child = is_hashed ? *bucket_of(map, key) : map->first; child;
         child = is_hashed ? child->next_in_bucket : child->next)
        if (child->key && strcmp(child->key, key) == 0) return child;
    return NULL;
}

void node_path(const Node *name, char *path, size_t size) {
    const Node *root = name;
    while (root->parent) root = root->parent;
    const char *input = root->origin.name, *slash = *name->text == '/' ? NULL : strrchr(input, '/');
    snprintf(path, size, "%.*s%s", slash ? (int)(slash + 1 - input) : 0, input, name->text);
}

void node_remove(Node *node) {
    if (is_indexed(node->parent)) {
        Node **link = bucket_of(node->parent, node->key);
        while (*link != node) link = &(*link)->next_in_bucket;
        *link = node->next_in_bucket;
    }
    *(node->previous ? &node->previous->next : &node->parent->first) = node->next;
    *(node->next ? &node->next->previous : &node->parent->last) = node->previous;
    node->parent->count--;
}

const Node *node_later(const Node *one, const Node *other) {
    return !one || (other && other->origin.setting > one->origin.setting) ? other : one;
}

// NOLINTNEXTLINE(misc-no-recursion): at most MAX_DEPTH deep
const Node *node_latest_within(const Node *node) {
    const Node *latest = node;
    for (const Node *child = node->first; child; child = child->next)
        latest = node_later(latest, node_latest_within(child));
    return latest;
}

uint64_t text_hash(const char *text, uint64_t seed) {
    return XXH3_64bits_withSeed(text, strlen(text) + 1, seed);
}

// NOLINTNEXTLINE(misc-no-recursion): at most MAX_DEPTH deep
uint64_t node_hash(const Node *node, uint64_t seed) {
    const uint64_t form[] = {node->kind, node->count, node->origin.setting};
    uint64_t hash = XXH3_64bits_withSeed(form, sizeof form, seed);
    if (node->key) hash = text_hash(node->key, hash);
    if (node->kind == NODE_TEXT) hash = text_hash(node->text, hash);
    for (const Node *child = node->first; child; child = child->next) hash = node_hash(child, hash);
    return hash;
}

// NOLINTNEXTLINE(misc-no-recursion): at most MAX_DEPTH deep
static void print_path(FILE *stream, const Node *node) {
    if (node->parent->parent) {
        print_path(stream, node->parent);
        fputc('.', stream);
    }
    size_t index = 0;
    for (const Node *before = node->previous; before; before = before->previous) index++;
    if (node->key)
        fprintf(stream, "%.80s", node->key);
    else
        fprintf(stream, "%zu", index);
}

void error_at(TurbidError *error, Origin origin, const Node *node, const char *format, ...) {
    *error = (TurbidError){.status = TURBID_BAD_INPUT};
    FILE *stream = fmemopen(error->message, sizeof error->message - 1, "w");
    if (!stream) {
        error_set(error, TURBID_FAILED, "out of memory");
        return;
    }
    if (origin.setting && !origin.is_swept)
        fprintf(stream, OPTION("set") " %.200s: ", origin.name);
    else if (!origin.line) /* a flag */
        fprintf(stream, "%s: ", origin.name);
    else
        fprintf(stream, "%s:%zu: ", origin.name, origin.line);
    if (node && node->parent) {
        print_path(stream, node);
        fputs(": ", stream);
    }
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stream, format, arguments);
    va_end(arguments);
    fclose(stream);
    error_mask_controls(error);
}

void error_mask_controls(TurbidError *error) {
    for (char *at = error->message; *at; at++)
        if ((uint8_t)*at < ' ' || *at == '\x7f') *at = '?';
}

// NOLINTNEXTLINE(misc-no-recursion): at most MAX_DEPTH deep
bool node_is_swept_within(const Node *node) {
    bool is_swept = node->has_swept_key || node->origin.is_swept;
    for (const Node *child = node->first; child && !is_swept; child = child->next)
        is_swept = node_is_swept_within(child);
    return is_swept;
}
