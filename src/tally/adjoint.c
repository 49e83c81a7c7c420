#include "tally/adjoint.h"

#include "scene/adjoint.h"
#include "scene/channels.h"
#include "scene/source.h"
#include "tally/score.h"

#include <complex.h>
#include <math.h>

bool adjoint_signal(const Tally *tally, const TallyLayout *layout, size_t detector, Tally *signal,
                    TallyLayout *place) {
    *signal = (Tally){.quantity = QUANTITY_ESCAPE,
                      .axes = {[AXIS_SOURCE] = scene_source_axis(layout->scene),
                               [AXIS_TIME] = tally->axes[AXIS_TIME],
                               [AXIS_MODULATION] = tally->axes[AXIS_MODULATION]}};
    const uint64_t frequencies = tally->axes[AXIS_MODULATION].bins;
    *place = (TallyLayout){.bins = tally_bins(signal),
                           .cells = axis_cells(signal, AXIS_SOURCE) * axis_cells(signal, AXIS_TIME),
                           .width = frequencies ? TRANSFORM_PARTS * frequencies : 1,
                           .quantum = layout->product_quantum};
    place->first = layout->first + layout->cells + 1 + detector * (place->cells + 1) * place->width;
    return frequencies || tally->axes[AXIS_TIME].bins;
}

/* A complex estimate, with the variances of its real and imaginary parts and their covariance. */
typedef struct {
    double complex mean;
    double real, imaginary, mixed;
} Noisy;

static double square(double x) { return x * x; }

static Noisy noisy_real(Estimate estimate) { return (Noisy){estimate.mean, square(estimate.error), 0, 0}; }

/* Of the TRANSFORM_PARTS from this counter on. */
static Noisy noisy_transform(const Sums *sums, uint64_t counter, double scale) {
    const Estimate cosine = sums_estimate(sums, counter + PART_COSINE, scale),
                   sine = sums_estimate(sums, counter + PART_SINE, scale),
                   sum = sums_estimate(sums, counter + PART_SUM, scale);
    const double real = square(cosine.error), imaginary = square(sine.error);
    return (Noisy){cosine.mean + I * sine.mean, real, imaginary, (square(sum.error) - real - imaginary) / 2};
}

/* Adds the noise of `slope` times an independent term. */
static void add_noise(Noisy *sum, double complex slope, const Noisy *term) {
    const double a = creal(slope), b = cimag(slope);
    sum->real += a * a * term->real + b * b * term->imaginary - 2 * a * b * term->mixed;
    sum->imaginary += b * b * term->real + a * a * term->imaginary + 2 * a * b * term->mixed;
    sum->mixed += a * b * (term->real - term->imaginary) + (a * a - b * b) * term->mixed;
}

static Noisy times(const Noisy *term, double complex factor) {
    Noisy product = {.mean = term->mean * factor};
    add_noise(&product, factor, term);
    return product;
}

/* The bins of one pair, in one gate. */
typedef struct {
    const Tally *tally;
    const TallyLayout *layout;
    const Sums *sums;
    Fields fields;
    uint64_t sizes[3]; /* along x, y and z; elements lie along z */
    Pair pair;
    uint64_t gate;
    Estimate power;
} Map;

static Noisy signal_of(const Map *map, uint64_t frequency) {
    Tally signal;
    TallyLayout place;
    if (!adjoint_signal(map->tally, map->layout, map->pair.detector, &signal, &place))
        return noisy_real(map->power);
    const uint64_t cell = map->pair.source * axis_cells(&signal, AXIS_TIME) + map->gate;
    const uint64_t counter = place.first + cell * place.width + frequency * TRANSFORM_PARTS;
    const double scale = place.quantum * (double)axis_cells(&signal, AXIS_SOURCE);
    return place.width > 1 ? noisy_transform(map->sums, counter, scale)
                           : noisy_real(sums_estimate(map->sums, counter, scale));
}

/* The first counter of a bin in an optode's field. False outside its box. */
static bool find_counter(const Map *map, size_t optode, const uint64_t index[3], uint64_t *counter) {
    const FieldBox *box = &map->fields.boxes[optode];
    uint64_t cell = 0;
    for (size_t i = 0; i < 3; i++) {
        TRY(index[i] - box->low[i] < box->size[i]);
        cell = cell * box->size[i] + index[i] - box->low[i];
    }
    *counter = map->layout->first + (box->first + cell) * map->fields.moments * map->fields.slots;
    return true;
}

