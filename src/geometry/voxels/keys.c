/* The keys of a geometry of voxels. */
#include "geometry/voxels/keys.h"

#include "scene/sweep.h"

#include <inttypes.h>
#include <string.h>

static bool read_size(const Reader *reader, const Key *key, const Node *node, void *owner) {
    static const Key COUNT = {.least_count = 1, .most_count = MAX_AXIS_BINS - 1};
    if (!expect_kind(node, NODE_LIST, "a list [nx, ny, nz]", reader->error)) return false;
    if (node->count != 3)
        return refuse_node(reader->error, node, "expected three counts [nx, ny, nz], not %zu", node->count);
    uint64_t *count = key_field(key, owner);
    for (const Node *item = node->first; item; item = item->next)
        if (!COUNT_VALUE.read(reader, &COUNT, item, count++)) return false;
    return true;
}

static void write_size(Writer *writer, const Key *key, const void *owner) {
    const uint64_t *size = key_value(key, owner);
    write_list_start(writer, true);
    for (size_t i = 0; i < 3; i++) COUNT_VALUE.write(writer, &(Key){0}, &size[i]);
    write_list_end(writer);
}

static bool read_both_ends(const Reader *reader, const Key *key, const Node *node, void *owner) {
    Wall *low = key_field(key, owner);
    if (!WORD_VALUE.read(reader, key, node, owner)) return false;
    low[3] = *low;
    return true;
}

static const ValueType BOTH_ENDS_VALUE = {read_both_ends, NULL};

static const char *const WALL_AXES[] = {"x", "y", "z"};
static const char *const WALL_FACES[] = {"x_min", "y_min", "z_min", "x_max", "y_max", "z_max"};

/* A face overrides its axis, so two faces leave a later setting of the axis nothing to change. */
static bool check_axis_setting(const Node *walls, size_t axis, TurbidError *error) {
    const Node *both = node_find(walls, WALL_AXES[axis]), *low = node_find(walls, WALL_FACES[axis]),
               *high = node_find(walls, WALL_FACES[axis + 3]);
    if (!both || !(low || high) || node_later(node_later(low, high), both) != both) return true;
    return !(both->origin.is_swept || (low && high)) ||
           refuse_node(error, both, "'%s' overrides this; %s the faces, not the axis",
                       (low ? low : high)->key, both->origin.is_swept ? "sweep" : "set");
}

static bool finish_walls(const Reader *reader, const Node *node, void *fields) {
    const Wall *walls = fields;
    for (size_t axis = 0; axis < 3; axis++)
        if (!check_axis_setting(node, axis, reader->error)) return false;
    for (size_t axis = 0; axis < 3; axis++)
        if ((walls[axis] == WALL_PERIODIC) != (walls[axis + 3] == WALL_PERIODIC))
            return refuse_node(reader->error, node, "only one end of %c is periodic; both must be",
                               "xyz"[axis]);
    return true;
}

#define WALL(place) (place) * sizeof(Wall), .words = WALL_NAMES

/* A face overrides its axis. */
static const Key WALL_KEYS[] = {
    {"x", &BOTH_ENDS_VALUE, WALL(0), .never_written = true},
    {"y", &BOTH_ENDS_VALUE, WALL(1), .never_written = true},
    {"z", &BOTH_ENDS_VALUE, WALL(2), .never_written = true},
    {"x_min", &WORD_VALUE, WALL(0)},
    {"x_max", &WORD_VALUE, WALL(3)},
    {"y_min", &WORD_VALUE, WALL(1)},
    {"y_max", &WORD_VALUE, WALL(4)},
    {"z_min", &WORD_VALUE, WALL(2)},
    {"z_max", &WORD_VALUE, WALL(5)},
    {0},
};

static const Record WALLS_RECORD = {WALL_KEYS, sizeof(Wall[6]), .on_one_line = true, .finish = finish_walls};

static bool read_walls(const Reader *reader, const Key *key, const Node *node, void *owner) {
    Wall *walls = key_field(key, owner);
    if (node->kind != NODE_TEXT) return record_read(reader, &WALLS_RECORD, node, walls);
    if (!WORD_VALUE.read(reader, &(Key){.words = WALL_NAMES}, node, walls)) return false;
    for (size_t i = 1; i < 6; i++) walls[i] = walls[0];
    return true;
}

static bool sweeps_wall(const Scene *scene, const char *name) {
    char key[sizeof "geometry.walls.x_min="];
    snprintf(key, sizeof key, "geometry.walls.%s=", name);
    const Places places = places_of(scene);
    return places_key(&places, key) != NULL;
}

/* Leaves out the faces that would override a swept axis. */
static void write_swept_walls(Writer *writer, const Wall *walls) {
    write_map_start(writer, true);
    for (size_t face = 0; face < 6; face++) {
        const bool by_axis = sweeps_wall(written_scene(writer), WALL_AXES[face % 3]);
        if (by_axis && face >= 3 && walls[face] == walls[face - 3]) continue;
        write_plain(writer,
                    by_axis && walls[face] == walls[(face + 3) % 6] ? WALL_AXES[face] : WALL_FACES[face]);
        write_plain(writer, WALL_NAMES[walls[face]]);
    }
    write_map_end(writer);
}

