#include "scene/beam.h"

#include "scene/angle.h"
#include "scene/source.h"
#include "scene/source_kind.h"

static double widest_angle(const NumberTable *angles) {
    double widest = 0;
    for (size_t i = 0; i < angles->rows * angles->columns; i++) widest = fmax(widest, angles->values[i]);
    return widest;
}

static double opening_of(const Source *source) {
    switch (source->spread) {
    case SPREAD_CONE: return versine_of_degrees(source->half_angle);
    case SPREAD_LAMBERTIAN: return sine_of_degrees(source->half_angle);
    case SPREAD_ZGAUSSIAN: return source->divergence / 360;
    case SPREAD_TABLE: return widest_angle(&source->angles) / 360;
    default: return source->half_angle / 360;
    }
}

Beam beam_of(const Source *source, double n) {
    const float slope = (float)(source->divergence * (M_PI / 180));
    Beam beam = {.spread = source->spread,
                 .opening = (float)opening_of(source),
                 .slopes = {slope, slope},
                 .focus = (float)source->focus};
    double frame[3][3];
    source_frame(source, frame);
    for (size_t i = 0; i < 9; i++) beam.frame[i / 3][i % 3] = (float)frame[i / 3][i % 3];
    if (source->kind->shape_beam) source->kind->shape_beam(source, n, &beam);
    return beam;
}
