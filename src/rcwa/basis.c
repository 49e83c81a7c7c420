#include "rcwa/basis.h"

#include <math.h>

/* Exactly 0 at multiples of 180 degrees, so that symmetry is recognised. */
static double exact_sine(double degrees) {
    return remainder(degrees, 180) == 0 ? 0 : sin(degrees * M_PI / 180);
}

static double exact_cosine(double degrees) { return exact_sine(90 - degrees); }

Harmonics harmonics_of(const Grating *grating, const StackOutline *outline) {
    const PlaneWave *light = &grating->light;
    const double n = grating->n_above.n, along[] = {exact_cosine(light->phi), exact_sine(light->phi)},
                 p = exact_cosine(light->polarization) * exact_cosine(light->theta),
                 s = exact_sine(light->polarization);
    Harmonics harmonics = {.field = {p * along[0] - s * along[1], p * along[1] + s * along[0]},
                           .above = n * n,
                           .normal = n * exact_cosine(light->theta),
                           .has_only_lines = !outline->varies[1]};
    for (size_t axis = 0; axis < 2; axis++) {
        /* Adding zero turns -0 into 0, for the key of the modes. */
        harmonics.incident[axis] = n * exact_sine(light->theta) * along[axis] + 0.0;
        harmonics.has_mirror[axis] = outline->is_mirrored[axis] && harmonics.incident[axis] == 0;
        if (!outline->varies[axis]) continue;
        harmonics.highest[axis] = grating->orders;
        harmonics.step[axis] = light->wavelength / grating->period[axis];
    }
    /* In a conical mount, the modes of lines split into TE and TM, which saves more than this mirror would.
     */
    if (harmonics.has_only_lines && !harmonics.has_mirror[1]) harmonics.has_mirror[0] = false;
    return harmonics;
}

bool sector_is_lit(const Harmonics *harmonics, size_t sector) {
    return harmonics->has_mirror[0] || harmonics->has_mirror[1] ? harmonics->field[sector] != 0 : sector == 0;
}

double most_waves(const Harmonics *harmonics) {
    double waves = 2;
    for (size_t axis = 0; axis < 2; axis++)
        waves *= (2 * (double)harmonics->highest[axis] + 1) / (harmonics->has_mirror[axis] ? 2 : 1);
    return ceil(waves);
}

static WaveTerm plane_wave(const Harmonics *harmonics, const int64_t order[2], bool is_p, double k[2]) {
    for (size_t axis = 0; axis < 2; axis++)
        k[axis] = harmonics->incident[axis] + (double)order[axis] * harmonics->step[axis];
    const double length = hypot(k[0], k[1]);
    /* A wave along z has no plane of incidence. Its p field lies in the mirror, as its neighbours' do. */
    const bool is_along_y = harmonics->has_mirror[0] && !harmonics->has_mirror[1];
    const double x = length > 0 ? k[0] / length : !is_along_y, y = length > 0 ? k[1] / length : is_along_y;
    return (WaveTerm){.harmonic =
                          (size_t)(order[0] + (int64_t)harmonics->highest[0]) * harmonics_on(harmonics, 1) +
                          (size_t)(order[1] + (int64_t)harmonics->highest[1]),
                      .weights = {is_p ? x : -y, is_p ? y : x, 1}};
}

double harmonic_p_direction(const Harmonics *harmonics, const int64_t order[2], double direction[2]) {
    double k[2];
    const WaveTerm term = plane_wave(harmonics, order, true, k);
    direction[0] = term.weights[WEIGHT_X];
    direction[1] = term.weights[WEIGHT_Y];
    return hypot(k[0], k[1]);
}

static size_t mirror_harmonic(const Harmonics *harmonics, size_t harmonic, size_t axis) {
    const size_t columns = harmonics_on(harmonics, 1);
    size_t place[] = {harmonic / columns, harmonic % columns};
    place[axis] = harmonics_on(harmonics, axis) - 1 - place[axis];
    return place[0] * columns + place[1];
}

/* The field along the sector's axis is even in every mirror, and the other is odd. */
static void add_images(const Basis *basis, size_t axis, Wave *wave) {
    const size_t count = wave->term_count;
    for (size_t i = 0; i < count; i++) {
        WaveTerm *term = &wave->terms[i], *image = &wave->terms[count + i];
        for (size_t weight = 0; weight < 3; weight++) term->weights[weight] *= M_SQRT1_2;
        *image = *term;
        image->harmonic = mirror_harmonic(basis->harmonics, term->harmonic, axis);
        image->weights[1 - basis->sector] *= -1;
        if ((axis == basis->sector) == wave->is_p) image->weights[WEIGHT_OWN] *= -1;
    }
    wave->term_count *= 2;
}

static void add_wave(Basis *basis, const int64_t order[2], bool is_p) {
    const Harmonics *harmonics = basis->harmonics;
    double k[2];
    const WaveTerm term = plane_wave(harmonics, order, is_p, k);
    Wave wave = {.is_p = is_p, .kx = k[0], .k = hypot(k[0], k[1]), .term_count = 1, .terms = {term}};
    wave.normal_squared = harmonics->above - (k[0] * k[0] + k[1] * k[1]);
    if (!order[0] && !order[1]) {
        wave.normal_squared = harmonics->normal * harmonics->normal;
        wave.incident = harmonics->field[0] * term.weights[0] + harmonics->field[1] * term.weights[1];
    }
    for (size_t axis = 0; axis < 2; axis++) {
        if (!harmonics->has_mirror[axis]) continue;
        if (order[axis] < 0 || (order[axis] == 0 && term.weights[basis->sector] == 0)) return;
        if (order[axis] > 0) add_images(basis, axis, &wave);
    }
    basis->waves[basis->count++] = wave;
    basis->p_count += is_p;
}

bool basis_build(const Harmonics *harmonics, size_t sector, Basis *basis) {
    *basis = (Basis){.harmonics = harmonics,
                     .sector = sector,
                     .waves = calloc((size_t)most_waves(harmonics), sizeof(Wave))};
    if (!basis->waves) return false;
    const int64_t rows = (int64_t)harmonics->highest[0], columns = (int64_t)harmonics->highest[1];
    for (int32_t pass = 0; pass < 2; pass++)
        for (int64_t m = -rows; m <= rows; m++)
            for (int64_t n = -columns; n <= columns; n++) add_wave(basis, (int64_t[]){m, n}, pass == 0);
    return true;
}

void basis_project(const Basis *basis, size_t n, size_t to, size_t from, const Complex *on_harmonics,
                   Complex *matrix) {
    const size_t stride = harmonic_count(basis->harmonics);
    for (size_t j = 0; j < n; j++)
        for (size_t b = 0; b < basis->waves[j].term_count; b++) {
            const WaveTerm *right = &basis->waves[j].terms[b];
            const Complex *column = on_harmonics + right->harmonic * stride;
            for (size_t i = 0; i < n; i++)
                for (size_t a = 0; a < basis->waves[i].term_count; a++) {
                    const WaveTerm *left = &basis->waves[i].terms[a];
                    matrix[j * n + i] += left->weights[to] * right->weights[from] * column[left->harmonic];
                }
        }
}
