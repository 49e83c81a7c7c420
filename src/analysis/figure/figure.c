#include "analysis/figure/figure.h"

#include <math.h>
#include <stdlib.h>

/* A map longer than this against its width would be a sliver at true scale. */
static const double MOST_ELONGATION = 5;

/* The array doubles whenever its count is a power of two. */
bool outline_add(Outline *outline, const double from[2], const double to[2]) {
    if (!(outline->count & (outline->count - 1))) {
        Segment *more = reallocarray(outline->segments, 2 * outline->count + 1, sizeof *more);
        if (!more) return false;
        outline->segments = more;
    }
    outline->segments[outline->count++] = (Segment){{from[0], from[1]}, {to[0], to[1]}};
    return true;
}

double figure_error(const Figure *figure, size_t bin) {
    return figure->errors && isfinite(figure->errors[bin]) ? figure->errors[bin] : 0;
}

double figure_true_ratio(const Figure *figure) {
    const double ratio = (figure->up.to - figure->up.from) / (figure->across.to - figure->across.from);
    return figure->same_scale && fmax(ratio, 1 / ratio) <= MOST_ELONGATION ? ratio : 0;
}

double figure_edge(const FigureAxis *axis, size_t bin) {
    if (!axis->points) return axis->from + (axis->to - axis->from) * (double)bin / (double)axis->bins;
    if (axis->bins == 1) return bin ? axis->to : axis->from;
    /* The outer edges lie half a step beyond the outer points. */
    const size_t after = bin == 0 ? 1 : bin == axis->bins ? bin - 1 : bin;
    const double share = 0.5 + (double)bin - (double)after, one = axis->points[after - 1],
                 other = axis->points[after];
    return axis->logarithmic ? one * pow(other / one, share) : one + (other - one) * share;
}
