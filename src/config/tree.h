/* What an input says, before it means anything: maps, lists and texts that know where they were written. */
#ifndef TURBID_CONFIG_TREE_H
#define TURBID_CONFIG_TREE_H

#include "base/error.h"
#include "config/array.h"

#include <stddef.h>
#include <stdint.h>

enum { MAX_NODES = 100000, MAX_DEPTH = 32, MAX_MAP_KEYS = 2000, MAX_KEY_BYTES = 255 };
/* A map or list that may have an entry for each label of a volume is an atlas, and has limits of its own. */
enum { MAX_ATLAS_KEYS = 1 << 16, MAX_ATLAS_NODES = 10 * MAX_ATLAS_KEYS };

typedef struct {
    const char *name; /* of the file, or the whole setting; must outlive the tree */
    size_t line;      /* in a file, from 1 */
    size_t setting;   /* which setting, from 1; 0 in a file */
    bool is_swept;    /* it counts as a setting, but is written in a file */
} Origin;

typedef enum { NODE_EMPTY, NODE_TEXT, NODE_LIST, NODE_MAP } NodeKind;

typedef struct Node {
    NodeKind kind;
    Origin origin;
    const char *key;    /* if the parent is a map */
    const char *text;   /* of NODE_TEXT */
    NumberArray *array; /* if the text is the name of an array in memory, which stands for a file */
    struct Node *parent, *previous, *next, *first, *last;
    size_t count, depth;
    /* A hash table of the entries, which is valid only while there are many. */
    struct Node **buckets, *next_in_bucket;
    size_t bucket_mask; /* their count, a power of two, less 1 */
    bool has_swept_key; /* a sweep has set or removed one of its entries */
} Node;

/* Whether a node, which has a key, is an atlas. */
typedef bool (*AtlasTest)(const Node *node);

/* Owns its nodes, their texts and their arrays. Zeroed, it is empty. */
typedef struct {
    struct Allocation *allocations;
    size_t node_count, atlas_node_count;
    size_t extra_nodes; /* allowed beyond MAX_NODES */
    AtlasTest is_atlas; /* optional */
} Tree;

/* An empty tree with the same limits. */
static inline Tree tree_like(const Tree *tree) {
    return (Tree){.extra_nodes = tree->extra_nodes, .is_atlas = tree->is_atlas};
}

/* Appends an empty node to a list, or under `key` to a map; without a parent it is a root. NULL for a
 * repeated key or past a limit. */
Node *tree_add(Tree *tree, Node *parent, const char *key, Origin origin, TurbidError *error);
/* A copy of `text` that lives as long as the tree; NULL when memory runs out. */
char *tree_keep(Tree *tree, const char *text, TurbidError *error);
bool tree_set_text(Tree *tree, Node *node, const char *text, TurbidError *error);
/* The tree becomes one more owner of the array. */
bool tree_set_array(Tree *tree, Node *node, NumberArray *array, TurbidError *error);
/* Both fill the empty node `to`, which must not lie inside `from`. A copy borrows the texts, origins and
 * arrays of `from`, and a clone has its own. */
bool tree_copy(Tree *tree, Node *to, const Node *from, TurbidError *error);
bool tree_clone(Tree *tree, Node *to, const Node *from, TurbidError *error);
/* Leaves it empty, with its limits. */
void tree_free(Tree *tree);

/* NULL if the map has no such key. */
Node *node_find(const Node *map, const char *key);
/* The file that a text names, which is relative to the input. */
void node_path(const Node *name, char *path, size_t size);
void node_remove(Node *node);
/* Of two nodes, either of which may be NULL, the one from the later setting; `one` if neither is later. */
const Node *node_later(const Node *one, const Node *other);
/* What the last setting inside `node` gave, or else `node`: the one to blame for the whole. */
const Node *node_latest_within(const Node *node);
/* Whether a sweep has set or removed it, or anything in it. */
bool node_is_swept_within(const Node *node);

/* Both go on from `seed`. The second covers all within the node, and which setting gave each part. */
uint64_t text_hash(const char *text, uint64_t seed);
uint64_t node_hash(const Node *node, uint64_t seed);

/* Reports bad input as "file:line: dotted.key: cause". `node` may be NULL. */
void error_at(TurbidError *error, Origin origin, const Node *node, const char *format, ...)
    __attribute__((format(printf, 4, 5)));
/* Quoted input must neither break the line nor steer the terminal. */
void error_mask_controls(TurbidError *error);

/* Each evaluates to false, like `refuse`. */
#define refuse_at(error, origin, ...) (error_at(error, origin, NULL, __VA_ARGS__), false)
#define refuse_node(error, node, ...) (error_at(error, (node)->origin, node, __VA_ARGS__), false)

#endif
