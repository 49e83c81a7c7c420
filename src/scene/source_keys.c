/* The keys of a source. docs/sources.md describes them. */
#include "config/words.h"
#include "scene/order_keys.h"
#include "scene/shared_table.h"
#include "scene/source.h"
#include "scene/table_keys.h"

#include <math.h>
#include <string.h>

#define OPENS (ONLY(SPREAD_CONE) | ONLY(SPREAD_LAMBERTIAN) | ONLY(SPREAD_EVEN_ANGLE) | ONLY(SPREAD_FAN))
#define DIVERGES (ONLY(SPREAD_ZGAUSSIAN) | ONLY(SPREAD_GAUSSIAN))
#define SLOPES (ONLY(SPREAD_GAUSSIAN) | ONLY(SPREAD_LAMBERTIAN))

#define ROUND (ONLY(SOURCE_DISK) | ONLY(SOURCE_FIBRE))
#define GRATING ONLY(SOURCE_GRATING)
#define FLAT (ONLY(SOURCE_RECTANGLE) | ONLY(SOURCE_ARRAY))
#define EDGED (FLAT | ONLY(SOURCE_BOX))
#define EXTENDED (ONLY(SOURCE_DISK) | ONLY(SOURCE_GAUSSIAN) | ONLY(SOURCE_LINE) | EDGED)
#define SPREADS (EXTENDED | ONLY(SOURCE_CONE))

static bool has_window(const Scene *scene) {
    return scene->geometry.layer_count > 1 && scene_region_medium(scene, 0)->mua == 0 &&
           scene_region_medium(scene, 0)->mus == 0;
}

/* Blames the key, or the source if the key was left out. */
static bool refuse_key(TurbidError *error, const Node *source, const char *key, const char *cause) {
    const Node *node = node_find(source, key) ? node_find(source, key) : source;
    error_at(error, node_latest_within(node)->origin, node, "%s", cause);
    return false;
}

static Spread usual_spread(SourceType type) {
    if (type == SOURCE_CONE) return SPREAD_CONE;
    if (type == SOURCE_FIBRE) return SPREAD_LAMBERTIAN;
    return type == SOURCE_ISOTROPIC || type == SOURCE_LINE ? SPREAD_ISOTROPIC : SPREAD_COLLIMATED;
}

/* Refuses keys that the spread would ignore. */
static bool check_spread_keys(const Source *source, const Node *node, TurbidError *error) {
    static const struct {
        const char *name;
        uint32_t spreads, needed_by;
    } KEYS[] = {{"half_angle", OPENS, ONLY(SPREAD_CONE)},
                {"divergence", DIVERGES | ONLY(SPREAD_LAMBERTIAN), DIVERGES},
                {"divergence_along", SLOPES, 0},
                {"spreads_along_line", SLOPES, 0},
                {"focus", ONLY(SPREAD_COLLIMATED) | ONLY(SPREAD_GAUSSIAN), 0},
                {"rayleigh_range", ONLY(SPREAD_COLLIMATED), 0}};
    for (size_t i = 0; (ONLY(source->type) & SPREADS) && i < sizeof KEYS / sizeof *KEYS; i++) {
        const Node *given = node_find(node, KEYS[i].name);
        if (given && !(KEYS[i].spreads & ONLY(source->spread)))
            return refuse_node(error, given, "spread %s has no such key", SPREAD_NAMES[source->spread]);
        if (!given && (KEYS[i].needed_by & ONLY(source->spread)))
            return refuse_node(error, node, "the key '%s' is missing", KEYS[i].name);
    }
    return true;
}

static bool finish_spread(Source *source, const Node *node, TurbidError *error) {
    if (!node_find(node, "spread") || !(ONLY(source->type) & SPREADS))
        source->spread = usual_spread(source->type);
    if (!check_spread_keys(source, node, error)) return false;
    if (source->spread == SPREAD_LAMBERTIAN && !node_find(node, "half_angle")) source->half_angle = 90;
    if (!node_find(node, "divergence_along")) source->divergence_along = source->divergence;
    if (source->spread == SPREAD_LAMBERTIAN)
        source->omits_divergence_along = !node_find(node, "divergence_along");
    if (source->focus != 0 && fabs(source->focus) < MIN_SIZE)
        return refuse_key(error, node, "focus", "must be 0, or at least 1e-9 away");
    if (source->type == SOURCE_FIBRE) return true;
    if (source->spread == SPREAD_LAMBERTIAN && source->half_angle > 90)
        return refuse_key(error, node, "half_angle", "Lambertian light opens to at most 90 degrees");
    if (source->spread != SPREAD_FAN) return true;
    if (source->type != SOURCE_LINE) return refuse_key(error, node, "spread", "only a line has a fan");
    double frame[3][3];
    return source->half_angle == 180 || source_frame(source, frame) ||
           refuse_key(error, node, "direction", "a fan needs a direction across its line");
}

