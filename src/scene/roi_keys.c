/* The keys of a region of interest. */
#include "config/number.h"
#include "config/words.h"
#include "scene/keys.h"
#include "scene/labels.h"
#include "scene/roi.h"
#include "scene/turn.h"

#include <math.h>
#include <string.h>

static bool read_tally(const Reader *reader, const Key *key, const Node *node, void *owner) {
    if (!expect_kind(node, NODE_TEXT, "the name of a tally", reader->error)) return false;
    Hint hint = {.typed = node->text};
    for (size_t i = 0; i < scene_so_far(reader)->tally_count; i++) {
        *(size_t *)key_field(key, owner) = i;
        if (strcmp(scene_so_far(reader)->tallies[i].name, node->text) == 0) return true;
        hint_offer(&hint, scene_so_far(reader)->tallies[i].name);
    }
    return refuse_node(reader->error, node, "there is no tally '%.80s' under 'tallies'%s", node->text,
                       hint_text(&hint));
}

static void write_tally(Writer *writer, const Key *key, const void *owner) {
    write_text(writer, written_scene(writer)->tallies[*(const size_t *)key_value(key, owner)].name);
}

/* The box needs its tally, so finish_roi reads it. */
static bool expect_box(const Reader *reader, const Key *key, const Node *node, void *owner) {
    (void)key, (void)owner;
    return expect_kind(node, NODE_MAP, "a map of 'axis: [from, to]'", reader->error);
}

static void write_box(Writer *writer, const Key *key, const void *owner) {
    (void)key;
    const Roi *roi = owner;
    const Scene *scene = written_scene(writer);
    write_map_start(writer, true);
    for (AxisKind kind = AXIS_TIME; kind <= AXIS_ANGLE; kind++) {
        if (!roi_axis(&scene->geometry, &scene->tallies[roi->tally], kind).bins) continue;
        write_plain(writer, AXIS_NAMES[kind]);
        write_list_start(writer, true);
        REAL_VALUE.write(writer, &(Key){0}, &roi->from[kind]);
        REAL_VALUE.write(writer, &(Key){0}, &roi->to[kind]);
        write_list_end(writer);
    }
    write_map_end(writer);
}

/* Gives an axis of the world as the array's that lies along it. */
static bool turn_side(const Reader *reader, const Node *node, AxisKind *kind, bool *is_reversed) {
    const Turn turn = frame_turn(&scene_so_far(reader)->geometry);
    if (*kind < AXIS_X || *kind > AXIS_Z) return true;
    if (turn_is_oblique(&turn))
        return refuse_node(
            reader->error, node,
            "the volume is tilted against the world's axes; paint this box as a shape, and use its 'label'");
    size_t axis = 0;
    while (turn_heading(&turn, axis).axis != (size_t)(*kind - AXIS_X)) axis++;
    *is_reversed = turn_heading(&turn, axis).is_reversed;
    *kind = (AxisKind)(AXIS_X + axis);
    return true;
}

static bool read_span(const Reader *reader, const Tally *tally, AxisKind kind, const Node *node, Roi *roi) {
    static const Key END = {.least = -INFINITY, .most = INFINITY};
    if (node->kind != NODE_LIST || node->count != 2)
        return refuse_node(reader->error, node, "expected two numbers, as in [0, 1.5]");
    double from = 0, to = 0;
    bool is_reversed = false;
    TRY(REAL_VALUE.read(reader, &END, node->first, &from));
    TRY(REAL_VALUE.read(reader, &END, node->last, &to));
    TRY(turn_side(reader, node, &kind, &is_reversed));
    if (to <= from) return refuse_node(reader->error, node, "the second number must be above the first");
    roi->from[kind] = is_reversed ? 0 - to : from;
    roi->to[kind] = is_reversed ? 0 - from : to;
    Tally along = {0};
    const Axis *axis = &along.axes[kind];
    along.axes[kind] = roi_axis(&scene_so_far(reader)->geometry, tally, kind);
    return range_size(roi_axis_bins(&along, roi, kind)) ||
           refuse_node(reader->error, node, "this covers none of the tally '%s', which runs from %s to %s",
                       tally->name, real_text(is_reversed ? 0 - axis->to : axis->from).text,
                       real_text(is_reversed ? 0 - axis->from : axis->to).text);
}

static bool read_side(const Reader *reader, const Tally *tally, const Node *node, Roi *roi) {
    Hint hint = {.typed = node->key};
    for (AxisKind kind = AXIS_TIME; kind <= AXIS_ANGLE; kind++) {
        if (!roi_axis(&scene_so_far(reader)->geometry, tally, kind).bins) continue;
        if (strcmp(AXIS_NAMES[kind], node->key) == 0) return read_span(reader, tally, kind, node, roi);
        hint_offer(&hint, AXIS_NAMES[kind]);
    }
    return refuse_node(reader->error, node, "the tally '%s' has no such axis%s", tally->name,
                       hint_text(&hint));
}

