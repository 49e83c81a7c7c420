#include "scene/source_cells.h"

#include "scene/source.h"
#include "scene/vector.h"

#include <math.h>

size_t source_cell_count(const Source *source) {
    if (source->profile.rows) return 2 * (source->profile.rows - 1);
    return source->values.rows ? source->size[0] * source->size[1] * source->size[2] : 0;
}

/* The row at which a ramp is bright, or else dark. */
static const double *ramp_end(const NumberTable *profile, size_t cell, bool is_bright) {
    return profile->values + 2 * (cell / 2 + (cell % 2 == is_bright));
}

void profile_ramp(const NumberTable *profile, size_t cell, double ramp[2]) {
    const double length = profile->values[2 * profile->rows - 2], dark = *ramp_end(profile, cell, false);
    ramp[0] = dark / length - 0.5;
    ramp[1] = (*ramp_end(profile, cell, true) - dark) / length;
}

static double corner(const Source *source, size_t cell, size_t number, size_t axis) {
    return source->values.values[(1 + 3 * number + axis) * source->values.columns + cell];
}

/* `place` counts cells from the innermost radius. */
static double radius_at(const Source *source, double place) {
    return (source->hollow + (1 - source->hollow) * place / (double)source->size[2]) / 2;
}

static double box_volume(const double a[3], const double b[3], const double c[3]) {
    double base[3];
    cross_product(a, b, base);
    return fabs(dot_product(base, c));
}

/* As a share of the box that the edges span. */
static double cell_volume(const Source *source, size_t cell) {
    if (source->cells == CELLS_BOXES) return 1 / (double)source_cell_count(source);
    if (source->cells == CELLS_TETRAHEDRA) {
        double sides[3][3];
        for (size_t i = 0; i < 9; i++)
            sides[i / 3][i % 3] = corner(source, cell, 1 + i / 3, i % 3) - corner(source, cell, 0, i % 3);
        return box_volume(sides[0], sides[1], sides[2]) / 6;
    }
    const double ring = (double)(cell % source->size[2]);
    const double a = radius_at(source, ring), b = radius_at(source, ring + 1);
    return M_PI * (b - a) *
           (source->cells == CELLS_RINGS ? (a + b) / (double)source->size[1]
                                         : (a * a + a * b + b * b) * 4 / 3);
}

double source_cell_light(const Source *source, size_t cell) {
    if (!source->profile.rows) return source->values.values[cell] * cell_volume(source, cell);
    double ramp[2];
    profile_ramp(&source->profile, cell, ramp);
    return ramp_end(&source->profile, cell, true)[1] * fabs(ramp[1]) / 2;
}

/* Kahan's sum: in an alias table, the rounding of all cells would fall on one. */
double source_total_light(const Source *source) {
    double total = 0, excess = 0;
    for (size_t i = 0, count = source_cell_count(source); i < count; i++) {
        const double light = source_cell_light(source, i) - excess, sum = total + light;
        excess = (sum - total) - light;
        total = sum;
    }
    return total;
}

double source_integral(const Source *source) {
    return source_total_light(source) * box_volume(source->edge_1, source->edge_2, source->edge_3);
}

void source_cell_middle(const Source *source, size_t cell, double turn, double height, double place[3]) {
    place[0] = place[1] = place[2] = 0;
    if (source->profile.rows) {
        double ramp[2];
        profile_ramp(&source->profile, cell, ramp);
        place[0] = ramp[0] + ramp[1] * sqrt(height);
        return;
    }
    if (source->cells == CELLS_TETRAHEDRA) {
        for (size_t i = 0; i < CORNER_NUMBERS; i++) place[i % 3] += corner(source, cell, i / 3, i % 3) / 4;
        return;
    }
    const double radius = radius_at(source, (double)(cell % source->size[2]) + 0.5);
    for (size_t i = 3; i-- > 0; cell /= source->size[i])
        place[i] = ((double)(cell % source->size[i]) + 0.5) / (double)source->size[i] - 0.5;
    if (source->cells == CELLS_BOXES) return;
    const double cosine = source->cells == CELLS_SHELLS ? 2 * height - 1 : 0;
    place[2] = source->cells == CELLS_SHELLS ? radius * cosine : place[1];
    for (size_t i = 0; i < 2; i++)
        place[i] = radius * sqrt(1 - cosine * cosine) * signed_sine(360 * turn + 90 * (double)i);
}
