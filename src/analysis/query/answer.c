#include "analysis/query/answer.h"

#include <math.h>
#include <string.h>

static void print_amount(FILE *stream, Amount amount, double error, int digits, const char *units) {
    if (!isnan(amount.value))
        fprintf(stream, "%.*g", digits, amount.value);
    else if (amount.least > 0 && isfinite(amount.most))
        fprintf(stream, "between %.*g and %.*g", digits, amount.least, digits, amount.most);
    else if (amount.least > 0)
        fprintf(stream, "at least %.*g", digits, amount.least);
    else if (isfinite(amount.most))
        fprintf(stream, "at most %.*g", digits, amount.most);
    else {
        fputs("unknown", stream);
        return;
    }
    if (!isnan(amount.value) && !isnan(error)) fprintf(stream, " +- %.2g", error);
    if (strcmp(units, "1") != 0) fprintf(stream, *units == '%' ? "%s" : " %s", units);
}

static void print_line(FILE *stream, const char *name, Amount amount, double error, const char *units) {
    fprintf(stream, "  %-11s ", name);
    print_amount(stream, amount, error, 7, units);
    fputc('\n', stream);
}

static double mean_error(const Dose *dose) {
    return isnan(dose->mean.value) ? NAN : dose->error / dose->measure;
}

void answer_print(FILE *stream, const View *view, const Selection *selection, const Dose *dose) {
    const MeasureWords measure = measure_words(view);
    fputs(selection_describe(selection, view).chars, stream);
    if (dose->declared) fprintf(stream, ", region %s", dose->declared->name);
    fputc('\n', stream);
    print_line(stream, "integral", dose->integral, dose->error, view->integral_units);
    print_line(stream, "mean", dose->mean, mean_error(dose), view->units);
    print_line(stream, "min", dose->min, NAN, view->units);
    print_line(stream, "max", dose->max, NAN, view->units);
    print_line(stream, measure.name, (Amount){dose->measure, 0, INFINITY}, NAN, measure.units);
    if (!isnan(dose->threshold)) {
        const Amount share = dose->fraction;
        fprintf(stream, "  %-11s ", "above");
        print_amount(stream, dose->above, NAN, 7, measure.units);
        fputs(" (", stream);
        print_amount(stream, (Amount){100 * share.value, 100 * share.least, 100 * share.most}, NAN, 4, "%");
        fprintf(stream, ") with at least %.7g %s\n", dose->threshold, view->units);
    }
    if (*dose->why_bounded.chars) fprintf(stream, "bounds, because %s\n", dose->why_bounded.chars);
    if (dose->no_error) fprintf(stream, "no error bar: %s\n", dose->no_error);
}

static void put_bounds(Json line, const char *key, Amount amount) {
    if (!isnan(amount.value)) return;
    const Json bounds = put_list(line, key);
    put_real(bounds, NULL, amount.least);
    put_real(bounds, NULL, amount.most);
}

char *answer_json(const View *view, const Dose *dose) {
    const bool has_threshold = !isnan(dose->threshold);
    bool failed;
    const Json line = json_line_begin(&failed);
    put_real(line, "integral", dose->integral.value);
    put_real(line, "mean", dose->mean.value);
    put_real(line, "min", dose->min.value);
    put_real(line, "max", dose->max.value);
    put_real(line, "measure", dose->measure);
    if (has_threshold) {
        put_real(line, "threshold", dose->threshold);
        put_real(line, "measure_above", dose->above.value);
        put_real(line, "fraction_above", dose->fraction.value);
    }
    put_bounds(line, "integral_bounds", dose->integral);
    put_bounds(line, "mean_bounds", dose->mean);
    put_bounds(line, "min_bounds", dose->min);
    put_bounds(line, "max_bounds", dose->max);
    if (has_threshold) {
        put_bounds(line, "measure_above_bounds", dose->above);
        put_bounds(line, "fraction_above_bounds", dose->fraction);
    }
    put_text(line, "bounds_because", *dose->why_bounded.chars ? dose->why_bounded.chars : NULL);
    put_real(line, "integral_stderr", dose->error);
    put_real(line, "mean_stderr", mean_error(dose));
    put_text(line, "no_stderr_because", dose->no_error);
    put_text(line, "region", dose->declared ? dose->declared->name : NULL);
    put_text(line, "units", view->units);
    put_text(line, "integral_units", view->integral_units);
    put_text(line, "measure_units", measure_words(view).units);
    return json_line_finish(line);
}