static bool read_label(const Reader *reader, const Key *key, const Node *node, void *owner) {
    const Geometry *geometry = &scene_so_far(reader)->geometry;
    if (!expect_kind(node, NODE_TEXT, "a label or the name of a medium", reader->error)) return false;
    if (!geometry_has_labels(geometry))
        return refuse_node(reader->error, node, "only voxels and meshes have labels; use a 'box'");
    uint64_t *label = key_field(key, owner), number;
    /* A stored scene has the label's number, whatever its media are called. */
    const bool is_number = reads_stored(reader) && parse_count(node->text, &number);
    const LabelText stored = is_number ? label_text(scene_so_far(reader), number) : (LabelText){0};
    Labels labels;
    TurbidError cause;
    if (!labels_find(scene_so_far(reader), is_number ? stored.text : node->text, &labels, &cause))
        return refuse_node(reader->error, node, "%s", cause.message);
    if (labels.count > 1)
        return refuse_node(reader->error, node, "%zu labels have the medium '%s'; give one's number",
                           labels.count, node->text);
    *label = labels.lowest;
    if (labels.count) return true;
    Hint hint = {.typed = node->text};
    for (size_t i = 0; i < geometry->tissue_count; i++)
        hint_offer(&hint, scene_region_medium(scene_so_far(reader), i)->name);
    return refuse_node(reader->error, node, "no tissue has the label or medium '%.80s'%s", node->text,
                       hint_text(&hint));
}

static void write_label(Writer *writer, const Key *key, const void *owner) {
    write_plain(writer, label_text(written_scene(writer), *(const uint64_t *)key_value(key, owner)).text);
}

/* A surface has tissue on at least one side. */
static bool has_tissue(const Volume *volume, uint64_t voxel) {
    return volume_tissue(volume, voxel) || cuts_has_voxel(&volume->cuts, voxel);
}

/* For an ROI of a tally on voxels. */
static bool holds_tissue(const Geometry *geometry, const Tally *tally, const Roi *roi) {
    const Range x = roi_axis_bins(tally, roi, AXIS_X), y = roi_axis_bins(tally, roi, AXIS_Y),
                z = roi_axis_bins(tally, roi, AXIS_Z);
    for (uint64_t i = x.first; i < x.end; i++)
        for (uint64_t j = y.first; j < y.end; j++)
            for (uint64_t k = z.first; k < z.end; k++)
                if (has_tissue(geometry->volume, (i * geometry->size[1] + j) * geometry->size[2] + k))
                    return true;
    return false;
}

static bool finish_roi(const Reader *reader, const Node *node, void *fields) {
    Roi *roi = fields;
    const Scene *scene = scene_so_far(reader);
    const Node *label = node_find(node, "label"), *box = node_find(node, "box");
    if (!scene->tally_count) return refuse_node(reader->error, node, "a region needs a tally to be part of");
    if (scene->tally_count > 1 && !node_find(node, "tally"))
        return refuse_node(reader->error, node, "the key 'tally' is missing, and the scene has several");
    const Tally *tally = &scene->tallies[roi->tally];
    if (tally->quantity == QUANTITY_SENSITIVITY || tally_frequencies(tally))
        return refuse_node(reader->error, node, "the tally '%s' has %s, and so can have no regions",
                           tally->name, tally_frequencies(tally) ? "frequencies" : "sensitivities");
    if (label && is_image(tally))
        return refuse_node(reader->error, label, "a camera sees light, and not the tissue that it came from");
    const uint64_t number = label ? roi->label : ANY_LABEL;
    *roi = roi_everywhere(roi->tally);
    roi->label = number;
    for (AxisKind kind = AXIS_TIME; kind <= AXIS_ANGLE; kind++) {
        const Axis axis = roi_axis(&scene->geometry, tally, kind);
        if (!axis.bins) continue;
        roi->from[kind] = axis.from;
        roi->to[kind] = axis.to;
    }
    for (const Node *side = box ? box->first : NULL; side; side = side->next)
        if (!read_side(reader, tally, side, roi)) return false;
    return reads_stored(reader) || !tally->on_voxels || tally->quantity != QUANTITY_FLUENCE ||
           holds_tissue(&scene->geometry, tally, roi) ||
           refuse_node(
               reader->error, node,
               "this holds only outside voxels, where no fluence is scored; give their label a clear medium");
}

static bool has_label(const void *roi) { return ((const Roi *)roi)->label != ANY_LABEL; }

static const ValueType TALLY_VALUE = {read_tally, write_tally};
static const ValueType BOX_VALUE = {expect_box, write_box};
static const ValueType LABEL_VALUE = {read_label, write_label};

static const Key ROI_KEYS[] = {
    {KEY(Roi, tally, TALLY_VALUE)},
    {.name = "box", .value = &BOX_VALUE},
    {KEY(Roi, label, LABEL_VALUE), .is_written = has_label},
    {0},
};

const Record ROI_RECORD = {ROI_KEYS, sizeof(Roi), .on_one_line = true, .finish = finish_roi};
