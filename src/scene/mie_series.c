#include "scene/mie_series.h"

#include "scene/angle.h"
#include "scene/power.h"

#include <stdlib.h>

static Phasor times(Phasor a, Phasor b) {
    return (Phasor){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

/* Re(a conj(b)) */
static double inner(Phasor a, Phasor b) { return a.re * b.re + a.im * b.im; }

static Phasor over(Phasor a, Phasor b) {
    const double norm = inner(b, b);
    return (Phasor){inner(a, b) / norm, (a.im * b.re - a.re * b.im) / norm};
}

static double sine_of_turns(double turns) {
    const double degrees = 360 * (turns - round(turns));
    return sine_of_degrees(fabs(degrees) > 90 ? copysign(180, degrees) - degrees : degrees);
}

/* Wiscombe's rule, with two more for the sake of weak sidelobes. */
size_t mie_term_count(double x) { return (size_t)(x + 4.05 * series_power(x, 1.0 / 3) + 4); }

/* D_n(z) = psi_n'(z) / psi_n(z), from n = 1. The recurrence is stable downwards, and forgets its start within
 * a few |z|^(1/3) orders above |z|. */
static void log_derivatives(Phasor z, size_t count, Phasor *values) {
    const Phasor one = {1, 0}, inverse = over(one, z);
    const double size = fmax(sqrt(inner(z, z)), (double)count);
    Phasor value = {0};
    for (size_t n = (size_t)(size + 8 * series_power(size, 1.0 / 3) + 16); n; n--) {
        if (n <= count) values[n - 1] = value;
        const Phasor ratio = {(double)n * inverse.re, (double)n * inverse.im};
        Phasor sum = {value.re + ratio.re, value.im + ratio.im};
        if (inner(sum, sum) == 0) sum.re = 1e-30; /* at a zero of psi */
        const Phasor rest = over(one, sum);
        value = (Phasor){ratio.re - rest.re, ratio.im - rest.im};
    }
}

/* Equation 4.88, where xi = psi - i chi. */
static Phasor coefficient(Phasor factor, double order_over_x, Phasor xi, Phasor xi_before) {
    factor.re += order_over_x;
    const Phasor product = times(factor, xi);
    return over((Phasor){factor.re * xi.re - xi_before.re, factor.im * xi.re},
                (Phasor){product.re - xi_before.re, product.im - xi_before.im});
}

bool mie_series(double x, Phasor index, MieSeries *series) {
    const size_t count = mie_term_count(x);
    Phasor *inside = calloc(2 * count, sizeof *inside);
    *series = (MieSeries){count, inside ? calloc(count, sizeof(MieTerm)) : NULL};
    if (!inside || !series->terms) {
        free(inside);
        return false;
    }
    Phasor *outside = inside + count;
    log_derivatives((Phasor){index.re * x, index.im * x}, count, inside);
    log_derivatives((Phasor){x, 0}, count, outside);
    const double sine = sine_of_turns(x / (2 * M_PI)), cosine = sine_of_turns(x / (2 * M_PI) + 0.25);
    Phasor earlier = {cosine, sine}, before = {sine, -cosine};
    for (size_t i = 0; i < count; i++) {
        const double n = (double)i + 1, step = (2 * n - 1) / x;
        Phasor xi = {step * before.re - earlier.re, step * before.im - earlier.im};
        if (n > x) xi.re = before.re / (outside[i].re + n / x); /* where psi's own recurrence is unstable */
        series->terms[i] = (MieTerm){coefficient(over(inside[i], index), n / x, xi, before),
                                     coefficient(times(inside[i], index), n / x, xi, before)};
        earlier = before;
        before = xi;
    }
    free(inside);
    return true;
}

MieSections mie_sections(const MieSeries *series) {
    MieSections sum = {0};
    for (size_t i = 0; i < series->count; i++) {
        const double n = (double)i + 1;
        const MieTerm term = series->terms[i],
                      next = i + 1 < series->count ? series->terms[i + 1] : (MieTerm){0};
        sum.scattering += (2 * n + 1) * (inner(term.a, term.a) + inner(term.b, term.b));
        sum.extinction += (2 * n + 1) * (term.a.re + term.b.re);
        sum.moment += 2 * n * (n + 2) / (n + 1) * (inner(term.a, next.a) + inner(term.b, next.b)) +
                      2 * (2 * n + 1) / (n * (n + 1)) * inner(term.a, term.b);
    }
    return sum;
}

void mie_angular_terms(double cosine, size_t count, AngularTerm *terms) {
    double before = 0, pi = 1;
    for (size_t i = 0; i < count; i++) {
        const double n = (double)i + 1, scale = (2 * n + 1) / (n * (n + 1)), rise = cosine * pi - before;
        terms[i] = (AngularTerm){scale * pi, scale * (n * rise - before)};
        before = pi;
        pi = cosine * pi + rise * ((n + 1) / n);
    }
}

void mie_add_matrix(const MieSeries *series, const AngularTerm *angular, double weight,
                    double elements[MIE_ELEMENTS]) {
    Phasor s1 = {0}, s2 = {0};
    for (size_t i = 0; i < series->count; i++) {
        const MieTerm term = series->terms[i];
        const double pi = angular[i].pi, tau = angular[i].tau;
        s1.re += term.a.re * pi + term.b.re * tau;
        s1.im += term.a.im * pi + term.b.im * tau;
        s2.re += term.a.re * tau + term.b.re * pi;
        s2.im += term.a.im * tau + term.b.im * pi;
    }
    elements[MIE_S11] += weight * (inner(s2, s2) + inner(s1, s1)) / 2;
    elements[MIE_S12] += weight * (inner(s2, s2) - inner(s1, s1)) / 2;
    elements[MIE_S33] += weight * inner(s2, s1);
    elements[MIE_S34] += weight * (s2.im * s1.re - s2.re * s1.im);
}
