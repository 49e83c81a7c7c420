#include "analysis/figure/light.h"

#include "analysis/figure/scale.h"

#include <math.h>

static const double MARGIN_SHARE = 0.08, LEAST_MARGIN_BINS = 3;
/* Cropping must take off more than this share of an axis. */
static const double LEAST_GAIN = 0.15;
/* A narrow beam keeps its surroundings: this share of its length. */
static const double LEAST_WIDTH = 0.5;

static void find_lit_box(const Figure *figure, double box[2][2]) {
    const Scale scale = colour_scale(figure);
    for (size_t way = 0; way < 2; way++) {
        box[way][0] = INFINITY;
        box[way][1] = -INFINITY;
    }
    for (size_t cell = 0; cell < figure_value_count(figure); cell++) {
        if (!scale_shows(scale, figure->values[cell])) continue;
        const size_t bins[2] = {cell % figure->across.bins, cell / figure->across.bins};
        for (size_t way = 0; way < 2; way++) {
            box[way][0] = fmin(box[way][0], figure_edge(figure_axis_of(figure, way), bins[way]));
            box[way][1] = fmax(box[way][1], figure_edge(figure_axis_of(figure, way), bins[way] + 1));
        }
    }
}

void light_extent(const Figure *figure, double extent[2][2]) {
    double box[2][2];
    find_lit_box(figure, box);
    for (size_t way = 0; way < 2; way++) {
        const FigureAxis *axis = figure_axis_of(figure, way);
        const double whole = axis->to - axis->from, lit = box[way][1] - box[way][0];
        double margin = fmax(MARGIN_SHARE * lit, LEAST_MARGIN_BINS * whole / (double)axis->bins);
        if (figure->same_scale)
            margin = fmax(margin, (LEAST_WIDTH * (box[1 - way][1] - box[1 - way][0]) - lit) / 2);
        const double from = fmax(box[way][0] - margin, axis->from), to = fmin(box[way][1] + margin, axis->to);
        const bool crops = lit > 0 && to - from < (1 - LEAST_GAIN) * whole;
        extent[way][0] = crops ? from : axis->from;
        extent[way][1] = crops ? to : axis->to;
    }
}
