/* Sources that are round across their direction: a disk, a fibre and a Gaussian beam. */
#include "scene/sources/parts.h"

#include <math.h>

void shape_ring(const Source *source, double n, Beam *beam) {
    (void)n;
    const double least_square = source->inner_radius * source->inner_radius;
    beam->shape = SHAPE_RING;
    beam->least_square = (float)least_square;
    beam->square_range = (float)(source->radius * source->radius - least_square);
    beam->first_azimuth = (float)(source->azimuth_from / 360);
    beam->azimuth_range = (float)((source->azimuth_to - source->azimuth_from) / 360);
}

/* The irradiance goes as exp(-2 r^2 / waist^2), so the mean of r^2 is waist^2 / 2. */
void shape_gaussian(const Source *source, double n, Beam *beam) {
    (void)n;
    beam->shape = SHAPE_GAUSSIAN;
    beam->square_range = (float)(source->waist * source->waist / 2);
    beam->azimuth_range = 1;
    beam->twist = source->rayleigh_range > 0 ? (float)(1 / source->rayleigh_range) : 0;
}

static bool check_radii(const Reader *reader, const Node *node, Source *source) {
    return source->inner_radius <= source->radius ||
           refuse_key(reader->error, node, "inner_radius", "must not exceed the radius");
}

static bool finish_disk(const Reader *reader, const Node *node, Source *source) {
    TRY(check_radii(reader, node, source));
    if (source->azimuth_to < source->azimuth_from || source->azimuth_to - source->azimuth_from > 360)
        return refuse_key(reader->error, node, "azimuth_to",
                          "azimuth_to must be 0 to 360 degrees past azimuth_from");
    return finish_spread(reader, node, source);
}

WHEN(is_sector, source->azimuth_from != 0 || source->azimuth_to != 360)

static const Key DISK_KEYS[] = {
    RAY_KEYS,
    X_AXIS_KEY,
    {KEY(Source, radius, REAL_VALUE), .required = true, .most = MAX_LENGTH},
    {KEY(Source, inner_radius, REAL_VALUE), .most = MAX_LENGTH},
    {KEY(Source, azimuth_from, REAL_VALUE), DEGREES, .is_written = is_sector},
    {KEY(Source, azimuth_to, REAL_VALUE), DEGREES, .is_written = is_sector},
    SPREAD_KEYS,
    FOCUS_KEY,
    {0},
};

const SourceKind DISK_SOURCE = {
    .name = "disk", .keys = DISK_KEYS, .finish = finish_disk, .shape_beam = shape_ring};

typedef struct {
    double na; /* the numerical aperture: n times the sine of the half angle */
} Fibre;

static void shape_fibre(const Source *source, double n, Beam *beam) {
    shape_ring(source, n, beam);
    beam->opening = (float)fmin(OWN_DATA(const Fibre, source)->na / n, 1);
}

static const Key FIBRE_KEYS[] = {
    RAY_KEYS,
    X_AXIS_KEY,
    {KEY(Source, radius, REAL_VALUE), .required = true, .most = MAX_LENGTH},
    {KEY(Source, inner_radius, REAL_VALUE), .most = MAX_LENGTH},
    {OWN_KEY(Source, Fibre, na, REAL_VALUE), .required = true, .most = MAX_INDEX},
    {0},
};

const SourceKind FIBRE_SOURCE = {.name = "fibre",
                                 .other_spelling = "fiber",
                                 .keys = FIBRE_KEYS,
                                 .spread = SPREAD_LAMBERTIAN,
                                 .finish = check_radii,
                                 .shape_beam = shape_fibre};

WHEN(has_range, source->rayleigh_range != 0)

static const Key GAUSSIAN_KEYS[] = {
    RAY_KEYS,
    X_AXIS_KEY,
    {KEY(Source, waist, REAL_VALUE), .required = true, SIZE},
    {KEY(Source, rayleigh_range, REAL_VALUE), SIZE, .is_written = has_range},
    SPREAD_KEYS,
    FOCUS_KEY,
    {0},
};

const SourceKind GAUSSIAN_SOURCE = {
    .name = "gaussian", .keys = GAUSSIAN_KEYS, .finish = finish_spread, .shape_beam = shape_gaussian};
