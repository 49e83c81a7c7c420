/* A source whose brightness is a volume of numbers. A stored scene has them as a table, with their place. */
#include "scene/source_cells.h"
#include "scene/sources/parts.h"
#include "scene/table_keys.h"
#include "scene/turn.h"
#include "scene/vector.h"

#include <math.h>
#include <string.h>

/* Relative: some programs round a voxel's edge to four digits. */
static const double EDGE_TOLERANCE = 1e-3;

/* Keys that are used up while the scene is read. */
typedef struct {
    double spacing[3], origin[3];
    RawOrder order;
} Given;

static bool is_any_table(const NumberTable *table, const Node *rows, TurbidError *error) {
    (void)table, (void)rows, (void)error;
    return true;
}

static bool read_values(const Reader *reader, const Key *key, const Node *node, void *owner) {
    return table_read(reader, key, node, owner, is_any_table);
}

static const ValueType VALUES_VALUE = {read_values, table_write};
#define VALUES_KEY KEY(Source, values, VALUES_VALUE), .least = -1e100, .most = 1e100

static double *edge_of(Source *source, size_t axis) {
    return axis == 0 ? source->edge_1 : axis == 1 ? source->edge_2 : source->edge_3;
}

static void center_from_corner(Source *source, const double corner[3]) {
    for (size_t i = 0; i < 3; i++)
        source->position[i] = corner[i] + (source->edge_1[i] + source->edge_2[i] + source->edge_3[i]) / 2;
}

static void place_upright(Source *source, const double spacing[3], const double origin[3]) {
    for (size_t i = 0; i < 9; i++)
        edge_of(source, i / 3)[i % 3] = i / 3 == i % 3 ? spacing[i % 3] * (double)source->size[i % 3] : 0;
    center_from_corner(source, origin);
}

/* From the axes of the geometry's array to those in which the scene is written. */
static void turn_to_scene(const Geometry *geometry, Source *source) {
    const Turn turn = frame_turn(geometry);
    turn_to_world(&turn, source->position);
    for (size_t i = 0; i < 3; i++) turn_to_world(&turn, edge_of(source, i));
}

/* Turns a vector in the world of the geometry's affine, in mm, into one along its array. */
static void undo_affine(const Geometry *geometry, double vector[3]) {
    double columns[3][3], across[3];
    for (size_t i = 0; i < 9; i++) columns[i / 3][i % 3] = geometry->affine[i % 3][i / 3];
    const double given[3] = {vector[0], vector[1], vector[2]};
    for (size_t i = 0; i < 3; i++) {
        cross_product(columns[(i + 1) % 3], columns[(i + 2) % 3], across);
        vector[i] = dot_product(across, given) / dot_product(across, columns[i]) * geometry->spacing[i] + 0.0;
    }
}

/* Two volumes with affines keep their relative place, whatever the scene's frame. */
static void register_to_geometry(const Scene *scene, Source *source) {
    const Geometry *geometry = &scene->geometry;
    const double mm = scene->units == UNITS_MM ? 1 : 10;
    for (size_t i = 0; i < 9; i++) edge_of(source, i / 3)[i % 3] *= mm;
    for (size_t i = 0; i < 3; i++) {
        source->position[i] = source->position[i] * mm - geometry->affine[i][3];
        undo_affine(geometry, edge_of(source, i));
    }
    undo_affine(geometry, source->position);
    for (size_t i = 0; i < 3; i++) source->position[i] += geometry->origin[i] + geometry->spacing[i] / 2;
    turn_to_scene(geometry, source);
}

static bool fits_geometry(const Geometry *geometry, const SourceVolume *volume) {
    bool fits = geometry_has_voxels(geometry) && !volume->is_tally;
    for (size_t i = 0; i < 3; i++)
        fits &= volume->size[i] == geometry->size[i] &&
                (volume->spacing[i] == 0 ||
                 fabs(volume->spacing[i] - geometry->spacing[i]) <= EDGE_TOLERANCE * geometry->spacing[i]);
    return fits;
}

