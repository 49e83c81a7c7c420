#include "tally/normalise.h"

#include "scene/source.h"
#include "tally/adjoint.h"
#include "tally/score.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

const char *const TOTAL_NAMES[TOTAL_OF_REGIONS] = {"specular", "absorbed", "escaped",   "missed",
                                                   "expired",  "roulette", "reflected", "transmitted"};
/* The power of length in the measure of each axis's bins. */
static const int32_t AXIS_LENGTHS[AXIS_KINDS] = {
    [AXIS_X] = 1, [AXIS_Y] = 1, [AXIS_Z] = 1, [AXIS_R] = 2, [AXIS_RADIUS] = 3, [AXIS_ELEMENT] = 3};

/* No emitted light misses the tissue. */
static const struct {
    const char *name;
    uint32_t total;
} EMITTED_TOTALS[] = {{"emitted", TOTAL_EMITTED},
                      {"emission_absorbed", TOTAL_ABSORBED},
                      {"emission_escaped", TOTAL_ESCAPED},
                      {"emission_expired", TOTAL_EXPIRED},
                      {"emission_roulette", TOTAL_ROULETTE},
                      {"emission_reflected", TOTAL_REFLECTED},
                      {"emission_transmitted", TOTAL_TRANSMITTED}};

size_t launched_balance_count(const Scene *scene) {
    return geometry_has_layers(&scene->geometry) ? TOTAL_OF_REGIONS : TOTAL_KINDS;
}

size_t balance_count(const Scene *scene) {
    const size_t launched = launched_balance_count(scene);
    return scene->has_fluorophores ? 2 * launched - 1 : launched;
}

const char *balance_name(const Scene *scene, size_t entry) {
    const size_t launched = launched_balance_count(scene);
    return entry < launched ? TOTAL_NAMES[entry] : EMITTED_TOTALS[entry - launched].name;
}

uint64_t balance_counter(const Scene *scene, const Layout *layout, size_t entry) {
    const size_t launched = launched_balance_count(scene);
    return entry < launched ? entry : layout->emission + EMITTED_TOTALS[entry - launched].total;
}

/* Roulette's gains and losses cancel in the sum. One game moves at most threshold / survival, so the sum of
 * squares over the square of that is a lower bound on the count of games. */
static Estimate roulette_estimate(const Scene *scene, const Layout *layout, const Sums *sums) {
    Estimate estimate = sums_estimate(sums, TOTAL_ROULETTE, layout->balance_quantum);
    const Moments moments = score_moments(sums, layout_score(layout, TOTAL_ROULETTE, 1));
    const double most = scene->roulette.threshold / scene->roulette.survival / layout->balance_quantum;
    const bool is_known = moments.squares > LEAST_HISTORIES * most * most;
    estimate.error = is_known ? error_of_sum(moments) / moments.histories * layout->balance_quantum : NAN;
    return estimate;
}

Estimate total_estimate(const Scene *scene, const Layout *layout, const Sums *sums, size_t total) {
    if (total == TOTAL_ROULETTE && layout->squares) return roulette_estimate(scene, layout, sums);
    const bool is_tissue = total >= TOTAL_OF_REGIONS && total < layout->totals;
    const double quantum = is_tissue ? layout->region_quantum : layout->balance_quantum;
    Score score = layout_score(layout, total, 1);
    if (layout->has_signs) score.signed_quantum = quantum;
    return score_estimate(sums, score, quantum);
}

Estimate balance_entry(const Scene *scene, const Layout *layout, const Sums *sums, size_t entry) {
    return total_estimate(scene, layout, sums, balance_counter(scene, layout, entry));
}

size_t balance_estimate(const Scene *scene, const Sums *sums, BalanceEntry entries[MAX_BALANCE_ENTRIES]) {
    if (scene->sweep) return 0;
    const Layout layout = layout_of(scene);
    for (size_t total = 0; total < balance_count(scene); total++)
        entries[total] =
            (BalanceEntry){balance_name(scene, total), balance_entry(scene, &layout, sums, total)};
    return balance_count(scene);
}