static void write_walls(Writer *writer, const Key *key, const void *owner) {
    const Wall *walls = key_value(key, owner);
    if (sweeps_key(written_scene(writer), "geometry.walls"))
        write_swept_walls(writer, walls);
    else if (memcmp(walls, walls + 1, 5 * sizeof *walls) == 0)
        write_plain(writer, WALL_NAMES[*walls]);
    else
        record_write(writer, &WALLS_RECORD, walls);
}

static bool read_fill(const Reader *reader, const Key *key, const Node *node, void *owner) {
    ((Geometry *)owner)->has_fill = true;
    return MEDIUM_VALUE.read(reader, key, node, owner);
}

static void write_fill(Writer *writer, const Key *key, const void *owner) {
    MEDIUM_VALUE.write(writer, key, owner);
}

static bool read_affine(const Reader *reader, const Key *key, const Node *node, void *owner) {
    double *number = key_field(key, owner);
    if (node->kind != NODE_LIST || node->count != 12)
        return refuse_node(reader->error, node, "expected a list of 12 numbers, row after row");
    for (const Node *item = node->first; item; item = item->next)
        if (!REAL_VALUE.read(reader, &(Key){COORDINATE}, item, number++)) return false;
    return true;
}

static void write_affine(Writer *writer, const Key *key, const void *owner) {
    write_real_list(writer, key_value(key, owner), 12);
}

const ValueType SIZE_VALUE = {read_size, write_size};
static const ValueType WALLS_VALUE = {read_walls, write_walls};
static const ValueType FILL_VALUE = {read_fill, write_fill};
static const ValueType AFFINE_VALUE = {read_affine, write_affine};

static bool has_fill(const void *geometry) { return ((const Geometry *)geometry)->has_fill; }
static bool has_shapes(const void *geometry) { return ((const Geometry *)geometry)->shape_count; }
static bool has_cuts(const void *geometry) { return ((const Geometry *)geometry)->cut_voxels; }
static bool has_affine(const void *geometry) { return ((const Geometry *)geometry)->affine_code; }
static bool is_from_world(const void *geometry) { return ((const Geometry *)geometry)->is_from_world; }
static bool has_coefficients(const void *geometry) { return ((const Geometry *)geometry)->has_coefficients; }

const Key VOXELS_KEYS[] = {
    {KEY(Geometry, n_outside, REAL_VALUE), REFRACTIVE_INDEX},
    {KEY(Geometry, size, SIZE_VALUE)},
    {KEY(Geometry, spacing, SPACING_VALUE), SIZE},
    {KEY(Geometry, origin, POINT_VALUE), COORDINATE},
    {LABELS_KEY},
    {"fill", &FILL_VALUE, offsetof(Geometry, medium), .rival = "file", .is_written = has_fill},
    {"file", &TEXT_VALUE, .rival = "fill", .never_written = true},
    {"dataset", &TEXT_VALUE, .never_written = true},
    {"mua_file", &TEXT_VALUE, .never_written = true},
    {"mua_dataset", &TEXT_VALUE, .never_written = true},
    {"mus_file", &TEXT_VALUE, .never_written = true},
    {"mus_dataset", &TEXT_VALUE, .never_written = true},
    {KEY(Geometry, order, WORD_VALUE), .words = RAW_ORDER_NAMES, .never_written = true},
    {KEY(Geometry, frame, WORD_VALUE), .words = (const char *const[]){"array", "world", NULL},
     .never_written = true},
    {KEY(Geometry, shapes, RECORDS_VALUE), .record = &SOLID_RECORD,
     .count_offset = offsetof(Geometry, shape_count), .most_count = MAX_SHAPES, .is_written = has_shapes},
    {KEY(Geometry, surfaces, WORD_VALUE), .words = (const char *const[]){"smooth", "faces", NULL}},
    {KEY(Geometry, cut_voxels, COUNT_VALUE), .most_count = MAX_VOXELS, .is_written = has_cuts},
    {KEY(Geometry, cut_words, COUNT_VALUE), .most_count = MAX_CUT_WORDS, .is_written = has_cuts},
    {KEY(Geometry, walls, WALLS_VALUE)},
    {KEY(Geometry, affine, AFFINE_VALUE), .is_written = has_affine},
    {KEY(Geometry, affine_code, COUNT_VALUE), .most_count = INT16_MAX, .is_written = has_affine},
    {"from_world", &SWITCH_VALUE, offsetof(Geometry, is_from_world), .is_written = is_from_world},
    {KEY(Geometry, has_coefficients, SWITCH_VALUE), .is_written = has_coefficients},
    {DIGEST_KEY},
    {KEY(Geometry, fresnel, SWITCH_VALUE)},
    {KEY(Geometry, reentry, SWITCH_VALUE)},
    {0},
};
