/* A source along the line from `position` to `end`. */
#include "scene/sources/parts.h"
#include "scene/table_keys.h"
#include "scene/vector.h"

#include <math.h>

/* Relative: how closely a profile must end with its line. */
static const double LENGTH_TOLERANCE = 1e-3;

static bool check_profile(const NumberTable *table, const Node *rows, TurbidError *error) {
    return table_check_curve(table, rows, "distance", error);
}

static bool read_profile(const Reader *reader, const Key *key, const Node *node, void *owner) {
    return table_read(reader, key, node, owner, check_profile);
}

static const ValueType PROFILE_VALUE = {read_profile, table_write};

static bool check_profile_span(const NumberTable *profile, double length, const Node *node,
                               TurbidError *error) {
    if (!profile->rows) return true;
    const double first = profile->values[0], last = profile->values[2 * profile->rows - 2];
    return (first == 0 && (last == 1 || fabs(last - length) <= LENGTH_TOLERANCE * length)) ||
           refuse_node(
               error, node_find(node, "profile"),
               "the first column must run from 0 to the line's length, %g, or from 0 to 1, not from %g to %g",
               length, first, last);
}

/* Light leaves a cylinder's surface about the outward normal. */
static bool finish_tube(const Node *node, Source *source, TurbidError *error) {
    if (!node_find(node, "spread")) source->spread = SPREAD_LAMBERTIAN;
    if (node_find(node, "direction") || source->focus != 0)
        return refuse_key(error, node, source->focus != 0 ? "focus" : "direction",
                          "a line with a radius shines outwards all round, and has no such key");
    return source->half_angle <= 90 || source->half_angle == 180 ||
           refuse_key(error, node, "half_angle", "light leaves a surface within 90 degrees of its normal");
}

static bool finish_line(const Reader *reader, const Node *node, Source *source) {
    double line[3], frame[3][3];
    source_line(source, line);
    if (is_zero_vector(line)) return refuse_key(reader->error, node, "end", "must differ from the position");
    TRY(check_profile_span(&source->profile, sqrt(dot_product(line, line)), node, reader->error));
    if (source->radius > 0) TRY(finish_tube(node, source, reader->error));
    TRY(finish_spread(reader, node, source));
    return source->radius > 0 || source->spread != SPREAD_FAN || source->half_angle == 180 ||
           source_frame(source, frame) ||
           refuse_key(reader->error, node, "direction", "a fan needs a direction across its line");
}

/* A fan lies across the line, whatever the direction's part along that. `along` is the line's unit vector. */
static void fan_frame(const Source *source, const double along[3], double frame[3][3]) {
    const bool has_part_across = source_frame(source, frame);
    const double overlap = dot_product(along, frame[2]);
    Source upright = *source;
    for (size_t i = 0; i < 3; i++)
        upright.direction[i] = has_part_across ? frame[2][i] - overlap * along[i] : frame[0][i];
    source_frame(&upright, frame);
}

static void shape_line(const Source *source, double n, Beam *beam) {
    double along[3], frame[3][3];
    source_line(source, along);
    unit_vector(along, along);
    if (source->spread == SPREAD_FAN || source->radius > 0) {
        Source aimed = *source;
        /* A stored cylinder has no direction, so its frame must not depend on a default that was turned. */
        for (size_t i = 0; source->radius > 0 && i < 3; i++)
            aimed.direction[i] = i == (fabs(along[2]) < 0.5 ? 2 : 0);
        fan_frame(&aimed, along, frame);
        for (size_t i = 0; i < 9; i++) beam->frame[i / 3][i % 3] = (float)frame[i / 3][i % 3];
    }
    for (size_t i = 0; source->spreads_along_line && i < 3; i++) beam->frame[0][i] = (float)along[i];
    beam->slopes[0] = (float)(source->divergence_along * (M_PI / 180));
    shape_edges(source, n, beam);
    beam->tube_radius = (float)source->radius;
    beam->has_cells = source->profile.rows;
    beam->cell_shape = CELLS_RAMPS;
}

WHEN(diverges_along, (ONLY(source->spread) & SLOPES) && !source->omits_divergence_along)
WHEN(is_thin, source->radius == 0)
WHEN(has_radius, source->radius != 0)
WHEN(has_profile, source->profile.rows)
WHEN(spreads_along_line, source->spreads_along_line)

static const Key LINE_KEYS[] = {
    POSITION_KEY,
    {KEY(Source, direction, POINT_VALUE), COORDINATE, .is_written = is_thin},
    {KEY(Source, end, POINT_VALUE), .required = true, COORDINATE},
    {KEY(Source, radius, REAL_VALUE), .most = MAX_LENGTH, .is_written = has_radius},
    {KEY(Source, profile, PROFILE_VALUE), .least = -1e30, .most = 1e30, .is_written = has_profile},
    SPREAD_KEYS,
    {KEY(Source, divergence_along, REAL_VALUE), .most = 1e4, .is_written = diverges_along},
    {KEY(Source, spreads_along_line, SWITCH_VALUE), .is_written = spreads_along_line},
    FOCUS_KEY,
    {0},
};

const SourceKind LINE_SOURCE = {.name = "line",
                                .keys = LINE_KEYS,
                                .spread = SPREAD_ISOTROPIC,
                                .has_end = true,
                                .has_depth = true,
                                .finish = finish_line,
                                .shape_beam = shape_line};