size_t absorbing_regions(const Layout *layout) {
    return layout->totals > TOTAL_OF_REGIONS ? layout->totals - TOTAL_OF_REGIONS : 0;
}

double launch_mean(const Scene *scene, const Layout *layout, const Sums *sums, size_t source,
                   LaunchPart part) {
    return sums_estimate(sums, layout->launches + source * LAUNCH_PARTS + part,
                         layout->launch_quantum * (double)scene->source_count)
        .mean;
}

static double axis_measure(AxisKind kind, const Axis *axis, uint64_t bin) {
    const double width = axis_width(axis);
    const double inner = axis->from + width * (double)bin, outer = inner + width;
    switch (kind) {
    case AXIS_SOURCE: return 1 / (double)axis->bins; /* its share of the photons */
    case AXIS_STOKES:
    case AXIS_INCIDENT:
    case AXIS_ELEMENT:
    case AXIS_SPATIAL_FREQUENCY:
    case AXIS_MODULATION: return 1;
    case AXIS_ANGLE: return 4 * M_PI * sin((inner + outer) * M_PI / 360) * sin(width * M_PI / 360);
    case AXIS_R: return M_PI * (inner + outer) * width;
    case AXIS_RADIUS: return 4 * M_PI / 3 * (inner * inner + inner * outer + outer * outer) * width;
    default: return width;
    }
}

double bin_measure(const Tally *tally, uint64_t bin) {
    if (tally->quantity == QUANTITY_SENSITIVITY) return 1;
    double measure = 1;
    for (size_t kind = AXIS_KINDS; kind-- > 0;) {
        const Axis *axis = &tally->axes[kind];
        if (!axis->bins) continue;
        if (!is_pixel_axis(tally, kind)) measure *= axis_measure((AxisKind)kind, axis, bin % axis->bins);
        bin /= axis->bins;
    }
    return measure;
}

double bin_measure_in(const Mesh *mesh, const Tally *tally, uint64_t bin) {
    if (!is_on_elements(tally) || tally->quantity == QUANTITY_SENSITIVITY) return bin_measure(tally, bin);
    return mesh ? bin_measure(tally, bin) * fabs(element_volume(mesh, bin % mesh->element_count)) : NAN;
}

/* The standard error of a times the first part plus b times the second. The third is their sum. */
static double error_along(const Estimate parts[TRANSFORM_PARTS], double a, double b) {
    const double cosine = pow(parts[PART_COSINE].error, 2), sine = pow(parts[PART_SINE].error, 2);
    const double twice_covariance = pow(parts[PART_SUM].error, 2) - cosine - sine;
    const double variance = a * a * cosine + b * b * sine + a * b * twice_covariance;
    return variance < 0 ? 0 : sqrt(variance);
}

/* A ratio, whose error to first order is that of the weighted value less the ratio times the weight. The
 * scores of a derivative or a Stokes parameter have both signs, so there the weight alone tells whether
 * enough histories carry it.
 */
Estimate detected_mean(const Layout *layout, const Sums *sums, size_t detector, MeanKind kind, size_t source,
                       size_t place) {
    const TallyLayout *power = &layout->detectors[detector][DETECTED_POWER];
    const MeanLayout *means = &layout->means[detector][kind];
    const uint64_t first = mean_counter(means, source, place);
    const uint64_t counters[] = {first + MEAN_WEIGHTED, power->first + source, first + MEAN_PLUS_WEIGHT};
    Estimate parts[TRANSFORM_PARTS];
    for (size_t i = 0; i < TRANSFORM_PARTS; i++) {
        const Score score = layout_score(layout, counters[i], power->bins);
        parts[i] = score_estimate(sums, score, 1);
        if (kind >= MEAN_DERIVATIVES && counters[i] != power->first + source)
            parts[i].error = error_of_sum(score_moments(sums, score)) / (double)sums->items;
    }
    if (!(fabs(parts[1].mean) > 0)) return (Estimate){NAN, NAN};
    const double ratio = parts[0].mean / parts[1].mean, unit = means->quantum / power->quantum;
    return (Estimate){ratio * unit, error_along(parts, 1, -ratio) / fabs(parts[1].mean) * unit};
}

