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
    print_line(stream, measure.name, (Amount){.value = dose->measure}, NAN, measure.units);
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

static void print_number(FILE *stream, const char *key, double value) {
    fprintf(stream, ", \"%s\": ", key);
    print_real(stream, value);
}

static void print_text(FILE *stream, const char *key, const char *text) {
    fprintf(stream, ", \"%s\": ", key);
    if (text)
        print_name(stream, text);
    else
        fputs("null", stream);
}

static void print_bounds(FILE *stream, const Dose *dose) {
    const struct {
        const char *key;
        Amount amount;
    } all[] = {
        {"integral", dose->integral}, {"mean", dose->mean},           {"min", dose->min},
        {"max", dose->max},           {"measure_above", dose->above}, {"fraction_above", dose->fraction}};
    for (size_t i = 0; i < (isnan(dose->threshold) ? 4 : 6); i++) {
        if (!isnan(all[i].amount.value)) continue;
        fprintf(stream, ", \"%s_bounds\": [", all[i].key);
        print_real(stream, all[i].amount.least);
        fputs(", ", stream);
        print_real(stream, all[i].amount.most);
        fputc(']', stream);
    }
    print_text(stream, "bounds_because", *dose->why_bounded.chars ? dose->why_bounded.chars : NULL);
}

void answer_print_json(FILE *stream, const View *view, const Dose *dose) {
    const MeasureWords measure = measure_words(view);
    fputs("{\"integral\": ", stream);
    print_real(stream, dose->integral.value);
    print_number(stream, "mean", dose->mean.value);
    print_number(stream, "min", dose->min.value);
    print_number(stream, "max", dose->max.value);
    print_number(stream, "measure", dose->measure);
    if (!isnan(dose->threshold)) {
        print_number(stream, "threshold", dose->threshold);
        print_number(stream, "measure_above", dose->above.value);
        print_number(stream, "fraction_above", dose->fraction.value);
    }
    print_bounds(stream, dose);
    print_number(stream, "integral_stderr", dose->error);
    print_number(stream, "mean_stderr", mean_error(dose));
    print_text(stream, "no_stderr_because", dose->no_error);
    print_text(stream, "region", dose->declared ? dose->declared->name : NULL);
    print_text(stream, "units", view->units);
    print_text(stream, "integral_units", view->integral_units);
    print_text(stream, "measure_units", measure.units);
    fputs("}\n", stream);
}
