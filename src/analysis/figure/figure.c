#include "analysis/figure/figure.h"

#include <math.h>

double figure_edge(const FigureAxis *axis, size_t bin) {
    if (!axis->points) return axis->from + (axis->to - axis->from) * (double)bin / (double)axis->bins;
    if (axis->bins == 1) return bin ? axis->to : axis->from;
    /* The outer edges lie half a step beyond the outer points. */
    const size_t after = bin == 0 ? 1 : bin == axis->bins ? bin - 1 : bin;
    const double share = 0.5 + (double)bin - (double)after, one = axis->points[after - 1],
                 other = axis->points[after];
    return axis->logarithmic ? one * pow(other / one, share) : one + (other - one) * share;
}
