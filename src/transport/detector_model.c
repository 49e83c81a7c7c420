#include "scene/detector.h"
#include "scene/source.h"
#include "scene/symmetry.h"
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

/* A mask counts nothing, and a round detector that is upright on the beam's line has nothing to gain. */
static void set_turns(const Scene *scene, const Detector *detector, DetectorModel *model) {
    double center[2];
    if (detector->mask || !scene_averages_over_turns(scene, center)) return;
    const double *direction = detector->direction, width = detector->width, height = detector->height;
    const bool is_upright = direction[0] == 0 && direction[1] == 0;
    if (width == 0 && is_upright && detector->position[0] == center[0] && detector->position[1] == center[1])
        return;
    double radius = width == 0 ? detector->radius : sqrt(width * width + height * height) / 2;
    if (!is_upright) {
        double unit[3];
        unit_vector(direction, unit);
        if (model->kind == DETECTS_IN_FLIGHT)
            model->turned_height = (float)(radius * sqrt(unit[0] * unit[0] + unit[1] * unit[1]));
        else
            radius /= fabs(unit[2]); /* it sees the surface that its outline is cast on */
    }
    model->turned_radius = (float)fmin(radius, ENDLESS);
}

DetectorModel aperture_model(const Builder *builder, const Detector *detector) {
    DetectorModel model = {.kind = DETECTS_IN_BALL,
                           .least_square = (float)(detector->inner_radius * detector->inner_radius),
                           .greatest_square = (float)(detector->radius * detector->radius),
                           .na = (float)fmin(detector->na, ENDLESS),
                           .is_exclusive = detector->exclusive || detector->mask,
                           .is_mask = detector->mask,
                           .light = detector->light};
    for (size_t i = 0; i < 3; i++)
        model.position[i] = (float)(detector->position[i] - builder->model->anchor[i]);
    if (detector->shape == DETECTOR_FLAT) set_flat(builder, detector, &model);
    return model;
}

DetectorModel detector_model(const Builder *builder, const Detector *detector) {
    DetectorModel model = aperture_model(builder, detector);
    model.polarimeter = polarimeter_model(builder, &detector->polarimeter, detector);
    set_turns(builder->scene, detector, &model);
    model.detects_again = model.kind == DETECTS_IN_FLIGHT || builder->model->has_voids;
    return model;
}
