/* The scattering matrices, the polarisation of sources, and the frames in which it is read. */
#include "scene/angle.h"
#include "scene/camera.h"
#include "scene/detector.h"
#include "scene/phase.h"
#include "scene/polarisation.h"
#include "scene/source.h"
#include "scene/source_kind.h"
#include "scene/turn.h"
#include "scene/vector.h"
#include "transport/builder.h"

#include <math.h>
#include <string.h>

/* -1 if the volume's axes are a mirror image of the world's, in which U and V are given and read. */
static double handedness(const Scene *scene) {
    const Turn turn = scene_turn(scene);
    double third[3];
    cross_product(turn.axes[0], turn.axes[1], third);
    return dot_product(third, turn.axes[2]) < 0 ? -1 : 1;
}

bool add_polarisation(const Builder *builder) {
    const Scene *scene = builder->scene;
    Model *model = builder->model;
    if (!scene_is_polarised(scene)) return true;
    require_feature(builder, FEATURE_POLARISATION);
    model->handedness = (float)handedness(scene);
    model->cycles_states = has_mueller_tally(scene);
    model->source_is_fixed = false;
    const size_t count = (size_t)model->knot_count + 1;
    float *matrices = builder_add(builder, &model->matrices, MATRIX_RATIOS * count, sizeof *matrices);
    TRY(matrices);
    size_t knot = 0;
    for (const Medium *medium = scene->media; medium < scene->media + scene->media_count; medium++)
        for (size_t row = 0; row < medium->phase_table.rows; row++, knot++) {
            double ratios[MATRIX_RATIOS] = {0};
            if (medium_has_matrix(medium) && !medium->depolarises) medium_matrix(medium, row, ratios);
            for (size_t i = 0; i < 4; i++) matrices[4 * knot + i] = (float)ratios[i];
            matrices[4 * count + knot] = (float)ratios[4];
        }
    return true;
}

/* Q, U and V over I, no more than fully polarised. */
static void set_parameters(const double stokes[STOKES_PARAMETERS], double mirror, float parameters[3]) {
    const double intensity = fmax(stokes[0], sqrt(dot_product(stokes + 1, stokes + 1)));
    for (size_t i = 0; i < 3 && intensity > 0; i++)
        parameters[i] = (float)(stokes[i + 1] / intensity * (i ? mirror : 1));
}

void set_source_polarisation(const Builder *builder, const Source *source, SourceModel *model) {
    /* Without an `x_axis`, the width follows from the direction in the world. */
    const Turn turn = scene_turn(builder->scene);
    Source in_world = *source;
    double *vectors[] = {in_world.direction, in_world.x_axis, in_world.position, in_world.end};
    for (size_t i = source->kind->lacks_direction; i < sizeof vectors / sizeof *vectors; i++)
        turn_to_world(&turn, vectors[i]);
    double frame[3][3];
    source_frame(&in_world, frame);
    turn_to_array(&turn, frame[0]);
    turn_to_array(&turn, frame[2]);
    for (size_t i = 0; i < 3; i++) {
        model->stokes_axis[i] = (float)frame[0][i];
        model->stokes_pole[i] = (float)frame[2][i];
    }
    set_parameters(source->stokes, handedness(builder->scene), model->stokes);
}

PolarimeterModel polarimeter_model(const Builder *builder, const Polarimeter *meter, const Detector *own) {
    PolarimeterModel model = {.reads = meter->mueller        ? READS_MUELLER
                                       : meter->stokes       ? READS_STOKES
                                       : has_analyser(meter) ? READS_ANALYSER
                                                             : READS_POWER,
                              .is_meridian =
                                  meter->stokes == FRAME_MERIDIAN || meter->mueller == FRAME_MERIDIAN};
    if (model.reads == READS_POWER) return model;
    double frame[3][3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    const Turn turn = scene_turn(builder->scene);
    for (size_t i = 0; i < 3; i++) turn_to_array(&turn, frame[i]);
    if (own && own->shape == DETECTOR_FLAT) detector_frame(own, frame);
    for (size_t i = 0; i < 3; i++) {
        model.width[i] = (float)frame[0][i];
        model.pole[i] = (float)frame[2][i];
    }
    const double twice = 2 * meter->analyser.angle;
    const double linear[STOKES_PARAMETERS] = {1, signed_sine(90 - twice), signed_sine(twice), 0};
    set_parameters(meter->analyser.is_linear ? linear : meter->analyser.stokes, 1, model.analyser);
    return model;
}

PolarimeterModel tally_polarimeter(const Builder *builder, const Tally *tally) {
    const Detector lens = camera_lens(&tally->camera);
    return polarimeter_model(builder, &tally->polarimeter, is_image(tally) ? &lens : NULL);
}
