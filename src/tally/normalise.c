#include "tally/normalise.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

const char *const TOTAL_NAMES[TOTAL_OF_REGIONS] = {"specular", "absorbed", "escaped",   "missed",
                                                   "expired",  "roulette", "reflected", "transmitted"};
/* The power of length in the measure of each axis's bins. */
static const int32_t AXIS_LENGTHS[AXIS_KINDS] = {
    [AXIS_X] = 1, [AXIS_Y] = 1, [AXIS_Z] = 1, [AXIS_R] = 2, [AXIS_RADIUS] = 3};

size_t balance_count(const Scene *scene) {
    return scene->geometry.type == GEOMETRY_LAYERS ? TOTAL_OF_REGIONS : TOTAL_KINDS;
}

size_t balance_estimate(const Scene *scene, const Sums *sums, BalanceEntry entries[MAX_BALANCE_ENTRIES]) {
    const size_t count = scene->sweep ? 0 : balance_count(scene);
    for (size_t total = 0; total < count; total++)
        entries[total] = (BalanceEntry){TOTAL_NAMES[total], sums_estimate(sums, total, WEIGHT_QUANTUM)};
    return count;
}

size_t absorbing_regions(const Layout *layout) {
    return layout->totals > TOTAL_OF_REGIONS ? layout->totals - TOTAL_OF_REGIONS : 0;
}

Estimate region_absorption(const Sums *sums, size_t region) {
    return sums_estimate(sums, TOTAL_OF_REGIONS + region, WEIGHT_QUANTUM);
}

static double axis_measure(AxisKind kind, const Axis *axis, uint64_t bin) {
    const double width = (axis->to - axis->from) / (double)axis->bins;
    const double inner = axis->from + width * (double)bin, outer = inner + width;
    switch (kind) {
    case AXIS_SOURCE: return 1 / (double)axis->bins; /* its share of the photons */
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
        measure *= axis_measure((AxisKind)kind, axis, bin % axis->bins);
        bin /= axis->bins;
    }
    return measure;
}

/* The standard error of a times the first part plus b times the second. The third is their sum. */
static double error_along(const Estimate parts[TRANSFORM_PARTS], double a, double b) {
    const double cosine = pow(parts[PART_COSINE].error, 2), sine = pow(parts[PART_SINE].error, 2);
    const double twice_covariance = pow(parts[PART_SUM].error, 2) - cosine - sine;
    const double variance = a * a * cosine + b * b * sine + a * b * twice_covariance;
    return variance < 0 ? 0 : sqrt(variance);
}

