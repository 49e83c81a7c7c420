/* Sources that straight edges span: a rectangle, an array of points and a box. */
#include "scene/sources/parts.h"
#include "scene/table_keys.h"

void shape_edges(const Source *source, double n, Beam *beam) {
    (void)n;
    double line[3];
    source_line(source, line);
    beam->shape = SHAPE_EDGES;
    for (size_t i = 0; i < 3; i++) {
        beam->edges[0][i] = (float)(line[i] + source->edge_1[i] + source->width * beam->frame[0][i]);
        beam->edges[1][i] = (float)(source->edge_2[i] + source->height * beam->frame[1][i]);
        beam->edges[2][i] = (float)source->edge_3[i];
    }
    const NumberTable *pattern = &source->pattern;
    beam->has_pattern = pattern->rows;
    beam->cells[0] = (uint32_t)(pattern->rows ? pattern->columns : source->columns);
    beam->cells[1] = (uint32_t)(pattern->rows ? pattern->rows / source->slices : source->rows);
    beam->cells[2] = (uint32_t)source->slices;
    const Fringes *fringes = &source->fringes;
    const double waves[2][3] = {{fringes->cycles_1, fringes->cycles_2, fringes->phase / 360},
                                {0, fringes->crossed_cycles, fringes->crossed_phase / 360}};
    for (size_t i = 0; i < 6; i++) beam->fringes[i / 3][i % 3] = (float)waves[i / 3][i % 3];
    beam->depth = (float)fringes->depth;
    beam->peak = 1 + (float)(fringes->depth * fringes_crest(fringes));
}

static void shape_array(const Source *source, double n, Beam *beam) {
    shape_edges(source, n, beam);
    beam->is_array = true;
}

static bool finish_edged(const Reader *reader, const Node *node, Source *source) {
    if (source->pattern.rows && source->fringes.depth != 0)
        return refuse_key(reader->error, node, "fringes", "give either 'pattern' or 'fringes', not both");
    if (source->pattern.rows % source->slices != 0)
        return refuse_key(reader->error, node, "slices", "must divide the pattern's count of rows");
    return finish_spread(reader, node, source);
}

static bool check_pattern(const NumberTable *table, const Node *rows, TurbidError *error) {
    if (table->rows * table->columns > MAX_TABLE_NUMBERS)
        return refuse_node(error, rows, "a pattern may have at most %d numbers", MAX_TABLE_NUMBERS);
    for (size_t i = 0; i < table->rows * table->columns; i++)
        if (table->values[i] != 0) return true;
    return refuse_node(error, rows, "the pattern is dark everywhere");
}

static bool read_pattern(const Reader *reader, const Key *key, const Node *node, void *owner) {
    return table_read(reader, key, node, owner, check_pattern);
}

static const ValueType PATTERN_VALUE = {read_pattern, table_write};

/* Positions are drawn by rejection sampling in single precision, so some of the source must be bright. */
static bool finish_fringes(const Reader *reader, const Node *node, void *fields) {
    const Fringes *fringes = fields;
    return 1 + fringes->depth * fringes_crest(fringes) >= 1e-4 ||
           refuse_node(reader->error, node, "the source lies within one dark fringe, and gives no light");
}

static bool has_no_fringes(const void *fringes) { return ((const Fringes *)fringes)->depth == 0; }

#define CYCLES .least = -1e4, .most = 1e4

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

WHEN(has_width, source->width != 0)
WHEN(has_edge_1, source->width == 0)
WHEN(has_height, source->height != 0)
WHEN(has_edge_2, source->height == 0)
WHEN(has_pattern, source->pattern.rows)

// clang-format off
#define EDGED_KEYS \
    RAY_KEYS, X_AXIS_KEY, \
    {KEY(Source, width, REAL_VALUE), .required = true, .rival = "edge_1", SIZE, .is_written = has_width}, \
    {KEY(Source, height, REAL_VALUE), .required = true, .rival = "edge_2", SIZE, .is_written = has_height}, \
    {KEY(Source, edge_1, POINT_VALUE), .rival = "width", COORDINATE, .is_written = has_edge_1}, \
    {KEY(Source, edge_2, POINT_VALUE), .rival = "height", COORDINATE, .is_written = has_edge_2}
#define PATTERN_KEY {KEY(Source, pattern, PATTERN_VALUE), .least = -1e30, .most = 1e30, .is_written = has_pattern}
// clang-format on

static const Key RECTANGLE_KEYS[] = {
    EDGED_KEYS,  PATTERN_KEY, {KEY(Source, fringes, RECORD_VALUE), .record = &FRINGES_RECORD},
    SPREAD_KEYS, FOCUS_KEY,   {0},
};

const SourceKind RECTANGLE_SOURCE = {
    .name = "rectangle", .keys = RECTANGLE_KEYS, .finish = finish_edged, .shape_beam = shape_edges};

static const Key ARRAY_KEYS[] = {
    EDGED_KEYS,
    {KEY(Source, columns, COUNT_VALUE), .required = true, .least_count = 1, .most_count = 1000},
    {KEY(Source, rows, COUNT_VALUE), .required = true, .least_count = 1, .most_count = 1000},
    SPREAD_KEYS,
    FOCUS_KEY,
    {0},
};

const SourceKind ARRAY_SOURCE = {
    .name = "array", .keys = ARRAY_KEYS, .finish = finish_edged, .shape_beam = shape_array};

static const Key BOX_KEYS[] = {
    EDGED_KEYS,
    {KEY(Source, edge_3, POINT_VALUE), .required = true, COORDINATE},
    PATTERN_KEY,
    {KEY(Source, slices, COUNT_VALUE), .least_count = 1, .most_count = MAX_TABLE_NUMBERS,
     .is_written = has_pattern},
    SPREAD_KEYS,
    FOCUS_KEY,
    {0},
};

const SourceKind BOX_SOURCE = {
    .name = "box", .keys = BOX_KEYS, .has_depth = true, .finish = finish_edged, .shape_beam = shape_edges};