static bool check_shape(const Source *source, const Node *node, TurbidError *error) {
    double line[3];
    source_line(source, line);
    if (is_zero_vector(source->direction)) return refuse_key(error, node, "direction", "must not be zero");
    if (source->type == SOURCE_LINE && is_zero_vector(line))
        return refuse_key(error, node, "end", "must differ from the position");
    if (source->inner_radius > source->radius)
        return refuse_key(error, node, "inner_radius", "must not exceed the radius");
    if (source->azimuth_to < source->azimuth_from || source->azimuth_to - source->azimuth_from > 360)
        return refuse_key(error, node, "azimuth_to", "azimuth_to must be 0 to 360 degrees past azimuth_from");
    if (source->pattern.rows && source->fringes.depth != 0)
        return refuse_key(error, node, "fringes", "give either 'pattern' or 'fringes', not both");
    return source->pattern.rows % source->slices == 0 ||
           refuse_key(error, node, "slices", "must divide the pattern's count of rows");
}

static bool has_azimuths(const Source *source) {
    return source->width != 0 || source->height != 0 || source->azimuth_to - source->azimuth_from < 360 ||
           source->type == SOURCE_GRATING;
}

static bool finish_x_axis(Source *source, const Node *node, TurbidError *error) {
    double frame[3][3];
    if (node_find(node, "x_axis") && !source_frame(source, frame))
        return refuse_key(error, node, "x_axis", "must have a part across the direction");
    if (!has_azimuths(source)) memset(source->x_axis, 0, sizeof source->x_axis);
    return true;
}

/* Each point of a sweep works out these defaults from its own keys. */
static void leave_defaults_open(Source *source, const Node *node) {
    source->omits_spread = !node_find(node, "spread");
    source->omits_half_angle = !node_find(node, "half_angle");
    source->omits_divergence_along = !node_find(node, "divergence_along");
}

static bool finish_source(const Reader *reader, const Node *node, void *fields) {
    Source *source = fields;
    if (source->entry == ENTRY_WINDOW && !has_window(reader->scene))
        return refuse_key(reader->error, node, "entry",
                          "a window is a first layer with mua and mus of 0, above other layers");
    if (source->starts_in_voxel && reader->scene->geometry.type != GEOMETRY_VOXELS)
        return refuse_key(reader->error, node, "starts_in_voxel", "this geometry has no voxels");
    if (reader->is_stored || (reader->heads_sweep && node->has_swept_key)) leave_defaults_open(source, node);
    return check_shape(source, node, reader->error) && finish_x_axis(source, node, reader->error) &&
           finish_spread(source, node, reader->error) &&
           (source->type != SOURCE_GRATING || orders_finish(reader, node, source));
}

static bool read_type(const Reader *reader, const Key *key, const Node *node, void *owner) {
    static const char *const AMERICAN[] = {"fiber", NULL};
    if (node->kind != NODE_TEXT || word_index(AMERICAN, node->text) < 0)
        return WORD_VALUE.read(reader, key, node, owner);
    ((Source *)owner)->type = SOURCE_FIBRE;
    return true;
}

static void write_type(Writer *writer, const Key *key, const void *owner) {
    WORD_VALUE.write(writer, key, owner);
}

static bool check_pattern(const NumberTable *table, const Node *rows, TurbidError *error) {
    for (size_t i = 0; i < table->rows * table->columns; i++)
        if (table->values[i] != 0) return true;
    return refuse_node(error, rows, "the pattern is dark everywhere");
}

static bool read_pattern(const Reader *reader, const Key *key, const Node *node, void *owner) {
    return table_read(reader, key, node, owner, check_pattern);
}