/* By the geometry's voxels or its own coordinates. False if it has neither. */
static bool place_volume(const Scene *scene, const SourceVolume *volume, Source *source) {
    const Geometry *geometry = &scene->geometry;
    const bool is_registered = volume->has_affine && geometry->affine_code;
    if (!is_registered && fits_geometry(geometry, volume)) {
        place_upright(source, geometry->spacing, geometry->origin);
        turn_to_scene(geometry, source);
        return true;
    }
    if (!volume->is_placed) return false;
    memcpy(source->position, volume->center, sizeof volume->center);
    for (size_t i = 0; i < 3; i++) memcpy(edge_of(source, i), volume->edges[i], sizeof volume->edges[i]);
    if (is_registered) register_to_geometry(scene, source);
    return true;
}

/* `is_placed` says whether it has found a place without the source's keys. */
static bool read_file(const Reader *reader, const Node *node, Source *source, bool *is_placed) {
    static const Key VALUES = {VALUES_KEY};
    const Node *file = node_find(node, "file");
    if (reads_stored(reader)) return refuse_node(reader->error, file, "a stored scene names no file");
    const SourceVolume *volume = scene_input(reader)->loader->read_source_volume(
        reader, node, source->size, OWN_DATA(Given, source)->order);
    if (!volume) return false;
    source->cells = volume->cells;
    source->hollow = volume->hollow;
    memcpy(source->size, volume->size, sizeof source->size);
    *is_placed = place_volume(scene_so_far(reader), volume, source);
    if (!*is_placed && volume->spacing[0] != 0) place_upright(source, volume->spacing, (double[3]){0});
    return table_adopt(reader, &VALUES, file, shared_table_share(volume->values), source);
}

static bool check_values(const Source *source, const Node *node, TurbidError *error) {
    const NumberTable *table = &source->values;
    const uint64_t *size = source->size, count = source_cell_count(source);
    const char *key = node_find(node, "file") ? "file" : "values";
    const bool is_flat = source->cells == CELLS_SHELLS || source->cells == CELLS_TETRAHEDRA;
    if (table->rows != (source->cells == CELLS_TETRAHEDRA ? TETRAHEDRON_ROWS : size[0]) ||
        table->columns != size[1] * size[2] || (source->cells != CELLS_BOXES && size[0] != 1) ||
        (is_flat && size[1] != 1))
        return refuse_key(error, node, key, "the table's shape does not fit 'size' and 'cells'");
    for (uint64_t i = 0; i < count; i++)
        if (table->values[i] < 0)
            return refuse_node(error, node_find(node, key),
                               VOXEL_FORMAT " holds %g, but a brightness cannot be negative",
                               VOXEL_AT(i, size), table->values[i]);
    return source_total_light(source) > 0 || refuse_key(error, node, key, "the volume is dark everywhere");
}

/* The keys override the place that a file gives. */
static bool place_by_keys(const Node *node, const Source *typed, bool is_placed, Source *source,
                          TurbidError *error) {
    const Given *given = OWN_DATA(const Given, typed);
    const double *edges[] = {typed->edge_1, typed->edge_2, typed->edge_3};
    const Node *origin = node_find(node, "origin");
    const bool has_spacing = node_find(node, "spacing");
    if (has_spacing && source->cells != CELLS_BOXES)
        return refuse_key(error, node, "spacing", "only a volume of boxes has one");
    if (has_spacing) place_upright(source, given->spacing, given->origin);
    for (size_t i = 0; i < 3; i++) {
        if (!is_zero_vector(edges[i])) memcpy(edge_of(source, i), edges[i], sizeof(double[3]));
        if (is_zero_vector(edge_of(source, i)))
            return refuse_node(error, node,
                               "its " SIZE_FORMAT " cells have no size of their own, and are not the "
                               "geometry's voxels; give 'spacing', and 'origin' or 'position'",
                               SIZE_OF(source->size));
    }
    if (node_find(node, "position") && node_later(node_find(node, "position"), origin) != origin)
        memcpy(source->position, typed->position, sizeof source->position);
    else if (origin)
        center_from_corner(source, given->origin);
    else if (has_spacing || !is_placed)
        return refuse_node(error, node,
                           "give the volume's low corner as 'origin', or its centre as 'position'");
    return true;
}