/* A ratio, whose error to first order is that of the weighted path less the ratio times the weight. */
Estimate detector_path(const Layout *layout, const Sums *sums, size_t detector, size_t source,
                       size_t tissue) {
    const uint64_t first =
        layout->detector_paths[detector] + (source * absorbing_regions(layout) + tissue) * PATH_PARTS;
    const Estimate weighted = sums_estimate(sums, first + PATH_WEIGHTED, 1);
    const Estimate weight =
        sums_estimate(sums, layout->detectors[detector][DETECTED_POWER].first + source, 1);
    if (!(weight.mean > 0)) return (Estimate){NAN, NAN};
    const Estimate parts[] = {weighted, weight, sums_estimate(sums, first + PATH_PLUS_WEIGHT, 1)};
    const double ratio = weighted.mean / weight.mean;
    const double unit = layout->path_quanta[detector] / layout->detectors[detector][DETECTED_POWER].quantum;
    return (Estimate){ratio * unit, error_along(parts, 1, -ratio) / weight.mean * unit};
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

Divisor bin_divisor(const Tally *tally, const TallyLayout *layout, const Sums *head, uint64_t bin) {
    if (tally->quantity != QUANTITY_SENSITIVITY) return (Divisor){{1, 0}, layout->bins};
    const uint64_t bins = layout->bins / tally_pairs(tally), pair = bin / bins;
    return (Divisor){sums_estimate(head, signal_counter(tally, layout, pair), WEIGHT_QUANTUM),
                     (pair + 1) * bins};
}

/* The sums lack the covariance of the two. They rise together, so leaving it out errs on the large side. */
static Estimate per_signal(Estimate weighted_path, Estimate signal) {
    if (!(signal.mean > 0)) return (Estimate){NAN, NAN};
    const double ratio = weighted_path.mean / signal.mean;
    return (Estimate){ratio, hypot(weighted_path.error, ratio * signal.error) / signal.mean};
}

Estimate divided_bin(const Tally *tally, const TallyLayout *layout, const Sums *window,
                     const Divisor *divisor, Component component, uint64_t bin) {
    const uint64_t counter = bin_counter(tally, layout, bin);
    if (tally->quantity == QUANTITY_SENSITIVITY)
        return per_signal(sums_estimate(window, counter, layout->quantum), divisor->signal);
    const double scale = layout->quantum / bin_measure(tally, bin);
    if (!tally_frequencies(tally)) return sums_estimate(window, counter, scale);
    Estimate parts[TRANSFORM_PARTS];
    for (size_t part = 0; part < TRANSFORM_PARTS; part++)
        parts[part] = sums_estimate(window, counter + part, scale);
    return polar_estimate(parts, component, tally->axes[AXIS_MODULATION].bins);
}

Estimate bin_estimate(const Tally *tally, const TallyLayout *layout, const Sums *sums, Component component,
                      uint64_t bin) {
    const Divisor divisor = bin_divisor(tally, layout, sums, bin);
    return divided_bin(tally, layout, sums, &divisor, component, bin);
}

/* How many bins in a row have one measure and adjacent counters. */
static uint64_t even_row(const Tally *tally) {
    if (tally_frequencies(tally)) return 1;
    for (size_t kind = AXIS_KINDS; kind-- > 0;)
        if (tally->axes[kind].bins)
            return kind == AXIS_ANGLE || kind == AXIS_R || kind == AXIS_RADIUS ? 1 : tally->axes[kind].bins;
    return 1;
}

/* Of bins within one even row and one divisor. */
static void row_estimate(const Tally *tally, const TallyLayout *layout, const Sums *sums,
                         const Divisor *divisor, Range bins, double *values, double *errors) {
    const uint64_t first = bin_counter(tally, layout, bins.first);
    const double scale = layout->quantum / bin_measure(tally, bins.first);
    for (uint64_t i = 0; i < range_size(bins); i++) {
        Estimate value = sums_estimate(sums, first + i, scale);
        if (tally->quantity == QUANTITY_SENSITIVITY) value = per_signal(value, divisor->signal);
        values[i] = value.mean;
        errors[i] = value.error;
    }
}

void bins_estimate(const Tally *tally, const TallyLayout *layout, const Sums *sums, Component component,
                   Range bins, double *values, double *errors) {
    const uint64_t row = even_row(tally);
    Divisor divisor = {0};
    for (uint64_t bin = bins.first, end; bin < bins.end; bin = end) {
        if (bin >= divisor.end) divisor = bin_divisor(tally, layout, sums, bin);
        const uint64_t at = bin - bins.first;
        end = bin - bin % row + row;
        if (end > bins.end) end = bins.end;
        if (end > divisor.end && divisor.end > bin) end = divisor.end;
        if (row > 1) {
            row_estimate(tally, layout, sums, &divisor, (Range){bin, end}, values + at, errors + at);
        } else {
            const Estimate value = divided_bin(tally, layout, sums, &divisor, component, bin);
            values[at] = value.mean;
            errors[at] = value.error;
        }
    }
}

void tally_estimate(const Tally *tally, const TallyLayout *layout, const Sums *sums, uint64_t first,
                    uint64_t end, double *mean, double *error) {
    for (uint64_t bin = first; bin < end; bin++) {
        const Estimate value = bin_estimate(tally, layout, sums, COMPONENT_MEAN, bin);
        mean[bin - first] = value.mean;
        error[bin - first] = value.error;
    }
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
    place->first += layout->cells * layout->width;
    place->bins = tally_bins(outside);
    place->cells = tally_pairs(tally);
}

void tally_units(const Scene *scene, const Tally *tally, char units[UNITS_SIZE]) {
    static const char *const POWERS[] = {"", "", "^2", "^3"};
    const char *length = UNITS_NAMES[scene->units];
    int32_t per_length = tally->quantity == QUANTITY_FLUENCE ? -1 : 0;
    for (size_t kind = 0; kind < AXIS_KINDS; kind++)
        if (tally->axes[kind].bins) per_length += AXIS_LENGTHS[kind];
    if (tally->quantity == QUANTITY_SENSITIVITY) per_length = -1;
    char divisors[UNITS_SIZE / 2]; /* each after a space */
    snprintf(divisors, sizeof divisors, "%s%s%s%s%s", per_length > 0 ? " " : "", per_length > 0 ? length : "",
             POWERS[per_length > 0 ? per_length : 0], tally->axes[AXIS_ANGLE].bins ? " sr" : "",
             tally->axes[AXIS_TIME].bins ? " ns" : "");
    const char *above = per_length < 0 ? length : "1";
    if (!*divisors)
        snprintf(units, UNITS_SIZE, "%s", above);
    else
        snprintf(units, UNITS_SIZE, strchr(divisors + 1, ' ') ? "%s/(%s)" : "%s/%s", above, divisors + 1);
}

const char *axis_units(const Scene *scene, AxisKind kind) {
    switch (kind) {
    case AXIS_SOURCE:
    case AXIS_DETECTOR: return "1";
    case AXIS_TIME: return "ns";
    case AXIS_ANGLE: return "deg";
    case AXIS_SPATIAL_FREQUENCY: return scene->units == UNITS_MM ? "1/mm" : "1/cm";
    case AXIS_MODULATION: return "MHz";
    default: return UNITS_NAMES[scene->units];
    }
}