static const ValueType TYPE_VALUE = {read_type, write_type}, PATTERN_VALUE = {read_pattern, table_write};

/* Places are drawn until one is bright enough, and single precision must tell that from darkness. */
static bool finish_fringes(const Reader *reader, const Node *node, void *fields) {
    const Fringes *fringes = fields;
    return 1 + fringes->depth * fringes_crest(fringes) >= 1e-4 ||
           refuse_node(reader->error, node, "the source lies within one dark fringe, and gives no light");
}

static bool has_no_fringes(const void *fringes) { return ((const Fringes *)fringes)->depth == 0; }

#define CYCLES .least = -1e4, .most = 1e4
#define DEGREES .least = -360, .most = 360

static const Key FRINGES_KEYS[] = {
    {KEY(Fringes, cycles_1, REAL_VALUE), CYCLES},
    {KEY(Fringes, cycles_2, REAL_VALUE), CYCLES},
    {KEY(Fringes, phase, REAL_VALUE), DEGREES},
    {KEY(Fringes, crossed_cycles, REAL_VALUE), CYCLES},
    {KEY(Fringes, crossed_phase, REAL_VALUE), DEGREES},
    {KEY(Fringes, depth, REAL_VALUE), .most = 1},
    {0},
};

static const Record FRINGES_RECORD = {
    FRINGES_KEYS,        sizeof(Fringes),          &(const Fringes){.depth = 1},
    .on_one_line = true, .finish = finish_fringes, .is_absent = has_no_fringes};

/* Defines a test for Key.is_written. */
#define WHEN(name, condition)                                                                                \
    static bool name(const void *fields) {                                                                   \
        const Source *source = fields;                                                                       \
        return condition;                                                                                    \
    }
WHEN(is_named, source->name[0])
WHEN(is_sector, source->azimuth_from != 0 || source->azimuth_to != 360)
WHEN(has_range, source->rayleigh_range != 0)
WHEN(has_width, source->width != 0)
WHEN(has_edge_1, source->width == 0)
WHEN(has_height, source->height != 0)
WHEN(has_edge_2, source->height == 0)
WHEN(has_pattern, source->pattern.rows)
WHEN(has_x_axis, !is_zero_vector(source->x_axis))
WHEN(has_spread, !source->omits_spread)
WHEN(opens, (ONLY(source->spread) & OPENS) && !source->omits_half_angle)
WHEN(diverges, (ONLY(source->spread) & DIVERGES) || source->divergence != 0)
WHEN(diverges_along, (ONLY(source->spread) & SLOPES) && !source->omits_divergence_along)
WHEN(has_radius, source->type != SOURCE_GRATING || source->radius != 0)
WHEN(has_waist, source->waist != 0)
WHEN(has_index, source->n != 0)
WHEN(has_focus, source->focus != 0)
WHEN(spreads_along_line, source->spreads_along_line)
WHEN(starts_in_voxel, source->starts_in_voxel)
WHEN(has_vacuum_flight, source->vacuum_flight)

#define ARRAY_COUNT .types = ONLY(SOURCE_ARRAY), .required = true, .least_count = 1, .most_count = 1000