/* Adds the convolution of two fields over time, within the gate. The sum of two steps stands for the times
 * within half a step of it. */
static void add_convolution(const Map *map, const uint64_t counters[2], Noisy *sum) {
    const Axis *gates = &map->tally->axes[AXIS_TIME];
    const double from = axis_edge(gates, map->gate) / map->fields.time_step,
                 to = axis_edge(gates, map->gate + 1) / map->fields.time_step;
    const uint64_t end = (uint64_t)fmin(fmax(ceil(to + 0.5), 0), (double)map->fields.slots);
    Estimate fields[2][MOST_TIME_STEPS + 1];
    double slopes[2][MOST_TIME_STEPS + 1];
    for (size_t side = 0; side < 2; side++)
        for (uint64_t i = 0; i < end; i++) {
            fields[side][i] = sums_estimate(map->sums, counters[side] + i, 1);
            slopes[side][i] = 0;
        }
    for (uint64_t total = (uint64_t)fmax(from + 0.5, 0); total < end; total++) {
        const double start = from > 0 ? fmax((double)total - 0.5, from) : (double)total - 0.5;
        const double share = fmin((double)total + 0.5, to) - start;
        for (uint64_t i = 0; i <= total; i++) {
            slopes[0][i] += share * fields[1][total - i].mean;
            slopes[1][i] += share * fields[0][total - i].mean;
        }
    }
    for (uint64_t i = 0; i < end; i++) {
        sum->mean += slopes[0][i] * fields[0][i].mean;
        sum->real += square(slopes[0][i] * fields[0][i].error) + square(slopes[1][i] * fields[1][i].error);
    }
}

/* Adds the product of two fields, which are steady or at one frequency. */
static void add_product(const Map *map, const uint64_t counters[2], uint64_t frequency, Noisy *sum) {
    Noisy fields[2];
    for (size_t side = 0; side < 2; side++)
        fields[side] = map->fields.slots > 1
                           ? noisy_transform(map->sums, counters[side] + frequency * TRANSFORM_PARTS, 1)
                           : noisy_real(sums_estimate(map->sums, counters[side], 1));
    sum->mean += fields[0].mean * fields[1].mean;
    add_noise(sum, fields[1].mean, &fields[0]);
    add_noise(sum, fields[0].mean, &fields[1]);
}

static bool is_tissue(const Map *map, const uint64_t index[3], const double fractions[3]) {
    double point[3];
    for (size_t i = 0; i < 3; i++) {
        const Axis *axis = &map->tally->axes[AXIS_X + i];
        point[i] = axis->from + ((double)index[i] + fractions[i]) * axis_width(axis);
    }
    return material_at(map->layout->scene, point).medium;
}

/* The share of a bin that lies in the geometry: all if its corners do, and otherwise that of a rank-1 lattice
 * of points, but at least one. */
static double sampled_share(const Map *map, const uint64_t index[3]) {
    enum { POINTS = 127 };
    static const uint32_t STRIDES[3] = {1, 24, 68};
    uint32_t corners = 0, inside = 0;
    for (uint32_t i = 0; i < 8; i++) {
        const double low = 0.5 / POINTS, high = 1 - low;
        corners += is_tissue(map, index,
                             (const double[]){i & 1 ? high : low, i & 2 ? high : low, i & 4 ? high : low});
    }
    if (corners == 8) return 1;
    for (uint32_t i = 0; i < POINTS; i++) {
        double fractions[3];
        for (size_t axis = 0; axis < 3; axis++) fractions[axis] = (i * STRIDES[axis] % POINTS + 0.5) / POINTS;
        inside += is_tissue(map, index, fractions);
    }
    return fmax(inside, 1) / POINTS;
}

/* That of the bin's part in which light can be. NaN if a point of a stored sweep lacks its volume. */
static double tissue_volume(const Map *map, const uint64_t index[3]) {
    const Geometry *geometry = &map->layout->scene->geometry;
    if (geometry_lacks_bulk(geometry)) return NAN;
    if (is_on_elements(map->tally)) return fabs(element_volume(&geometry->volume->mesh, index[2]));
    const Axis *axes = map->tally->axes;
    const double whole = axis_width(&axes[AXIS_X]) * axis_width(&axes[AXIS_Y]) * axis_width(&axes[AXIS_Z]);
    if (!map->tally->on_voxels) return whole * sampled_share(map, index);
    const uint64_t voxel = (index[0] * map->sizes[1] + index[1]) * map->sizes[2] + index[2];
    const double share = 1 - cell_share(geometry, voxel, 0);
    return share > 0 ? whole * share : whole;
}

