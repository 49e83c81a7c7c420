#include "scene/mie.h"

#include "base/error.h"
#include "scene/angle.h"
#include "scene/mie_series.h"
#include "scene/phase.h"
#include "scene/power.h"

#include <stdlib.h>
#include <string.h>

/* A log-normal distribution is cut off this many standard deviations from the sizes that scatter most. */
static const double TAIL = 4.5;
/* An interval of the table is halved if it misplaces the first share of all scattered light; or the second,
 * while it is also wrong by RELATIVE_ERROR at its middle. */
static const double MISPLACED = 3e-7, NEGLIGIBLE = 1e-9, RELATIVE_ERROR = 0.005;
enum { MOST_HALVINGS = 10 };

typedef struct {
    MieSeries series;
    double share; /* by number */
} Sphere;

typedef struct {
    double degrees, cosine, elements[MIE_ELEMENTS]; /* S11 integrates to 1 over the cosine */
} Row;

typedef struct {
    Sphere *spheres;
    size_t sphere_count, most_terms;
    double shares, volume;
    MieSections sections; /* summed with the shares */
    AngularTerm *angular;
    Row *rows;
    size_t row_count;
} Suspension;

double mie_wavenumber(const Medium *medium, double wavelength) {
    return 2000 * M_PI * medium->n / wavelength;
}

/* The span of ln(radius / median). Scattering goes as radius^6 up to a size parameter of a few, and as
 * radius^2 beyond, which shifts the sizes that matter by that power times the variance. */
static void log_normal_span(const Medium *medium, double wavelength, double span[2]) {
    const double sigma = series_log(medium->mie.geometric_sd), variance = sigma * sigma;
    const double to_large = series_log(5 / (medium->mie.radius * mie_wavenumber(medium, wavelength)));
    span[0] = -TAIL * sigma;
    span[1] = TAIL * sigma + fmin(6 * variance, fmax(2 * variance, to_large));
}

double mie_largest_radius(const Medium *medium, double wavelength) {
    const NumberTable *sizes = &medium->mie.sizes;
    double span[2], largest = 0;
    for (size_t row = 0; row < sizes->rows; row++) largest = fmax(largest, sizes->values[2 * row]);
    if (sizes->rows) return largest;
    log_normal_span(medium, wavelength, span);
    return medium->mie.radius * series_power(M_E, span[1]);
}

/* Enough to follow the ripple of the cross section with size, as far as the limit on the work allows. */
static size_t size_count(const Medium *medium, double wavelength) {
    if (medium->mie.sizes.rows) return medium->mie.sizes.rows;
    if (medium->mie.geometric_sd == 1) return 1;
    double span[2];
    log_normal_span(medium, wavelength, span);
    const double x = mie_largest_radius(medium, wavelength) * mie_wavenumber(medium, wavelength);
    return (size_t)fmin(64 + 20 * x * (span[1] - span[0]), MAX_MIE_TERMS / (double)mie_term_count(x));
}

/* Gives the radius, and returns its share on any scale. */
static double size_at(const Medium *medium, double wavelength, size_t index, size_t count, double *radius) {
    const Mie *mie = &medium->mie;
    *radius = mie->sizes.rows ? mie->sizes.values[2 * index] : mie->radius;
    if (mie->sizes.rows) return mie->sizes.values[2 * index + 1];
    if (count == 1) return 1;
    double span[2];
    log_normal_span(medium, wavelength, span);
    const double offset = span[0] + (span[1] - span[0]) * ((double)index + 0.5) / (double)count;
    const double deviations = offset / series_log(mie->geometric_sd);
    *radius *= series_power(M_E, offset);
    return series_power(M_E, -deviations * deviations / 2);
}

static bool add_spheres(Suspension *all, const Medium *medium, double wavelength) {
    const size_t count = size_count(medium, wavelength);
    const Phasor index = {medium->mie.n / medium->n, medium->mie.k / medium->n};
    all->spheres = calloc(count, sizeof *all->spheres);
    TRY(all->spheres);
    all->most_terms = 1;
    for (size_t i = 0; i < count; i++) {
        Sphere *sphere = &all->spheres[all->sphere_count++];
        double radius;
        sphere->share = size_at(medium, wavelength, i, count, &radius);
        TRY(mie_series(radius * mie_wavenumber(medium, wavelength), index, &sphere->series));
        const MieSections sections = mie_sections(&sphere->series);
        all->sections.scattering += sphere->share * sections.scattering;
        all->sections.extinction += sphere->share * sections.extinction;
        all->sections.moment += sphere->share * sections.moment;
        all->shares += sphere->share;
        all->volume += sphere->share * (4 * M_PI / 3) * radius * radius * radius;
        if (sphere->series.count > all->most_terms) all->most_terms = sphere->series.count;
    }
    all->angular = calloc(all->most_terms, sizeof *all->angular);
    return all->angular != NULL;
}