/* Errors are to first order: along the phasor for its amplitude, and across it for its phase. */
static Estimate polar_estimate(const Estimate parts[TRANSFORM_PARTS], Component component, bool is_delay) {
    const double cosine = parts[PART_COSINE].mean, sine = parts[PART_SINE].mean;
    const double amplitude = hypot(cosine, sine), lag = atan2(sine, cosine), degrees = 180 / M_PI;
    if (component == COMPONENT_MEAN) return (Estimate){amplitude, error_along(parts, cos(lag), sin(lag))};
    if (amplitude == 0) return (Estimate){NAN, NAN};
    return (Estimate){lag * degrees + (is_delay && lag < 0 ? 360 : 0),
                      error_along(parts, -sin(lag), cos(lag)) / amplitude * degrees};
}

/* The pair of a source and a detector that a bin of a sensitivity belongs to, and that pair's bins. */
static uint64_t pair_of(const Tally *tally, const TallyLayout *layout, uint64_t bin, Range *bins) {
    const uint64_t each = layout->bins / tally_pairs(tally), pair = bin / each;
    *bins = (Range){pair * each, (pair + 1) * each};
    return pair;
}

static Estimate signal_of(const Tally *tally, const TallyLayout *layout, const Sums *sums, uint64_t pair) {
    return score_estimate(sums, signal_score(tally, layout, signal_counter(layout, pair)),
                          layout->signals.quantum);
}

Estimate pair_power(const TallyLayout *layout, const Sums *sums, uint64_t pair) {
    const Score score = signal_score(&(Tally){0}, layout, signal_counter(layout, pair));
    return score_estimate(sums, score, layout->signals.quantum * (double)score.shares);
}

Estimate channel_power(const Scene *scene, const Layout *layout, const Sums *sums, size_t channel) {
    const Pair pair = scene->channels[channel].pair;
    Tally power;
    detector_tally(scene, &scene->detectors[pair.detector], DETECTED_POWER, &power);
    return bin_estimate(&power, &layout->detectors[pair.detector][DETECTED_POWER], sums, COMPONENT_MEAN,
                        pair.source);
}

bool are_zero_in_the_dark(const Tally *tally, const TallyLayout *layout, const Sums *sums, Range bins) {
    if (tally->quantity != QUANTITY_SENSITIVITY) return true;
    Range of_pair;
    const Estimate signal = signal_of(tally, layout, sums, pair_of(tally, layout, bins.first, &of_pair));
    return signal.mean > 0 && !isnan(signal.error) && of_pair.end >= bins.end;
}

/* Over the histories, x is weight times path in the bin and y the weight. The bin is r = sum(x) / sum(y), and
 * to first order its variance is sum((x - r y)^2) / sum(y)^2. Each of the three sums is read for all the bins
 * in turn, as they lie far apart. */
static void add_covariance(const Tally *tally, const TallyLayout *layout, const Sums *sums, uint64_t pair,
                           Range bins, const double *ratios, double *errors) {
    const Moments y = score_moments(sums, signal_score(tally, layout, signal_counter(layout, pair)));
    const double unit = layout->signals.quantum;
    for (uint64_t i = 0; i < range_size(bins); i++)
        if (ratios[i] > 0 && !isnan(errors[i]))
            errors[i] = sums_total(sums, bin_counter(tally, layout, bins.first + i) + layout->squares) *
                        layout->quantum * layout->quantum;
    for (uint64_t i = 0; i < range_size(bins); i++) {
        if (!(ratios[i] > 0) || isnan(errors[i])) continue;
        const double products =
            sums_total(sums, bin_counter(tally, layout, bins.first + i) + 2 * layout->squares) *
            layout->product_quantum;
        const double spread =
            errors[i] - 2 * ratios[i] * products + ratios[i] * ratios[i] * y.squares * unit * unit;
        errors[i] = sqrt(fmax(spread, 0)) / (y.sum * unit);
    }
}

