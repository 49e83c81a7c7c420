#include "analysis/convolve/rings.h"

#include <math.h>
#include <string.h>

/* In radii. A Gaussian has less than 1e-21 of its power beyond. */
static const double GAUSSIAN_REACH = 5;

enum { NODES = 4 };

typedef struct {
    double at, weight;
} QuadratureNode;

/* Gauss-Legendre quadrature over equal panels, with NODES nodes in each. */
static QuadratureNode node_of(double from, double to, uint32_t panels, uint32_t node) {
    static const QuadratureNode UNIT[NODES] = {{0.0694318442029737, 0.1739274225687269},
                                               {0.3300094782075719, 0.3260725774312731},
                                               {0.6699905217924281, 0.3260725774312731},
                                               {0.9305681557970263, 0.1739274225687269}};
    const uint32_t panel = node / NODES;
    const double width = (to - from) / panels;
    return (QuadratureNode){from + width * (panel + UNIT[node % NODES].at),
                            width * UNIT[node % NODES].weight};
}

/* exp(-x) I0(x), by the power series or the asymptotic one, to about 1e-12. */
static double scaled_bessel(double x) {
    const bool is_large = x > 15;
    double sum = 1, term = 1;
    for (uint32_t k = 1; term > 1e-13 * sum; k++) {
        term *= is_large ? (k - 0.5) * (k - 0.5) / (2 * k * x) : x * x / (4 * k * k);
        sum += term;
    }
    return is_large ? sum / sqrt(2 * M_PI * x) : sum * exp(-x);
}

/* The area that two disks share, whose centres are `apart`. */
static double lens_area(double edge, double radius, double apart) {
    if (apart >= edge + radius) return 0;
    if (apart <= fabs(edge - radius)) return M_PI * pow(fmin(edge, radius), 2);
    const double kite = sqrt(fmax(0, (edge + radius + apart) * (edge + radius - apart) *
                                         (apart + edge - radius) * (apart - edge + radius)));
    return edge * edge * atan2(kite, apart * apart + (edge - radius) * (edge + radius)) +
           radius * radius * atan2(kite, apart * apart - (edge - radius) * (edge + radius)) - kite / 2;
}

/* The share of a beam, centred `offset` from the axis, that falls between two radii. */
static double share_between(BeamProfile beam, double offset, double inner, double outer) {
    const double radius = beam.radius;
    if (!beam.is_gaussian)
        return fmax(0, lens_area(outer, radius, offset) - lens_area(inner, radius, offset)) /
               (M_PI * radius * radius);
    const double from = fmax(inner, offset - GAUSSIAN_REACH * radius);
    const double to = fmin(outer, offset + GAUSSIAN_REACH * radius), precision = 4 / (radius * radius);
    if (to <= from) return 0;
    const uint32_t panels = (uint32_t)ceil(3 * (to - from) / radius);
    double share = 0;
    for (uint32_t i = 0; i < panels * NODES; i++) {
        const QuadratureNode r = node_of(from, to, panels, i);
        share += r.weight * r.at * precision * exp(-precision * pow(r.at - offset, 2) / 2) *
                 scaled_bessel(precision * r.at * offset);
    }
    return share;
}

void point_spread(BeamProfile beam, const Axis *from, const Axis *to, double *densities) {
    for (uint64_t bin = 0; bin < to->bins; bin++) {
        const double low = axis_edge(to, bin), high = axis_edge(to, bin + 1);
        densities[bin] =
            pow(axis_edge(from, 1), 2) * share_between(beam, 0, low, high) / ((high - low) * (high + low));
    }
}

double share_beyond(BeamProfile beam, const Axis *rings, uint64_t ring, double radius) {
    enum { PANELS = 16 };
    const double low = axis_edge(rings, ring), high = axis_edge(rings, ring + 1);
    const double from = fmax(low, radius - beam.radius * (beam.is_gaussian ? GAUSSIAN_REACH : 1));
    double share = 0;
    for (uint32_t i = 0; from < high && i < PANELS * NODES; i++) {
        const QuadratureNode r = node_of(from, high, PANELS, i);
        share += 2 * r.at * r.weight * (1 - share_between(beam, r.at, 0, radius));
    }
    return fmax(0, share / ((high - low) * (high + low)));
}

void ring_spread(BeamProfile beam, const Axis *from, uint64_t ring, const Axis *to, double *densities) {
    const double inner = axis_edge(from, ring), outer = axis_edge(from, ring + 1);
    const double reach = beam.radius * (beam.is_gaussian ? GAUSSIAN_REACH : 1);
    /* A flat beam's edge puts kinks in the integrand. */
    const double least_panels = beam.is_gaussian ? 1 : 8;
    const uint32_t panels = (uint32_t)fmin(fmax(ceil(8 * (outer - inner) / beam.radius), least_panels), 256);
    memset(densities, 0, to->bins * sizeof *densities);
    for (uint64_t bin = 0; bin < to->bins; bin++) {
        const double low = axis_edge(to, bin), high = axis_edge(to, bin + 1);
        if (high <= inner - reach || low >= outer + reach) continue;
        for (uint32_t i = 0; i < panels * NODES; i++) {
            const QuadratureNode r = node_of(inner, outer, panels, i);
            densities[bin] += 2 * r.at * r.weight * share_between(beam, r.at, low, high);
        }
        densities[bin] /= (high - low) * (high + low);
    }
}
