#include "formats/mcx/overrides.h"

#include "config/keys.h"
#include "config/number.h"

#include <math.h>
#include <string.h>

/* What MCX takes where the input has no Session. */
static const char FIXED_SEED[] = "1648335518";
static const double DEFAULT_PHOTONS = 1e6;

typedef struct {
    Draft *draft;
    const McxFlags *flags;
    Tree *json;
    Node *root;
} Edit;

/* Unlike json_find, it also finds an empty value. */
static Node *entry_of(const Node *map, const char *key) {
    for (Node *node = map && map->kind == NODE_MAP ? map->first : NULL; node; node = node->next)
        if (strcasecmp(node->key, key) == 0) return node;
    return NULL;
}

static void drop(const Node *map, const char *key) {
    Node *node = entry_of(map, key);
    if (node) node_remove(node);
}

/* Messages about the value name `flag`. */
static bool put(const Edit *edit, const char *flag, const char *dotted_key, const char *value) {
    TurbidError *error = edit->draft->error;
    const Origin origin = {.name = flag};
    char *key = tree_keep(edit->json, dotted_key, error);
    TRY(key);
    Node *map = edit->root;
    for (char *dot; (dot = strchr(key, '.')); key = dot + 1) {
        *dot = '\0';
        Node *section = entry_of(map, key);
        map = section ? section : tree_add(edit->json, map, key, map->origin, error);
        TRY(map);
        if (map->kind == NODE_EMPTY) map->kind = NODE_MAP;
        TRY(expect_kind(map, NODE_MAP, "keys and values in braces", error));
    }
    drop(map, key);
    Node *node = tree_add(edit->json, map, key, origin, error);
    return node && tree_set_text(edit->json, node, value, error);
}

/* Goes into the sections and the source, and replaces anything else whole. */
// NOLINTNEXTLINE(misc-no-recursion): three deep
static bool merge(const Edit *edit, Node *to, const Node *from) {
    for (const Node *node = from->first; node; node = node->next) {
        Node *old = entry_of(to, node->key);
        if (old && old->kind == NODE_MAP && node->kind == NODE_MAP && old->depth <= 2 &&
            strcasecmp(node->key, "Shapes") != 0) {
            TRY(merge(edit, old, node));
            continue;
        }
        if (old) node_remove(old);
        Node *copy = tree_add(edit->json, to, node->key, node->origin, edit->draft->error);
        TRY(copy && tree_copy(edit->json, copy, node, edit->draft->error));
    }
    return true;
}

static Node *read_fragment(const Edit *edit, const char *flag) {
    TurbidError *error = edit->draft->error;
    const char *text = mcx_flag(edit->flags, flag);
    Node *root = tree_add(edit->json, NULL, NULL, (Origin){.name = flag, .line = 1}, error);
    return root && json_read(edit->json, root, text, strlen(text), error) &&
                   expect_kind(root, NODE_MAP, "JSON in braces", error)
               ? root
               : NULL;
}

static bool apply_json(const Edit *edit, const Node **overlay) {
    Node *fragment = read_fragment(edit, "--json");
    TRY(fragment);
    json_nest_dotted_keys(edit->draft, edit->json, fragment);
    Node *shapes = entry_of(fragment, "Shapes");
    const Node *domain = json_find(edit->root, "Domain");
    if (json_find(json_find(fragment, "Domain"), "VolumeFile")) drop(edit->root, "Shapes");
    if (shapes && shapes->kind == NODE_MAP) drop(domain, "VolumeFile");
    if (shapes && shapes->kind == NODE_LIST) {
        *overlay = shapes;
        node_remove(shapes);
    }
    for (Node *node = fragment->first; node; node = node->next) {
        if (!strchr(node->key, '.') || node->kind != NODE_TEXT) continue;
        TRY(put(edit, "--json", node->key, node->text));
        node_remove(node);
    }
    return merge(edit, edit->root, fragment);
}