/* -d signal / d coefficient. With radiance (phi + 3 F . s) / (4 pi), that is phi phi' / (4 pi) for mua and
 * -3 F . F' / (4 pi) for musp, times the volume. A field's counter holds phi or F times the volume. */
static Noisy slope_of_signal(const Map *map, const uint64_t index[3], uint64_t frequency) {
    const size_t sources = source_results(map->layout->scene);
    Noisy sum = {0};
    uint64_t counters[2];
    if (!find_counter(map, map->pair.source, index, &counters[0]) ||
        !find_counter(map, sources + map->pair.detector, index, &counters[1]))
        return sum;
    for (uint64_t moment = 0; moment < map->fields.moments; moment++) {
        if (map->fields.time_step > 0)
            add_convolution(map, counters, &sum);
        else
            add_product(map, counters, frequency, &sum);
        for (size_t side = 0; side < 2; side++) counters[side] += map->fields.slots;
    }
    if (sum.mean == 0) return sum;
    const double area = detector_area(&map->layout->scene->detectors[map->pair.detector]);
    const double factor = map->tally->coefficient == COEFFICIENT_MUA ? 1 : -3;
    return times(&sum, factor / (4 * M_PI) * area * square(map->layout->quantum) * (double)sources /
                           tissue_volume(map, index));
}

/* Errors are to first order: along the phasor for its amplitude, and across it for its phase. */
static Estimate polar_part(const Noisy *value, Component component) {
    const double size = cabs(value->mean), degrees = 180 / M_PI;
    if (size == 0)
        return component == COMPONENT_MEAN ? (Estimate){0, sqrt(value->real)} : (Estimate){NAN, NAN};
    const Noisy turned = times(value, conj(value->mean) / size);
    const double variance = component == COMPONENT_MEAN ? turned.real : turned.imaginary;
    const double error = variance < 0 ? 0 : sqrt(variance);
    return component == COMPONENT_MEAN ? (Estimate){size, error}
                                       : (Estimate){carg(value->mean) * degrees, error / size * degrees};
}

/* `bin` counts within the map. */
static Estimate estimate_bin(const Map *map, Component component, uint64_t bin) {
    const uint64_t frequencies = map->tally->axes[AXIS_MODULATION].bins;
    const uint64_t frequency = frequencies ? bin % frequencies : 0,
                   cell = frequencies ? bin / frequencies : bin;
    const uint64_t row = cell / map->sizes[2];
    const uint64_t index[3] = {row / map->sizes[1], row % map->sizes[1], cell % map->sizes[2]};
    const Noisy signal = signal_of(map, frequency);
    if (signal.mean == 0) return (Estimate){NAN, NAN};
    const Noisy slope = slope_of_signal(map, index, frequency);
    Noisy value = slope;
    if (slope.mean != 0) {
        value = times(&slope, 1 / signal.mean);
        add_noise(&value, -value.mean / signal.mean, &signal);
    }
    Estimate estimate =
        frequencies ? polar_part(&value, component) : (Estimate){creal(value.mean), sqrt(value.real)};
    if (isnan(map->power.error)) estimate.error = NAN;
    return estimate;
}

void adjoint_estimate(const Tally *tally, const TallyLayout *layout, const Sums *sums, Component component,
                      Range bins, double *values, double *errors) {
    Map map = {tally, layout, sums, .sizes = {1, 1, tally->axes[AXIS_ELEMENT].bins}};
    fields_of(layout->scene, tally, &map.fields);
    for (size_t i = 0; i < 3 && !is_on_elements(tally); i++) map.sizes[i] = tally->axes[AXIS_X + i].bins;
    const uint64_t gates = axis_cells(tally, AXIS_TIME), each = layout->bins / tally_pairs(tally) / gates;
    for (uint64_t bin = bins.first; bin < bins.end;) {
        const uint64_t number = bin / each;
        map.pair = scene_pair(layout->scene, number / gates);
        map.gate = number % gates;
        map.power = pair_power(layout, sums, number / gates);
        for (; bin < bins.end && bin < (number + 1) * each; bin++) {
            const Estimate estimate = estimate_bin(&map, component, bin - number * each);
            *values++ = estimate.mean;
            *errors++ = estimate.error;
        }
    }
}
