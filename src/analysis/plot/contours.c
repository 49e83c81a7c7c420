#include "analysis/plot/contours.h"

#include "analysis/figure/isolines.h"
#include "analysis/query/level.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { DEFAULT_DECADES = 4 };

/* A Jacobian or a phase may be negative. Units without energy, such as degrees, need no conversion. */
static bool read_level(const char *text, const char *units, double *level, TurbidError *error) {
    char *end = NULL;
    *level = strtod(text, &end);
    const char *typed = end + strspn(end, " ");
    if (end > text && isfinite(*level) && (*typed ? strcmp(typed, units) == 0 : !strpbrk(units, "JW")))
        return true;
    const bool is_negative = *text == '-';
    TRY(level_parse(OPTION("contour"), text + is_negative, units, level, error));
    if (is_negative) *level = -*level;
    return true;
}

/* The powers of ten below the value of greatest magnitude, with its sign. */
static void choose_decades(const Figure *figure, Contours *contours) {
    double peak = 0;
    for (size_t cell = 0; cell < figure_value_count(figure); cell++)
        if (fabs(figure->values[cell]) > fabs(peak)) peak = figure->values[cell];
    for (; peak != 0 && contours->count < DEFAULT_DECADES; contours->count++)
        contours->items[contours->count].level =
            copysign(pow(10, ceil(log10(fabs(peak))) - 1 - (double)contours->count), peak);
}

bool contours_add(Contours *contours, const PlotOptions *options, Figure *figure, TurbidError *error) {
    const char *units = figure->quantity.units;
    for (const char *const *text = options->contours; text && *text; text++) {
        if (contours->count == MAX_CONTOURS)
            return refuse(error, OPTION("contour") " may be given at most %d times", MAX_CONTOURS);
        TRY(read_level(*text, units, &contours->items[contours->count++].level, error));
    }
    if (options->over && !contours->count) choose_decades(figure, contours);
    if (figure->subtitle) text_list(&contours->subtitle, "%s", figure->subtitle);
    if (options->over) text_list(&contours->subtitle, "contours of %s", figure->quantity.name);
    for (Contour *contour = contours->items; contour < contours->items + contours->count; contour++) {
        contour->units = units;
        if (!isolines_trace(figure, contour)) return fail(error, "out of memory");
        if (!contour->lines.count && has_entries(options->contours))
            text_list(&contours->subtitle, "no contour at %g %s", contour->level,
                      strcmp(units, "1") != 0 ? units : "");
    }
    isolines_place_labels(figure, contours->items, contours->count);
    if (*contours->subtitle.chars) figure->subtitle = contours->subtitle.chars;
    figure->contours = contours->items;
    figure->contour_count = contours->count;
    return true;
}

void contours_free(Contours *contours) {
    for (size_t i = 0; i < contours->count; i++) free(contours->items[i].lines.segments);
}
