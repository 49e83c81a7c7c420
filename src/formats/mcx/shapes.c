/* Shapes, as native shapes that cover the same voxels. Each of MCX's counts its coordinates in its own way.
 */
#include "config/words.h"
#include "formats/mcx/parts.h"

#include <math.h>

/* In voxels. MCX includes a centre that lies on a round surface, and rounding to mm must not lose it. */
static const double MARGIN = 1e-9;

typedef enum {
    NAME,
    ORIGIN,
    GRID,
    SUBGRID,
    BOX,
    SPHERE,
    CYLINDER,
    UPPER_SPACE,
    X_SLABS,
    X_LAYERS = X_SLABS + 3
} Kind;

static const char *const KINDS[] = {"Name",   "Origin",   "Grid",       "Subgrid", "Box",
                                    "Sphere", "Cylinder", "UpperSpace", "XSlabs",  "YSlabs",
                                    "ZSlabs", "XLayers",  "YLayers",    "ZLayers", NULL};

typedef struct {
    Mcx *mcx;
    Draft *draft;
    Node *list;
    double origin[3], last_label;
} Painter;

static double read_tag(const Painter *painter, const Node *tag) {
    const double label = json_whole(painter->draft, tag, 0, MAX_LABEL, 0);
    if (label > painter->last_label)
        mcx_refuse(painter->draft, tag, "label %.0f has no medium in Domain.Media", label);
    return label;
}

static Node *add_solid(const Painter *painter, const char *type, const Node *json, const Node *tag) {
    Node *solid = draft_add(painter->draft, painter->list, NULL, NODE_MAP, line_of(json));
    draft_text(painter->draft, solid, "type", type, line_of(json));
    draft_real(painter->draft, solid, "label", read_tag(painter, tag), line_of(json));
    return solid;
}

/* Between whole numbers of voxels. */
static void add_block(const Painter *painter, const Node *json, const Node *tag, const double from[3],
                      const double to[3]) {
    if (to[0] <= from[0] || to[1] <= from[1] || to[2] <= from[2]) return;
    Node *solid = add_solid(painter, "box", json, tag);
    mcx_add_vector(painter->mcx, solid, "from", from, line_of(json));
    mcx_add_vector(painter->mcx, solid, "to", to, line_of(json));
}

static void read_point(const Painter *painter, const Node *json, const char *key, double point[3]) {
    json_reals(painter->draft, json_need(painter->draft, json, key), 3, 3, point);
}

static void add_box(const Painter *painter, const Node *json, Kind kind) {
    double corner[3] = {0}, size[3] = {0}, from[3], to[3];
    json_check_keys(painter->draft, json, "Tag O Size");
    read_point(painter, json, "O", corner);
    read_point(painter, json, "Size", size);
    for (size_t i = 0; i < 3; i++) {
        const double low = corner[i] - painter->origin[i];
        from[i] = kind == BOX ? ceil(low - 0.5) : trunc(trunc(corner[i]) - 1 - painter->origin[i]);
        to[i] = kind == BOX ? floor(low + size[i] + 0.5) : from[i] + trunc(size[i]) + 1;
    }
    add_block(painter, json, json_find(json, "Tag"), from, to);
}

static void add_round(const Painter *painter, const Node *json, Kind kind) {
    Draft *draft = painter->draft;
    const size_t line = line_of(json);
    json_check_keys(draft, json, kind == SPHERE ? "Tag O R" : "Tag C0 C1 R");
    Node *solid = add_solid(painter, kind == SPHERE ? "sphere" : "cylinder", json, json_find(json, "Tag"));
    mcx_add_length(painter->mcx, solid, "radius", json_real(draft, json_need(draft, json, "R"), 0) + MARGIN,
                   line);
    double from[3] = {0}, to[3] = {0};
    read_point(painter, json, kind == SPHERE ? "O" : "C0", from);
    if (kind == SPHERE) { /* it alone ignores the origin */
        mcx_add_vector(painter->mcx, solid, "center", from, line);
        return;
    }
    read_point(painter, json, "C1", to);
    for (size_t i = 0; i < 3; i++) {
        const double margin = MARGIN * ((to[i] > from[i]) - (to[i] < from[i]));
        from[i] -= painter->origin[i] + margin;
        to[i] -= painter->origin[i] - margin;
    }
    mcx_add_vector(painter->mcx, solid, "from", from, line);
    mcx_add_vector(painter->mcx, solid, "to", to, line);
}