static bool finish_volume(const Reader *reader, const Node *node, Source *source) {
    const Source typed = *source;
    bool is_placed = false;
    if (!source->values.rows) TRY(read_file(reader, node, source, &is_placed));
    TRY(check_values(source, node, reader->error));
    TRY(place_by_keys(node, &typed, is_placed, source, reader->error));
    memset(&source->own, 0, sizeof source->own);
    for (size_t i = 0; i < 9; i++)
        if (!(fabs(edge_of(source, i / 3)[i % 3]) <= MAX_LENGTH &&
              fabs(source->position[i % 3]) <= MAX_LENGTH))
            return refuse_node(reader->error, node, "the volume reaches farther than %g", MAX_LENGTH);
    if (!(source_integral(source) > 0)) return refuse_node(reader->error, node, "its edges lie in one plane");
    return finish_spread(reader, node, source);
}

static void shape_volume(const Source *source, double n, Beam *beam) {
    shape_edges(source, n, beam);
    beam->has_cells = true;
    beam->cell_shape = source->cells;
    beam->hollow = (float)source->hollow;
    for (size_t i = 0; i < 3; i++) beam->cells[i] = (uint32_t)source->size[i];
}

static bool read_size(const Reader *reader, const Key *key, const Node *node, void *owner) {
    double size[3];
    TRY(POINT_VALUE.read(reader, &(Key){.least = 1, .most = MAX_SCENE_NUMBERS}, node, size));
    for (size_t i = 0; i < 3; i++) {
        if (size[i] != floor(size[i]))
            return refuse_node(reader->error, node, "expected three whole numbers");
        ((uint64_t *)key_field(key, owner))[i] = (uint64_t)size[i];
    }
    return size[0] * size[1] * size[2] <= MAX_SCENE_NUMBERS ||
           refuse_node(reader->error, node, "a source may have at most %d cells", MAX_SCENE_NUMBERS);
}

static void write_size(Writer *writer, const Key *key, const void *owner) {
    const uint64_t *size = key_value(key, owner);
    write_real_list(writer, (const double[]){(double)size[0], (double)size[1], (double)size[2]}, 3);
}

static const ValueType CELL_COUNTS_VALUE = {read_size, write_size};

WHEN(is_hollow, source->hollow != 0)

#define OF_FILE .rival = "values", .never_written = true

static const Key VOLUME_KEYS[] = {
    {KEY(Source, position, POINT_VALUE), COORDINATE, .rival = "origin"},
    {OWN_KEY(Source, Given, origin, POINT_VALUE), COORDINATE, .rival = "position", .never_written = true},
    {OWN_KEY(Source, Given, spacing, SPACING_VALUE), SIZE, .never_written = true},
    {KEY(Source, edge_1, POINT_VALUE), COORDINATE, .rival = "spacing"},
    {KEY(Source, edge_2, POINT_VALUE), COORDINATE, .rival = "spacing"},
    {KEY(Source, edge_3, POINT_VALUE), COORDINATE, .rival = "spacing"},
    {KEY(Source, size, CELL_COUNTS_VALUE)},
    {"file", &DEFERRED_VALUE, .required = true, OF_FILE},
    {"dataset", &DEFERRED_VALUE, OF_FILE},
    {"tally", &DEFERRED_VALUE, OF_FILE},
    {"at", &DEFERRED_VALUE, OF_FILE},
    {OWN_KEY(Source, Given, order, WORD_VALUE), .words = RAW_ORDER_NAMES, OF_FILE},
    {KEY(Source, cells, WORD_VALUE), .rival = "file",
     .words = (const char *const[]){"boxes", "rings", "shells", "tetrahedra", NULL}},
    {KEY(Source, hollow, REAL_VALUE), .rival = "file", .most = 1, .is_written = is_hollow},
    {VALUES_KEY, .rival = "file"},
    {KEY(Source, direction, POINT_VALUE), COORDINATE},
    SPREAD_KEYS,
    {0},
};

const SourceKind VOLUME_SOURCE = {.name = "volume",
                                  .keys = VOLUME_KEYS,
                                  .spread = SPREAD_ISOTROPIC,
                                  .has_depth = true,
                                  .finish = finish_volume,
                                  .shape_beam = shape_volume};