/* Turns the weighted paths in some of one pair's bins into sensitivities. A result that lacks the squares
 * lacks the covariance, and as the two rise together its errors are then too large. */
static void divide_by_signal(const Tally *tally, const TallyLayout *layout, const Sums *sums, uint64_t pair,
                             Range bins, double *values, double *errors) {
    const Estimate signal = signal_of(tally, layout, sums, pair);
    for (uint64_t i = 0; i < range_size(bins); i++) {
        values[i] = signal.mean > 0 ? values[i] / signal.mean : NAN;
        errors[i] = hypot(errors[i], values[i] * signal.error) / signal.mean;
    }
    if (layout->squares) add_covariance(tally, layout, sums, pair, bins, values, errors);
}

/* A bin's estimate. That of a sensitivity is not yet divided by its signal. */
static Estimate scored_in_bin(const Tally *tally, const TallyLayout *layout, const Sums *sums,
                              Component component, uint64_t bin) {
    const uint64_t counter = bin_counter(tally, layout, bin);
    const double measure = bin_measure_in(layout->mesh, tally, bin);
    const double scale = measure == 0 ? 0 : layout->quantum / measure; /* an element outside may be flat */
    if (tally->quantity == QUANTITY_SENSITIVITY && !tally_frequencies(tally))
        return sums_estimate(sums, counter, scale);
    if (!tally_frequencies(tally)) return score_estimate(sums, tally_score(tally, layout, counter), scale);
    Estimate parts[TRANSFORM_PARTS];
    for (size_t part = 0; part < TRANSFORM_PARTS; part++)
        parts[part] = sums_estimate(sums, counter + part, scale);
    return polar_estimate(parts, component, tally->axes[AXIS_MODULATION].bins);
}

/* How many bins in a row have one measure, adjacent counters and errors from batches. */
static uint64_t even_row(const Tally *tally, const TallyLayout *layout) {
    if (is_on_elements(tally) && tally->quantity != QUANTITY_SENSITIVITY) return 1;
    if (tally_frequencies(tally) || (layout->squares && tally->quantity != QUANTITY_SENSITIVITY)) return 1;
    for (size_t kind = AXIS_KINDS; kind-- > 0;)
        if (tally->axes[kind].bins)
            return kind == AXIS_ANGLE || kind == AXIS_R || kind == AXIS_RADIUS ? 1 : tally->axes[kind].bins;
    return 1;
}

/* Of bins within one even row. */
static void row_estimate(const Tally *tally, const TallyLayout *layout, const Sums *sums, Range bins,
                         double *values, double *errors) {
    const uint64_t first = bin_counter(tally, layout, bins.first);
    const double scale = layout->quantum / bin_measure(tally, bins.first);
    sums_estimate_all(sums, (Range){first, first + range_size(bins)}, scale, values, errors);
}

/* Where too few histories give a detector's power an error, its times and frequencies have none either. */
static void forget_weak_errors(const Tally *tally, const TallyLayout *layout, const Sums *sums, Range bins,
                               double *errors) {
    const uint64_t sources = axis_cells(tally, AXIS_SOURCE);
    for (uint64_t bin = bins.first; bin < bins.end; bin++) {
        const uint64_t power = layout->signals.first + bin / (layout->bins / sources);
        if (isnan(score_estimate(sums, signal_score(tally, layout, power), 1).error))
            errors[bin - bins.first] = NAN;
    }
}

void bins_estimate(const Tally *tally, const TallyLayout *layout, const Sums *sums, Component component,
                   Range bins, double *values, double *errors) {
    if (is_adjoint(tally)) {
        adjoint_estimate(tally, layout, sums, component, bins, values, errors);
        return;
    }
    const uint64_t row = even_row(tally, layout);
    for (uint64_t bin = bins.first, end; bin < bins.end; bin = end) {
        const uint64_t at = bin - bins.first;
        end = bin - bin % row + row < bins.end ? bin - bin % row + row : bins.end;
        if (row > 1) {
            row_estimate(tally, layout, sums, (Range){bin, end}, values + at, errors + at);
        } else {
            const Estimate value = scored_in_bin(tally, layout, sums, component, bin);
            values[at] = value.mean;
            errors[at] = value.error;
        }
    }
    if (tally->quantity != QUANTITY_SENSITIVITY) {
        if (layout->signals.squares) forget_weak_errors(tally, layout, sums, bins, errors);
        return;
    }
    for (Range own = {.end = bins.first}; component == COMPONENT_MEAN && own.end < bins.end;) {
        const uint64_t first = own.end, pair = pair_of(tally, layout, first, &own);
        divide_by_signal(tally, layout, sums, pair, (Range){first, own.end < bins.end ? own.end : bins.end},
                         values + (first - bins.first), errors + (first - bins.first));
    }
}

