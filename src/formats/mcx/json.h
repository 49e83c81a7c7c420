/* Reading MCX's JSON. The first error fails the draft and stands; later calls return harmless values. */
#ifndef TURBID_FORMATS_MCX_JSON_H
#define TURBID_FORMATS_MCX_JSON_H

#include "formats/draft.h"

#define mcx_refuse(draft, node, ...)                                                                         \
    ((void)((draft)->has_failed || refuse_node((draft)->error, node, __VA_ARGS__)), mcx_stop(draft))

static inline bool mcx_stop(Draft *draft) {
    draft->has_failed = true;
    return false;
}

static inline size_t line_of(const Node *node) { return node ? node->origin.line : 1; }

/* As tree_read_yaml, but passes over comments in the style of C, and Markdown's code fences. */
bool json_read(Tree *tree, Node *root, const char *text, size_t size, TurbidError *error);

/* Keys match in any case. NULL if `map` is NULL or the value is missing, null, "" or []. */
const Node *json_find(const Node *map, const char *key);
const Node *json_need(Draft *draft, const Node *map, const char *key);
/* Notes a key for the warning, unless it is a remark or noted already. `nearest`, a valid key, may be NULL.
 */
void json_ignore(Draft *draft, const Node *node, const char *nearest);
/* MCX reads "Session.Photons" at the top where Session lacks Photons, and so on; this moves such keys there.
 */
void json_nest_dotted_keys(Draft *draft, Tree *tree, Node *root);
/* Ignores the keys that are not among the space-separated `keys`. `map` may be NULL. */
void json_check_keys(Draft *draft, const Node *map, const char *keys);
/* Refuses the key if it is there and not false or 0. */
void json_lack(Draft *draft, const Node *map, const char *key, const char *feature);

/* Each returns `absent` for a NULL node. */
double json_real(Draft *draft, const Node *node, double absent);
double json_whole(Draft *draft, const Node *node, double least, double most, double absent);
bool json_flag(Draft *draft, const Node *node, bool absent);
const char *json_text(Draft *draft, const Node *node, const char *absent);
/* The place of a word in a list that ends with NULL; 0 for a NULL node. */
size_t json_word(Draft *draft, const Node *node, const char *const *words);
/* Leaves alone the numbers that the list lacks. */
void json_reals(Draft *draft, const Node *list, size_t least, size_t most, double *numbers);
/* Three numbers, and perhaps a focal length, which may be NaN or minus infinity. */
void json_direction(Draft *draft, const Node *list, double numbers[4]);

typedef enum { ITEM_UINT8, ITEM_UINT16, ITEM_UINT32, ITEM_FLOAT, ITEM_DOUBLE } ItemType;

typedef struct {
    ItemType type;
    size_t rank, size[4], count;
    bool is_limit; /* a file of bytes may hold fewer than `count` */
    void *items;   /* the caller frees them, also after a failure */
} McxArray;

/* A JData array of at most `most` items. */
bool mcx_array_decode(Draft *draft, const Node *node, size_t most, McxArray *array);
/* The same, but it also takes integers of 64 bits, each as eight bytes. */
bool mcx_array_decode_bytes(Draft *draft, const Node *node, size_t most, McxArray *array);
/* Reads the file that `name` names, which must hold the array's count of its type. */
bool mcx_array_load(Draft *draft, const Node *name, McxArray *array);
/* The root of the JSON file that `name` names; NULL after a failure. The caller frees the tree. */
const Node *json_load(Draft *draft, const Node *name, size_t most_bytes, Tree *tree);
/* Reads a list that must hold the array's count of numbers. */
bool mcx_array_list(Draft *draft, const Node *data, McxArray *array);
double mcx_array_item(const McxArray *array, size_t index);
/* In mcx_path.c. The path of a file that the input names; NULL after a failure. */
const char *mcx_path(Draft *draft, const Node *name);

#endif
