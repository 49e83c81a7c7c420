#include "analysis/figure/scale.h"

#include <math.h>

/* The share of a map's non-zero bins that may lie below its logarithmic scale: a few faint ones would
 * otherwise take up half the colours. */
static const double FAINT_SHARE = 0.005;
/* A Jacobian peaks at its optodes, and is some decades weaker in the depth that matters. */
static const double KNEE_SHARE = 1e-4;
/* The least step along a linear colour bar that the eye sees. */
static const double VISIBLE_SHARE = 0.005;

static Scale whole_decades(Scale scale) {
    return (Scale){pow(10, ceil(log10(scale.low)) - 1), pow(10, floor(log10(scale.high)) + 1),
                   .logarithmic = true};
}

/* Spans the values and the top of their band. A logarithmic scale would show negative light as none, so that
 * takes a range that leaves it out. */
static Scale span_of(const Figure *figure) {
    const ValueRange *range = &figure->range;
    double least = 0, least_nonzero = INFINITY, greatest = 0;
    for (size_t bin = 0; bin < figure_value_count(figure); bin++) {
        const double value = figure->values[bin];
        least = fmin(least, value < 0 && is_curve(figure) ? value - figure_error(figure, bin) : value);
        if (value > 0) least_nonzero = fmin(least_nonzero, value);
        greatest = fmax(greatest, value + figure_error(figure, bin));
    }
    const bool is_positive =
        (range->has_low ? range->low > 0 : least == 0) && !(range->has_high && range->high <= 0);
    if (figure->linear || !is_positive || isinf(least_nonzero))
        return (Scale){.low = least, .high = greatest > least ? greatest : 1};
    return (Scale){least_nonzero, greatest, .logarithmic = true};
}

/* An end that is given may lie beyond all values, and then pushes the other along. */
static Scale within_range(Scale scale, const ValueRange *range) {
    const double width = scale.high - scale.low;
    if (range->has_low) scale.low = range->low;
    if (range->has_high) scale.high = range->high;
    if (scale.low < scale.high) return scale;
    if (range->has_low)
        scale.high = scale.logarithmic ? 10 * scale.low : scale.low + fmax(width, fabs(scale.low));
    else
        scale.low = scale.logarithmic ? scale.high / 10 : scale.high - fmax(width, fabs(scale.high));
    return scale;
}

Scale curve_scale(const Figure *figure) {
    Scale scale = span_of(figure);
    if (scale.logarithmic)
        scale = whole_decades(scale);
    else
        scale.high += 0.05 * (scale.high - scale.low);
    return within_range(scale, &figure->range);
}

static size_t count_lit_below(const Figure *figure, double limit) {
    size_t count = 0;
    for (size_t bin = 0; bin < figure_value_count(figure); bin++)
        count += figure->values[bin] > 0 && figure->values[bin] < limit;
    return count;
}

static Scale without_faintest(const Figure *figure, Scale scale) {
    const size_t faint = (size_t)(FAINT_SHARE * (double)count_lit_below(figure, INFINITY));
    while (count_lit_below(figure, 2 * scale.low) <= faint) scale.low *= 2;
    /* Only powers of ten are labelled, and a bar needs two labels. */
    return scale.high < 100 * scale.low ? whole_decades(scale) : scale;
}

Scale colour_scale(const Figure *figure) {
    Scale scale = span_of(figure);
    if (scale.logarithmic) scale = figure->is_scene ? whole_decades(scale) : without_faintest(figure, scale);
    if (scale.low < 0) {
        scale.high = figure->range.has_high && figure->range.high > 0 ? figure->range.high
                                                                      : fmax(scale.high, -scale.low);
        scale.low = -scale.high;
    }
    scale = within_range(scale, &figure->range);
    scale.diverges = scale.low < 0 && scale.high > 0;
    if (scale.diverges && !figure->linear)
        scale.knee = pow(10, ceil(log10(KNEE_SHARE * fmax(scale.high, -scale.low))));
    return scale;
}

double scale_place(Scale scale, double value) {
    if (scale.knee > 0) return asinh(value / scale.knee);
    return scale.logarithmic && !(value > 0) ? NAN : value;
}

bool scale_shows(Scale scale, double value) {
    if (scale.logarithmic) return value >= scale.low;
    if (scale.knee > 0) return fabs(value) >= scale.knee / 2;
    const double dark = fmin(fmax(scale.low, 0), scale.high),
                 shown = fmin(fmax(value, scale.low), scale.high);
    return !isnan(value) && fabs(shown - dark) >= VISIBLE_SHARE * (scale.high - scale.low);
}
