/* A source along the line from `position` to `end`. */
#include "scene/sources/parts.h"
#include "scene/vector.h"

#include <math.h>

static bool finish_line(const Reader *reader, const Node *node, Source *source) {
    double line[3], frame[3][3];
    source_line(source, line);
    if (is_zero_vector(line)) return refuse_key(reader->error, node, "end", "must differ from the position");
    TRY(finish_spread(reader, node, source));
    return source->spread != SPREAD_FAN || source->half_angle == 180 || source_frame(source, frame) ||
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
    if (source->spread == SPREAD_FAN) {
        fan_frame(source, along, frame);
        for (size_t i = 0; i < 9; i++) beam->frame[i / 3][i % 3] = (float)frame[i / 3][i % 3];
    }
    for (size_t i = 0; source->spreads_along_line && i < 3; i++) beam->frame[0][i] = (float)along[i];
    beam->slopes[0] = (float)(source->divergence_along * (M_PI / 180));
    shape_edges(source, n, beam);
}

WHEN(diverges_along, (ONLY(source->spread) & SLOPES) && !source->omits_divergence_along)
WHEN(spreads_along_line, source->spreads_along_line)

static const Key LINE_KEYS[] = {
    RAY_KEYS,
    {KEY(Source, end, POINT_VALUE), .required = true, COORDINATE},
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
