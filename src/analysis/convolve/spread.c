#include "analysis/convolve/spread.h"

#include <math.h>
#include <string.h>

/* The share of a bin's value that may be missing. */
static const double MOST_MISSING = 1e-3;

/* A tally's bins are rows of rings, each with a bin for every angle. */
typedef struct {
    uint64_t rows, rings, angles;
} RingShape;

static RingShape shape_of(const Tally *tally) {
    const uint64_t rings = tally->axes[AXIS_R].bins,
                   angles = tally->axes[AXIS_ANGLE].bins ? tally->axes[AXIS_ANGLE].bins : 1;
    return (RingShape){tally_bins(tally) / rings / angles, rings, angles};
}

/* The part of the first ring's density that is taken to lie on the axis; the rest is even. This keeps the
 * mean square radius of light that is unscattered, that falls as 1/r after one scattering, or that is even.
 */
static double on_axis(const double *mean, RingShape shape) {
    return shape.rings > 1 ? fmax(0, mean[0] - 2 * mean[shape.angles]) : 0;
}

/* Errors are spread like the means. That is exact if rings vary together, and a bound however they vary. */
static void add_ring(const Response *pencil, uint64_t ring, bool is_axis, const double *densities,
                     uint64_t bins, const TallyValues *to) {
    const RingShape shape = shape_of(pencil->tally);
    for (uint64_t line = 0; line < shape.rows * shape.angles; line++) {
        const uint64_t row = line / shape.angles, angle = line % shape.angles;
        const uint64_t source = (row * shape.rings + ring) * shape.angles + angle;
        const double *mean = &pencil->values->mean[source];
        const double axial = ring == 0 && *mean > 0 ? on_axis(mean, shape) / *mean : 0,
                     part = is_axis ? axial : 1 - axial;
        for (uint64_t bin = 0; bin < bins; bin++) {
            if (densities[bin] == 0) continue;
            const uint64_t target = (row * bins + bin) * shape.angles + angle;
            to->mean[target] += densities[bin] * part * *mean;
            to->error[target] += densities[bin] * part * pencil->values->error[source];
        }
    }
}

void response_spread(const Response *pencil, BeamProfile beam, const Axis *rings, const TallyValues *to) {
    const Axis *r = &pencil->tally->axes[AXIS_R];
    double densities[MAX_RINGS];
    point_spread(beam, r, rings, densities);
    add_ring(pencil, 0, true, densities, rings->bins, to);
    for (uint64_t ring = 0; ring < r->bins; ring++) {
        ring_spread(beam, r, ring, rings, densities);
        add_ring(pencil, ring, false, densities, rings->bins, to);
    }
}

/* Light fades with the radius, so beyond the rings it is no denser than in their last tenth. */
static double last_density(const double *mean, RingShape shape) {
    const uint64_t count = (shape.rings + 9) / 10;
    double sum = 0;
    for (uint64_t ring = shape.rings - count; ring < shape.rings; ring++) sum += mean[ring * shape.angles];
    return sum / (double)count;
}

uint64_t known_rings(const Response *pencil, BeamProfile beam, const Axis *rings, const TallyValues *spread) {
    const RingShape shape = shape_of(pencil->tally);
    Tally lines = *pencil->tally;
    lines.axes[AXIS_R].bins = 0;
    double beyond[MAX_RINGS];
    for (uint64_t ring = 0; ring < rings->bins; ring++)
        beyond[ring] = share_beyond(beam, rings, ring, pencil->tally->axes[AXIS_R].to);
    const double peak = (beam.is_gaussian ? 2 : 1) / (M_PI * beam.radius * beam.radius);
    const uint64_t parameters = axis_cells(&lines, AXIS_STOKES) * axis_cells(&lines, AXIS_INCIDENT);
    const uint64_t rows_of_parameter = shape.rows / axis_cells(&lines, AXIS_SOURCE) / parameters;
    uint64_t known = rings->bins;
    for (uint64_t line = 0; line < shape.rows * shape.angles; line++) {
        const uint64_t row = line / shape.angles, angle = line % shape.angles;
        if (row / rows_of_parameter % parameters) continue; /* no more of Q, U or V is missing than of I */
        const double density =
            last_density(&pencil->values->mean[row * shape.rings * shape.angles + angle], shape);
        /* Nor can more be missing than if all the light outside lay under the beam's peak. */
        const double most = peak * pencil->outside / bin_measure(&lines, line);
        for (uint64_t ring = 0; ring < known; ring++)
            if (fmin(density * beyond[ring], most) >
                MOST_MISSING * spread->mean[(row * rings->bins + ring) * shape.angles + angle])
                known = ring;
    }
    return known;
}

void keep_rings(const Response *pencil, const Axis *rings, uint64_t kept, const TallyValues *spread) {
    const RingShape shape = shape_of(pencil->tally);
    const uint64_t length = kept * shape.angles, stride = rings->bins * shape.angles;
    for (uint64_t row = 1; row < shape.rows; row++) {
        memmove(spread->mean + row * length, spread->mean + row * stride, length * sizeof(double));
        memmove(spread->error + row * length, spread->error + row * stride, length * sizeof(double));
    }
}
