/* An instrument response, as the tables that irf.h reads. */
#include "scene/irf.h"
#include "scene/source.h"
#include "transport/builder.h"

#include <math.h>

/* Integrates a response up to times that never fall. */
typedef struct {
    const double *row, *last;
    double area; /* up to `row` */
} Integral;

static double area_until(Integral *sum, double time) {
    for (; sum->row < sum->last && sum->row[2] <= time; sum->row += 2)
        sum->area += (sum->row[2] - sum->row[0]) * (sum->row[1] + sum->row[3]) / 2;
    const double *row = sum->row, part = time - row[0];
    if (row == sum->last || part <= 0) return sum->area;
    return sum->area + part * (row[1] + (row[3] - row[1]) * part / (row[2] - row[0]) / 2);
}

static bool add_shares(const Builder *builder, const NumberTable *irf, const Axis *time, IrfModel *model) {
    const double width = axis_width(time), area = irf_area(irf), start = irf->values[0];
    model->span = (uint32_t)ceil(irf_duration(irf) / width) + 1;
    model->start = (float)((start - time->from) / width);
    float *shares =
        builder_add(builder, &model->table, (IRF_STEPS + 1) * (uint64_t)model->span, sizeof *shares);
    for (uint32_t step = 0; shares && step <= IRF_STEPS; step++) {
        Integral sum = {irf->values, irf->values + 2 * (irf->rows - 1), 0};
        double before = 0;
        for (uint32_t bin = 0; bin < model->span; bin++) {
            const double after = area_until(&sum, start + (bin + 1 - (double)step / IRF_STEPS) * width);
            shares[step * model->span + bin] = (float)(fmax(after - before, 0) / area);
            before = after;
        }
    }
    return shares != NULL;
}

/* The integral of the response times exp(2 pi i f t), for f in cycles per ns. A piece of width w about the
 * time m, with mean a and rise 2 b, gives w exp(2 pi i f m) (a sin x / x + i b (sin x - x cos x) / x^2),
 * where x = pi f w. */
static void transform(const NumberTable *irf, double frequency, double sum[2]) {
    sum[0] = sum[1] = 0;
    for (const double *row = irf->values; row < irf->values + 2 * (irf->rows - 1); row += 2) {
        const double width = row[2] - row[0], half = 180 * frequency * width, x = half * (M_PI / 180);
        const double sinc = x < 1e-3 ? 1 - x * x / 6 : signed_sine(half) / x;
        const double even = width * (row[1] + row[3]) / 2 * sinc;
        const double odd =
            width * (row[3] - row[1]) / 2 * (x < 1e-3 ? x / 3 : (sinc - signed_sine(90 - half)) / x);
        const double lag = 180 * frequency * (row[0] + row[2]);
        const double cosine = signed_sine(90 - lag), sine = signed_sine(lag);
        sum[0] += even * cosine - odd * sine;
        sum[1] += even * sine + odd * cosine;
    }
}

static bool add_gains(const Builder *builder, const NumberTable *irf, const Axis *modulation,
                      IrfModel *model) {
    const double area = irf_area(irf);
    float(*gains)[2] = builder_add(builder, &model->table, modulation->bins, sizeof *gains);
    for (uint64_t i = 0; gains && i < modulation->bins; i++) {
        double sum[2];
        transform(irf, modulation->frequencies[i] / 1000, sum);
        for (size_t part = 0; part < 2; part++) gains[i][part] = (float)(sum[part] / area);
    }
    return gains != NULL;
}

bool add_irf(const Builder *builder, const Detector *detector, DetectorPart part) {
    if (!detector->irf.rows || (part != DETECTED_TIME && part != DETECTED_MODULATION)) return true;
    const NumberTable irf = irf_trimmed(&detector->irf);
    IrfModel model = {.is_used = true};
    TRY(part == DETECTED_TIME ? add_shares(builder, &irf, &detector->time, &model)
                              : add_gains(builder, &irf, &detector->modulation, &model));
    BUILDER_ARRAY(builder, TallyModel, tallies)[builder->model->tally_count - 1].irf = model;
    return true;
}
