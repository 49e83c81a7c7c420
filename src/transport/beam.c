#include "transport/beam.h"

#include "scene/angle.h"
#include "scene/source.h"

static void set_edges(Beam *beam, const Source *source) {
    double line[3];
    source_line(source, line);
    beam->shape = SHAPE_EDGES;
    for (size_t i = 0; i < 3; i++) {
        beam->edges[0][i] = (float)(line[i] + source->edge_1[i] + source->width * beam->frame[0][i]);
        beam->edges[1][i] = (float)(source->edge_2[i] + source->height * beam->frame[1][i]);
        beam->edges[2][i] = (float)source->edge_3[i];
    }
    const NumberTable *pattern = &source->pattern;
    beam->is_array = source->type == SOURCE_ARRAY;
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

static void set_round(Beam *beam, const Source *source) {
    const bool is_gaussian = source->type == SOURCE_GAUSSIAN;
    const double least_square = source->inner_radius * source->inner_radius;
    beam->shape = is_gaussian ? SHAPE_GAUSSIAN : SHAPE_RING;
    beam->least_square = (float)least_square;
    beam->square_range = (float)(is_gaussian ? source->waist * source->waist / 2
                                             : source->radius * source->radius - least_square);
    beam->first_azimuth = (float)(source->azimuth_from / 360);
    beam->azimuth_range = (float)((source->azimuth_to - source->azimuth_from) / 360);
    beam->twist = source->rayleigh_range > 0 ? (float)(1 / source->rayleigh_range) : 0;
}

static double opening_of(const Source *source, double n) {
    switch (source->spread) {
    case SPREAD_CONE: return versine_of_degrees(source->half_angle);
    case SPREAD_LAMBERTIAN:
        return source->type == SOURCE_FIBRE ? fmin(source->na / n, 1) : sine_of_degrees(source->half_angle);
    case SPREAD_ZGAUSSIAN: return source->divergence / 360;
    default: return source->half_angle / 360;
    }
}

Beam beam_of(const Source *source, double n) {
    const double along = source->type == SOURCE_LINE ? source->divergence_along : source->divergence;
    Beam beam = {.spread = source->spread,
                 .opening = (float)opening_of(source, n),
                 .slopes = {(float)(along * (M_PI / 180)), (float)(source->divergence * (M_PI / 180))},
                 .focus = (float)source->focus};
    double frame[3][3];
    source_frame(source, frame);
    if (source->spread == SPREAD_FAN) {
        /* The fan lies across the line, whatever the direction's part along that. */
        Source upright = *source;
        double line[3], overlap = 0;
        source_line(source, line);
        unit_vector(line, line);
        for (size_t i = 0; i < 3; i++) overlap += line[i] * frame[2][i];
        const bool has_part_across = source_frame(source, frame);
        for (size_t i = 0; i < 3; i++)
            upright.direction[i] = has_part_across ? frame[2][i] - overlap * line[i] : frame[0][i];
        source_frame(&upright, frame);
    }
    if (source->spreads_along_line) {
        double line[3];
        source_line(source, line);
        unit_vector(line, frame[0]);
    }
    for (size_t i = 0; i < 9; i++) beam.frame[i / 3][i % 3] = (float)frame[i / 3][i % 3];
    if (source->type >= SOURCE_LINE)
        set_edges(&beam, source);
    else if (source->type >= SOURCE_DISK)
        set_round(&beam, source);
    return beam;
}