static void add_upper_space(const Painter *painter, const Node *json) {
    double plane[4] = {0};
    json_check_keys(painter->draft, json, "Tag Coef Equ");
    json_reals(painter->draft, json_need(painter->draft, json, "Coef"), 4, 4, plane);
    const double length = sqrt(plane[0] * plane[0] + plane[1] * plane[1] + plane[2] * plane[2]);
    if (length == 0) mcx_refuse(painter->draft, json, "the first three of Coef must not all be 0");
    Node *solid = add_solid(painter, "slab", json, json_find(json, "Tag"));
    mcx_add_vector(&(Mcx){painter->draft, .unit = 1}, solid, "normal", plane, line_of(json));
    mcx_add_length(painter->mcx, solid, "from", plane[3] / length + MARGIN, line_of(json));
    draft_real(painter->draft, solid, "to", INFINITY, line_of(json));
}

/* Layers are rows of [first, last, tag], and slabs are rows of [first, last] under one tag. */
static void add_strata(const Painter *painter, const Node *json, size_t axis, bool is_layer) {
    Draft *draft = painter->draft;
    if (!is_layer) json_check_keys(draft, json, "Tag Bound");
    const Node *rows = is_layer ? json : json_need(draft, json, "Bound");
    if (!rows || (rows->kind == NODE_LIST && !rows->count)) return;
    const bool is_one_row = rows->kind != NODE_LIST || rows->first->kind != NODE_LIST;
    for (const Node *row = is_one_row ? rows : rows->first; row; row = is_one_row ? NULL : row->next) {
        const double *size = painter->mcx->size;
        double ends[3] = {0}, from[3] = {0}, to[3] = {size[0], size[1], size[2]};
        json_reals(draft, row, is_layer ? 3 : 2, is_layer ? 3 : 2, ends);
        if (draft->has_failed) return;
        const double low = fmax(is_layer ? trunc(ends[0]) - 1 : trunc(ends[0] - 0.5), 0),
                     high = fmin(trunc(ends[1]), size[axis]);
        from[axis] = fmin(low, high);
        to[axis] = fmax(low, high);
        add_block(painter, row, is_layer ? row->last : json_find(json, "Tag"), from, to);
    }
}

/* Starts the volume afresh. */
static void add_grid(Painter *painter, const Node *json) {
    Draft *draft = painter->draft;
    json_check_keys(draft, json, "Tag Size");
    mcx_read_size(painter->mcx, json_need(draft, json, "Size"));
    const size_t label = (size_t)read_tag(painter, json_find(json, "Tag"));
    if (draft->has_failed) return;
    image_free(&draft->out->image);
    while (painter->list->first) node_remove(painter->list->first);
    Node *fill = node_find(painter->mcx->geometry, "fill");
    if (fill) node_remove(fill);
    if (label) draft_text(draft, painter->mcx->geometry, "fill", mcx_medium_name(label).text, line_of(json));
}

static void add_shape(Painter *painter, const Node *json) {
    const Kind kind = (Kind)word_index(KINDS, json->key);
    if (kind == ORIGIN) json_reals(painter->draft, json, 3, 3, painter->origin);
    if (kind == GRID) add_grid(painter, json);
    if (kind == SUBGRID || kind == BOX) add_box(painter, json, kind);
    if (kind == SPHERE || kind == CYLINDER) add_round(painter, json, kind);
    if (kind == UPPER_SPACE) add_upper_space(painter, json);
    if (kind >= X_SLABS && kind < X_LAYERS + 3)
        add_strata(painter, json, (kind - X_SLABS) % 3, kind >= X_LAYERS);
}

/* MCX reads only the first key, so a shape after it would be lost. */
static void check_item(Draft *draft, const Node *item) {
    if (item->kind != NODE_MAP || !item->count) {
        mcx_refuse(draft, item, "expected a shape in braces");
        return;
    }
    Hint hint = {.typed = item->first->key};
    for (const char *const *kind = KINDS; *kind; kind++) hint_offer(&hint, *kind);
    if (word_index(KINDS, hint.typed) < 0)
        mcx_refuse(draft, item->first, "unknown shape%s", hint_text(&hint));
    for (const Node *node = item->first->next; node; node = node->next)
        if (word_index(KINDS, node->key) > NAME)
            mcx_refuse(draft, node, "each shape must be the first key in its own pair of braces");
        else
            json_ignore(draft, node, NULL);
}

void mcx_add_shapes(Mcx *mcx, const Node *shapes, size_t media) {
    Draft *draft = mcx->draft;
    Node *earlier = draft->has_failed ? NULL : node_find(mcx->geometry, "shapes");
    Painter painter = {mcx,
                       draft,
                       earlier ? earlier
                               : draft_add(draft, mcx->geometry, "shapes", NODE_LIST, line_of(shapes)),
                       {mcx->corner, mcx->corner, mcx->corner},
                       (double)media - 1};
    if (shapes->kind != NODE_LIST) mcx_refuse(draft, shapes, "expected a list of shapes, or a JData array");
    for (const Node *item = shapes->first; item && !draft->has_failed; item = item->next) {
        check_item(draft, item);
        if (!draft->has_failed) add_shape(&painter, item->first);
    }
    if (!draft->has_failed && !painter.list->count) node_remove(painter.list);
}