static const Key SOURCE_KEYS[] = {
    {KEY(Source, type, TYPE_VALUE), .required = true, .words = SOURCE_NAMES},
    {KEY(Source, position, POINT_VALUE), COORDINATE},
    {KEY(Source, direction, POINT_VALUE), .types = ~ONLY(SOURCE_ISOTROPIC), COORDINATE},
    {KEY(Source, x_axis, POINT_VALUE), .types = ONLY(SOURCE_DISK) | EDGED | GRATING, COORDINATE,
     .is_written = has_x_axis},
    {KEY(Source, radius, REAL_VALUE), .types = ROUND | GRATING, .required = true, .optional_in = GRATING,
     .most = MAX_LENGTH, .is_written = has_radius},
    {KEY(Source, inner_radius, REAL_VALUE), .types = ROUND, .most = MAX_LENGTH},
    {KEY(Source, azimuth_from, REAL_VALUE), .types = ONLY(SOURCE_DISK), DEGREES, .is_written = is_sector},
    {KEY(Source, azimuth_to, REAL_VALUE), .types = ONLY(SOURCE_DISK), DEGREES, .is_written = is_sector},
    {KEY(Source, na, REAL_VALUE), .types = ONLY(SOURCE_FIBRE), .required = true, .most = MAX_INDEX},
    {KEY(Source, waist, REAL_VALUE), .types = ONLY(SOURCE_GAUSSIAN) | GRATING, .required = true,
     .optional_in = GRATING, SIZE, .is_written = has_waist},
    {KEY(Source, rayleigh_range, REAL_VALUE), .types = ONLY(SOURCE_GAUSSIAN), SIZE, .is_written = has_range},
    {KEY(Source, end, POINT_VALUE), .types = ONLY(SOURCE_LINE), .required = true, COORDINATE},
    {KEY(Source, width, REAL_VALUE), .types = EDGED, .required = true, .rival = "edge_1", SIZE,
     .is_written = has_width},
    {KEY(Source, height, REAL_VALUE), .types = EDGED, .required = true, .rival = "edge_2", SIZE,
     .is_written = has_height},
    {KEY(Source, edge_1, POINT_VALUE), .types = EDGED, .rival = "width", COORDINATE,
     .is_written = has_edge_1},
    {KEY(Source, edge_2, POINT_VALUE), .types = EDGED, .rival = "height", COORDINATE,
     .is_written = has_edge_2},
    {KEY(Source, edge_3, POINT_VALUE), .types = ONLY(SOURCE_BOX), .required = true, COORDINATE},
    {KEY(Source, columns, COUNT_VALUE), ARRAY_COUNT},
    {KEY(Source, rows, COUNT_VALUE), ARRAY_COUNT},
    {KEY(Source, pattern, PATTERN_VALUE), .types = ONLY(SOURCE_RECTANGLE) | ONLY(SOURCE_BOX), .least = -1e30,
     .most = 1e30, .is_written = has_pattern},
    {KEY(Source, slices, COUNT_VALUE), .types = ONLY(SOURCE_BOX), .least_count = 1,
     .most_count = MAX_TABLE_NUMBERS, .is_written = has_pattern},
    {KEY(Source, fringes, RECORD_VALUE), .types = ONLY(SOURCE_RECTANGLE), .record = &FRINGES_RECORD},
    {"file", &RESULT_KEY_VALUE, .types = GRATING, .required = true, .rival = "orders", .never_written = true},
    {"at", &RESULT_KEY_VALUE, .types = GRATING, .rival = "orders", .never_written = true},
    {KEY(Source, orders, ORDERS_VALUE), .types = GRATING, .rival = "file", DEGREES},
    {KEY(Source, n, REAL_VALUE), .types = GRATING, .rival = "file", REFRACTIVE_INDEX,
     .is_written = has_index},
    {KEY(Source, spread, WORD_VALUE), .types = SPREADS, .words = SPREAD_NAMES, .is_written = has_spread},
    {KEY(Source, half_angle, REAL_VALUE), .types = SPREADS, .most = 180, .is_written = opens},
    {KEY(Source, divergence, REAL_VALUE), .types = SPREADS, .most = 1e4, .is_written = diverges},
    {KEY(Source, divergence_along, REAL_VALUE), .types = ONLY(SOURCE_LINE), .most = 1e4,
     .is_written = diverges_along},
    {KEY(Source, spreads_along_line, SWITCH_VALUE), .types = ONLY(SOURCE_LINE),
     .is_written = spreads_along_line},
    {KEY(Source, focus, REAL_VALUE), .types = EXTENDED, COORDINATE, .is_written = has_focus},
    {KEY(Source, entry, WORD_VALUE), .words = ENTRY_NAMES},
    {KEY(Source, starts_in_voxel, SWITCH_VALUE), .is_written = starts_in_voxel},
    {KEY(Source, vacuum_flight, SWITCH_VALUE), .is_written = has_vacuum_flight},
    {KEY(Source, weight, REAL_VALUE), .above_least = true, .most = 1e30, .is_written = is_named},
    {0},
};

static const Source DEFAULT_SOURCE = {.direction = {0, 0, 1},
                                      .weight = 1,
                                      .azimuth_to = 360,
                                      .columns = 1,
                                      .rows = 1,
                                      .slices = 1,
                                      .half_angle = 180};

const Record SOURCE_RECORD = {SOURCE_KEYS,   sizeof(Source),      &DEFAULT_SOURCE,
                              .typed = true, .on_one_line = true, .finish = finish_source};