static Row row_at(const Suspension *all, double degrees) {
    Row row = {degrees, degrees == 180 ? -1 : 1 - versine_of_degrees(degrees), {0}};
    mie_angular_terms(row.cosine, all->most_terms, all->angular);
    for (const Sphere *sphere = all->spheres; sphere < all->spheres + all->sphere_count; sphere++)
        mie_add_matrix(&sphere->series, all->angular, sphere->share / all->sections.scattering, row.elements);
    return row;
}

static bool append_row(Suspension *all, Row row) {
    if (!(all->row_count & (all->row_count - 1))) {
        Row *rows = reallocarray(all->rows, all->row_count ? 2 * all->row_count : 1, sizeof *rows);
        TRY(rows);
        all->rows = rows;
    }
    all->rows[all->row_count++] = row;
    return true;
}

static bool is_straight(const Row *from, const Row *middle, const Row *to) {
    const double width = from->cosine - to->cosine, along = (from->cosine - middle->cosine) / width;
    double error = 0;
    for (size_t i = 0; i < MIE_ELEMENTS; i++)
        error = fmax(error, fabs(from->elements[i] + along * (to->elements[i] - from->elements[i]) -
                                 middle->elements[i]));
    return error * width <= (error > RELATIVE_ERROR * middle->elements[MIE_S11] ? NEGLIGIBLE : MISPLACED);
}

/* Appends `to`, after the rows that are needed between the last one and it. */
/* NOLINTNEXTLINE(misc-no-recursion): at most MOST_HALVINGS deep */
static bool extend_to(Suspension *all, Row to, uint32_t halvings) {
    const Row from = all->rows[all->row_count - 1], middle = row_at(all, (from.degrees + to.degrees) / 2);
    if (halvings == MOST_HALVINGS || is_straight(&from, &middle, &to)) return append_row(all, to);
    return extend_to(all, middle, halvings + 1) && extend_to(all, to, halvings + 1);
}

/* There are about as many lobes as terms, and each starts with two intervals so that none is missed. */
static bool add_rows(Suspension *all) {
    const size_t intervals = 2 * all->most_terms;
    TRY(append_row(all, row_at(all, 0)));
    for (size_t i = 1; i <= intervals; i++)
        TRY(extend_to(all, row_at(all, 180 * (double)i / (double)intervals), 0));
    return true;
}

static double tilted_mean_cosine(const Suspension *all, double tilt, double *values, double *total) {
    for (size_t i = 0; i < all->row_count; i++) {
        values[2 * i] = all->rows[i].cosine;
        values[2 * i + 1] = all->rows[i].elements[MIE_S11] * (1 + tilt * all->rows[i].cosine);
    }
    const Medium medium = {.phase_table = {values, all->row_count, 2, NULL}};
    *total = phase_table_total(&medium.phase_table);
    return medium_mean_cosine(&medium);
}

/* Straight lines between the rows miss g by some 1e-5. A factor of 1 + tilt cos(angle) restores that of the
 * series, so that musp is exact. Both moments of the table are linear in the tilt. */
static SharedTable *phase_of(const Suspension *all) {
    double *values = calloc(2 * all->row_count, sizeof *values), total;
    if (!values) return NULL;
    const double g = all->sections.moment / all->sections.scattering;
    double misses[2];
    for (uint32_t tilt = 0; tilt < 2; tilt++) {
        const double mean = tilted_mean_cosine(all, tilt, values, &total);
        misses[tilt] = (mean - g) * total;
    }
    tilted_mean_cosine(all, misses[0] / (misses[0] - misses[1]), values, &total);
    return shared_table_create(values, all->row_count, 2);
}

static SharedTable *ratios_of(const Suspension *all) {
    double *values = calloc(MATRIX_RATIOS * all->row_count, sizeof *values);
    if (!values) return NULL;
    for (size_t i = 0; i < all->row_count; i++) {
        const double *s = all->rows[i].elements, s11 = s[MIE_S11];
        if (s11 == 0) continue;
        const double ratios[] = {s[MIE_S12] / s11, 1, s[MIE_S33] / s11, s[MIE_S34] / s11, s[MIE_S33] / s11};
        memcpy(values + MATRIX_RATIOS * i, ratios, sizeof ratios);
    }
    return shared_table_create(values, all->row_count, MATRIX_RATIOS);
}

bool mie_optics(const Medium *medium, double wavelength, MieOptics *optics) {
    Suspension all = {0};
    *optics = (MieOptics){0};
    if (add_spheres(&all, medium, wavelength) && add_rows(&all)) {
        const double k = mie_wavenumber(medium, wavelength), area = 2 * M_PI / (k * k * all.shares);
        const double absorption = fmax(all.sections.extinction - all.sections.scattering, 0);
        *optics = (MieOptics){phase_of(&all), ratios_of(&all), area * all.sections.scattering,
                              medium->mie.k > 0 ? area * absorption : 0, all.volume / all.shares};
    }
    for (size_t i = 0; i < all.sphere_count; i++) free(all.spheres[i].series.terms);
    free(all.spheres);
    free(all.angular);
    free(all.rows);
    return optics->phase && optics->ratios;
}

void mie_optics_release(const MieOptics *optics) {
    shared_table_release(optics->phase);
    shared_table_release(optics->ratios);
}
