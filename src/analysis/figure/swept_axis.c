#include "analysis/figure/swept_axis.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool is_monotonic(const double *points, size_t count) {
    for (size_t i = 1; i < count; i++)
        if (!((points[i] - points[i - 1]) * (points[1] - points[0]) > 0)) return false;
    return true;
}

/* Whether the middle values lie nearer to even steps in the logarithm than to even steps. */
static bool is_logarithmic(const double *points, size_t count) {
    const double first = points[0], last = points[count - 1];
    if (count < 3 || fmin(first, last) <= 0 || fmax(first / last, last / first) < 5) return false;
    const size_t middle = count / 2;
    const double share = (double)middle / (double)(count - 1);
    return fabs(log(points[middle] / first) / log(last / first) - share) <
           fabs((points[middle] - first) / (last - first) - share);
}

bool swept_axis_make(const SweptKey *key, size_t count, const char *units, SweptAxis *axis,
                     TurbidError *error) {
    double *points = axis->points = calloc(count, sizeof *points);
    axis->names = (char **)calloc(count, sizeof(char *));
    if (!points || !axis->names) return fail(error, "out of memory");
    FigureAxis *drawn = &axis->drawn;
    *drawn = (FigureAxis){{key->name, units}, .bins = count, .points = points};
    for (size_t i = 0; i < count; i++) {
        Text name = swept_text(key, i);
        points[i] = swept_number(key, i);
        if (key->is_numeric && !key->is_label && strchr(name.chars, '.'))
            snprintf(name.chars, sizeof name.chars, "%g", points[i]);
        axis->names[i] = strdup(name.chars);
        if (!axis->names[i]) return fail(error, "out of memory");
    }
    if (is_monotonic(points, count))
        drawn->logarithmic = is_logarithmic(points, count);
    else {
        for (size_t i = 0; i < count; i++) points[i] = (double)i;
        drawn->names = (const char *const *)axis->names;
    }
    drawn->from = fmin(figure_edge(drawn, 0), figure_edge(drawn, count));
    drawn->to = fmax(figure_edge(drawn, 0), figure_edge(drawn, count));
    return true;
}

void swept_axis_free(SweptAxis *axis) {
    for (size_t i = 0; axis->names && i < axis->drawn.bins; i++) free(axis->names[i]);
    free((void *)axis->names);
    free(axis->points);
}