Estimate bin_estimate(const Tally *tally, const TallyLayout *layout, const Sums *sums, Component component,
                      uint64_t bin) {
    Estimate value = {0};
    bins_estimate(tally, layout, sums, component, (Range){bin, bin + 1}, &value.mean, &value.error);
    return value;
}

Estimate tally_outside(const TallyLayout *layout, const Sums *sums) {
    return sums_estimate(sums, layout->first + layout->cells * layout->width, layout->quantum);
}

void outside_tally(const Tally *tally, const TallyLayout *layout, Tally *outside, TallyLayout *place) {
    *outside = (Tally){.quantity = tally->quantity};
    for (size_t kind = 0; kind < AXIS_KINDS; kind++)
        if (is_frequency(kind) || (is_named(kind) && tally->quantity == QUANTITY_SENSITIVITY))
            outside->axes[kind] = tally->axes[kind];
    *place = *layout;
    if (tally->quantity != QUANTITY_SENSITIVITY) place->signals.squares = 0;
    place->first += layout->cells * layout->width;
    place->bins = tally_bins(outside);
    place->cells = tally_pairs(tally);
}

void tally_units(const Scene *scene, const Tally *tally, char units[UNITS_SIZE]) {
    static const char *const POWERS[] = {"", "", "^2", "^3"}, *const DERIVED[] = {"K", "1", "Pa"};
    if (is_derived(tally->quantity)) {
        snprintf(units, UNITS_SIZE, "%s", DERIVED[tally->quantity - QUANTITY_TEMPERATURE]);
        return;
    }
    const char *length = UNITS_NAMES[scene->units];
    int32_t per_length = tally->quantity == QUANTITY_FLUENCE ? -1 : 0;
    for (size_t kind = 0; kind < AXIS_KINDS; kind++)
        if (tally->axes[kind].bins && !is_pixel_axis(tally, kind)) per_length += AXIS_LENGTHS[kind];
    if (tally->quantity == QUANTITY_SENSITIVITY) per_length = -1;
    char divisors[UNITS_SIZE / 2]; /* each after a space */
    snprintf(divisors, sizeof divisors, "%s%s%s%s%s", per_length > 0 ? " " : "", per_length > 0 ? length : "",
             POWERS[per_length > 0 ? per_length : 0], tally->axes[AXIS_ANGLE].bins ? " sr" : "",
             tally->axes[AXIS_TIME].bins && tally->quantity != QUANTITY_SENSITIVITY ? " ns" : "");
    const char *above = per_length < 0 ? length : "1";
    if (!*divisors)
        snprintf(units, UNITS_SIZE, "%s", above);
    else
        snprintf(units, UNITS_SIZE, strchr(divisors + 1, ' ') ? "%s/(%s)" : "%s/%s", above, divisors + 1);
}

const char *axis_units(const Scene *scene, AxisKind kind) {
    switch (kind) {
    case AXIS_SOURCE:
    case AXIS_DETECTOR:
    case AXIS_STOKES:
    case AXIS_INCIDENT:
    case AXIS_ELEMENT: return "1";
    case AXIS_TIME: return "ns";
    case AXIS_ANGLE: return "deg";
    case AXIS_SPATIAL_FREQUENCY: return scene->units == UNITS_MM ? "1/mm" : "1/cm";
    case AXIS_MODULATION: return "MHz";
    default: return UNITS_NAMES[scene->units];
    }
}
