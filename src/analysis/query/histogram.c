#include "analysis/query/histogram.h"

#include "analysis/figure/picture.h"
#include "analysis/query/cover.h"
#include "formats/export_file.h"

#include <math.h>

static const Format FORMAT_HISTOGRAM = {".csv", "),share (%)\n", "a histogram that turbid wrote"};

static double level(const Histogram *histogram, size_t step) {
    return step == HISTOGRAM_STEPS ? histogram->top : histogram->top * (double)step / HISTOGRAM_STEPS;
}

static double percent(const Histogram *histogram, size_t step) {
    return 100 * (histogram->at_least[step] / histogram->measure);
}

/* A value counts at the highest level that it reaches, whichever way the division rounded. */
static void count(void *context, const CoveredBin *bin) {
    Histogram *histogram = context;
    const double value = bin->value;
    if (value < 0) {
        histogram->measure += bin->share * bin->measure;
        return;
    }
    size_t step = (size_t)fmin(fmax(value, 0) / histogram->top * HISTOGRAM_STEPS + 1, HISTOGRAM_STEPS);
    while (step && value < level(histogram, step)) step--;
    histogram->at_least[step] += bin->share * bin->measure;
}

bool histogram_measure(View *view, const Selection *selection, double top, Histogram *histogram,
                       TurbidError *error) {
    *histogram = (Histogram){.top = top > 0 ? top : 1};
    if (!selection_walk(view, selection, count, histogram, error)) return false;
    for (size_t step = HISTOGRAM_STEPS; step-- > 0;)
        histogram->at_least[step] += histogram->at_least[step + 1];
    histogram->measure += histogram->at_least[0];
    return true;
}

bool histogram_check_name(const char *path, TurbidError *error) {
    TurbidError unused;
    return format_matches(&FORMAT_HISTOGRAM, path) || picture_check_name(path, &unused) ||
           refuse(error, "cannot write a histogram to '%s': the name must end in .csv, .png, .svg or .pdf",
                  path);
}

typedef struct {
    const Histogram *histogram;
    const View *view;
} Table;

static bool write_table(FILE *stream, void *content, TurbidError *error) {
    (void)error;
    const Table *table = content;
    const MeasureWords measure = measure_words(table->view);
    fprintf(stream, "at_least (%s),%s (%s),share (%%)\n", table->view->units, measure.name, measure.units);
    for (size_t step = 0; step <= HISTOGRAM_STEPS; step++)
        fprintf(stream, "%.17g,%.17g,%.17g\n", level(table->histogram, step),
                table->histogram->at_least[step], percent(table->histogram, step));
    return true;
}

bool histogram_write(const Histogram *histogram, const View *view, const Selection *selection,
                     double threshold, const char *path, TurbidError *error) {
    if (format_matches(&FORMAT_HISTOGRAM, path))
        return format_write(&FORMAT_HISTOGRAM, path, write_table, &(Table){histogram, view}, error);
    double shares[HISTOGRAM_STEPS];
    for (size_t step = 0; step < HISTOGRAM_STEPS; step++) shares[step] = percent(histogram, step);
    char name[NAME_SIZE];
    snprintf(name, sizeof name, "%s with at least this value", measure_words(view).name);
    const Text title = selection_describe(selection, view);
    const Figure figure = {.title = title.chars,
                           .across = {{view->series.quantity, view->units},
                                      0,
                                      histogram->top,
                                      HISTOGRAM_STEPS,
                                      .marks = {threshold},
                                      .mark_count = threshold > 0 && threshold < histogram->top},
                           .quantity = {name, "%"},
                           .values = shares,
                           .linear = true};
    return picture_write(&figure, path, error);
}
