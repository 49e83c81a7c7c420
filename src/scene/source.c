#include "scene/source.h"

#include "scene/angle.h"
#include "scene/geometry_kind.h"
#include "scene/source_kind.h"
#include "scene/table_set.h"
#include "scene/vector.h"

#include <math.h>
#include <string.h>

void unit_vector(const double given[3], double unit[3]) {
    const double largest = fmax(fabs(given[0]), fmax(fabs(given[1]), fabs(given[2])));
    const double x = given[0] / largest, y = given[1] / largest, z = given[2] / largest;
    for (size_t i = 0; i < 3; i++) unit[i] = given[i] / largest / sqrt(x * x + y * y + z * z);
}

void source_line(const Source *source, double line[3]) {
    for (size_t i = 0; i < 3; i++) line[i] = source->kind->has_end ? source->end[i] - source->position[i] : 0;
}

void source_center(const Source *source, double center[3]) {
    source_line(source, center);
    for (size_t i = 0; i < 3; i++) center[i] = source->position[i] + center[i] / 2;
}

bool source_frame(const Source *source, double frame[3][3]) {
    double line[3], across[3];
    unit_vector(source->direction, frame[2]);
    source_line(source, line);
    if (!source->kind->has_end) memcpy(line, source->x_axis, sizeof line);
    if (!is_zero_vector(line)) unit_vector(line, line);
    cross_product(frame[2], line, across);
    const bool follows_line = fabs(across[0]) + fabs(across[1]) + fabs(across[2]) > 1e-9;
    if (!follows_line) cross_product((const double[]){0, 0, 1}, frame[2], across);
    if (is_zero_vector(across)) {
        memcpy(frame[0], (const double[]){1, 0, 0}, sizeof frame[0]);
        memcpy(frame[1], (const double[]){0, 1, 0}, sizeof frame[1]);
        return false;
    }
    unit_vector(across, frame[1]);
    cross_product(frame[1], frame[2], frame[0]);
    return follows_line;
}

bool has_azimuths(const Source *source) {
    return source->width != 0 || source->height != 0 || source->azimuth_to - source->azimuth_from < 360 ||
           source->orders.rows;
}

double signed_sine(double degrees) {
    const double angle = remainder(degrees, 360), size = fabs(angle);
    return copysign(sine_of_degrees(fmin(size, 180 - size)), angle);
}

/* The least and the greatest of cos(360 (cycles_1 a + cycles_2 b) + phase), for a and b from 0 to 1. */
static void cosine_range(double cycles_1, double cycles_2, double phase, double range[2]) {
    const double middle = fabs(remainder(phase + 180 * (cycles_1 + cycles_2), 360)),
                 half = 180 * (fabs(cycles_1) + fabs(cycles_2));
    range[0] = signed_sine(90 - fmin(middle + half, 180));
    range[1] = signed_sine(90 - fmax(middle - half, 0));
}

double fringes_crest(const Fringes *fringes) {
    if (fringes->depth <= 0.99 ||
        fmax(fabs(fringes->cycles_1), fmax(fabs(fringes->cycles_2), fabs(fringes->crossed_cycles))) >= 0.1)
        return 1;
    double wave[2], crossed[2], crest = -1;
    cosine_range(fringes->cycles_1, fringes->cycles_2, fringes->phase, wave);
    cosine_range(0, fringes->crossed_cycles, fringes->crossed_phase, crossed);
    for (size_t i = 0; i < 4; i++) crest = fmax(crest, wave[i / 2] * crossed[i % 2]);
    return crest;
}

double source_peak(const Source *source) {
    const NumberTable *pattern = &source->pattern;
    double peak = pattern->rows ? 0 : 1 + source->fringes.depth * fringes_crest(&source->fringes);
    for (size_t i = 0; i < pattern->rows * pattern->columns; i++) peak = fmax(peak, fabs(pattern->values[i]));
    return peak;
}

double source_net_share(const Source *source) {
    const NumberTable *pattern = &source->pattern;
    double net = 0, gross = 0;
    for (size_t i = 0; i < pattern->rows * pattern->columns; i++) {
        net += pattern->values[i];
        gross += fabs(pattern->values[i]);
    }
    return pattern->rows ? net / gross : 1;
}

bool has_negative_light(const Source *source) {
    return source->pattern.shared && source->pattern.shared->has_negative;
}

bool has_negative_source(const Scene *scene) {
    for (size_t i = 0; i < scene->source_count; i++)
        if (has_negative_light(&scene->sources[i])) return true;
    return false;
}

/* The step is beyond rounding. Meshes and the surfaces within voxels are kept in single precision. */
static Material material_beside(const Scene *scene, const Source *source, double side) {
    const Geometry *geometry = &scene->geometry;
    double point[3], ahead[3];
    source_center(source, point);
    double step = 1e-10 * (1 + fabs(point[0]) + fabs(point[1]) + fabs(point[2]));
    if (geometry_has_mesh(geometry) || geometry->cut_voxels) step += 0x1p-20 * geometry_sizes(geometry).width;
    unit_vector(source->direction, ahead);
    for (size_t i = 0; i < 3; i++) point[i] += side * step * ahead[i];
    return material_at(scene, point);
}

double index_beside(const Scene *scene, const Source *source, double side) {
    return material_beside(scene, source, side).n;
}

double index_around(const Scene *scene, const Source *source) {
    for (int32_t side = -1; side <= 1; side += 2) {
        const Material beside = material_beside(scene, source, side);
        if (!beside.medium) return beside.n;
    }
    double center[3];
    source_center(source, center);
    return material_at(scene, center).n;
}

double orders_power(const NumberTable *orders) {
    double power = 0;
    for (size_t i = 0; i < orders->rows; i++) power += orders->values[i * orders->columns + ORDER_POWER];
    return power;
}