/* -K takes a format's name or its number. */
static const char *format_name(const char *value) {
    static const char *const NAMES[][2] = {
        {"1", "byte"},        {"2", "short"},         {"4", "integer"},     {"96", "asgn_float"},
        {"97", "svmc"},       {"98", "mixlabel"},     {"99", "labelplus"},  {"100", "muamus_float"},
        {"101", "mua_float"}, {"102", "muamus_half"}, {"103", "asgn_byte"}, {"104", "muamus_short"}};
    for (size_t i = 0; i < sizeof NAMES / sizeof *NAMES; i++)
        if (strcmp(value, NAMES[i][0]) == 0) return NAMES[i][1];
    return value;
}

static bool apply_keys(const Edit *edit) {
    bool has_savedet = false;
    for (const McxGiven *given = edit->flags->items; given < edit->flags->items + edit->flags->count;
         given++) {
        const McxFlag *flag = given->flag;
        if (!flag->key) continue;
        TRY(put(edit, flag->name, flag->key, flag->letter == 'K' ? format_name(given->value) : given->value));
        /* These two undo a -d 0 before them, but not the file's key. */
        has_savedet |= flag->letter == 'd';
        if (has_savedet && (flag->letter == 'x' || flag->letter == 'm') && strcmp(given->value, "0") != 0)
            TRY(put(edit, flag->name, "Session.DoPartialPath", "1"));
    }
    return true;
}

static bool apply_photons(const Edit *edit) {
    Draft *draft = edit->draft;
    const double repeats = trunc(mcx_flag_number(edit->flags, "--repeat", 1));
    if (repeats == 0) return refuse(draft->error, "--repeat must not be 0");
    if (repeats <= 1 && !mcx_flag(edit->flags, "--photon")) return true;
    const double own = json_real(draft, json_find(json_find(edit->root, "Session"), "Photons"), 0),
                 photons = trunc(mcx_flag_number(edit->flags, "--photon", own != 0 ? own : DEFAULT_PHOTONS));
    if (photons < 1) return refuse(draft->error, "--photon must be at least 1");
    return put(edit, "--photon", "Session.Photons", real_text(photons * fmax(repeats, 1)).text);
}

/* Here MCX lets the file win: -z can only turn OriginType on, and --srcid counts only without an ID. */
static bool apply_weak_flags(const Edit *edit) {
    const char *source = mcx_flag(edit->flags, "--srcid");
    if (source && !json_find(json_find(json_find(edit->root, "Optode"), "Source"), "ID"))
        TRY(put(edit, "--srcid", "Optode.Source.ID", source));
    return mcx_flag_number(edit->flags, "--srcfrom0", 0) == 0 ||
           put(edit, "--srcfrom0", "Domain.OriginType", "1");
}

bool mcx_override(Draft *draft, const McxFlags *flags, Tree *json, Node *root, const Node *overlays[3]) {
    const Edit edit = {draft, flags, json, root};
    overlays[0] = overlays[1] = overlays[2] = NULL;
    TRY(expect_kind(root, NODE_MAP, "an MCX input, with Domain, Optode and Forward", draft->error));
    json_nest_dotted_keys(draft, json, root);
    if (!json_find(root, "Session")) {
        TRY(put(&edit, draft->name, "Session.RNGSeed", FIXED_SEED));
        TRY(put(&edit, draft->name, "Session.ID", draft->name));
    }
    if (mcx_flag(flags, "--shapes")) {
        const Node *fragment = read_fragment(&edit, "--shapes");
        TRY(fragment && (*overlays++ = json_need(draft, fragment, "Shapes")));
    }
    if (mcx_flag(flags, "--json")) TRY(apply_json(&edit, overlays));
    return json_need(draft, root, "Domain") && apply_keys(&edit) && apply_photons(&edit) &&
           apply_weak_flags(&edit) && !draft->has_failed;
}
