#include "scene/detector.h"
#include "transport/builder.h"

#include <math.h>

/* The share of a voxel by which single precision may misplace an exit. */
static const double ROUNDING = 0.01;

static void set_contact(const Builder *builder, const Detector *detector, DetectorModel *model) {
    const Geometry *geometry = &builder->scene->geometry;
    const Patch patch = detector_patch(geometry, detector);
    double margin = 0;
    for (size_t i = 0; i < 3; i++) {
        model->inward[i] = (float)patch.normal[i];
        margin += ROUNDING * fabs(patch.normal[i]) * geometry->spacing[i];
    }
    model->least_depth = (float)(patch.least_depth - margin);
    model->greatest_depth = (float)(patch.greatest_depth + margin);
    model->roughness = (float)patch.roughness;
}

static void set_flat(const Builder *builder, const Detector *detector, DetectorModel *model) {
    double frame[3][3];
    detector_frame(detector, frame);
    for (size_t i = 0; i < 9; i++) model->frame[i / 3][i % 3] = (float)frame[i / 3][i % 3];
    const bool is_round = detector->width == 0;
    if (!is_round) model->greatest_square = INFINITY;
    model->half_width = is_round ? INFINITY : (float)(detector->width / 2);
    model->half_height = is_round ? INFINITY : (float)(detector->height / 2);
    model->most_cosine = isfinite(detector->na) ? 0 : INFINITY;
    const bool is_apart =
        detector_place(&builder->scene->geometry, detector, (double[3]){0}) == DETECTOR_APART;
    model->kind = is_apart ? DETECTS_IN_FLIGHT : DETECTS_IN_CONTACT;
    if (!is_apart) set_contact(builder, detector, model);
}

DetectorModel detector_model(const Builder *builder, const Detector *detector) {
    DetectorModel model = {.kind = DETECTS_IN_BALL,
                           .least_square = (float)(detector->inner_radius * detector->inner_radius),
                           .greatest_square = (float)(detector->radius * detector->radius),
                           .na = (float)fmin(detector->na, ENDLESS),
                           .is_exclusive = detector->exclusive || detector->mask,
                           .is_mask = detector->mask};
    for (size_t i = 0; i < 3; i++)
        model.position[i] = (float)(detector->position[i] - builder->model->anchor[i]);
    if (detector->shape == DETECTOR_FLAT) set_flat(builder, detector, &model);
    model.detects_again = model.kind == DETECTS_IN_FLIGHT || builder->model->has_voids;
    return model;
}
