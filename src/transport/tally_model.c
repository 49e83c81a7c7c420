#include "tally/layout.h"
#include "transport/builder.h"

#include <math.h>

static AxisModel axis_model(const Builder *builder, const Tally *tally, AxisKind kind) {
    const Axis *axis = &tally->axes[kind];
    const double scale = (double)axis->bins / (axis->to - axis->from);
    const double start = kind >= AXIS_X && kind <= AXIS_Z ? builder->anchor[kind - AXIS_X] : 0;
    AxisModel model = {.kind = kind,
                       .cells = (uint32_t)axis_cells(tally, kind),
                       .last_cell = (uint32_t)axis->bins,
                       .scale =
                           (float)(kind == AXIS_TIME ? scale / scene_light_speed(builder->scene) : scale),
                       .offset = (float)((start - axis->from) * scale)};
    for (size_t i = 0; i < 3; i++) model.center[i] = (float)(axis->center[i] - builder->anchor[i]);
    return model;
}

static bool add_frequencies(Builder *builder, const Tally *tally, TallyModel *model) {
    const Axis *axis = tally_frequencies(tally);
    if (!axis) return true;
    const bool is_modulation = axis == &tally->axes[AXIS_MODULATION];
    model->transformed = is_modulation ? AXIS_TIME : AXIS_X;
    model->frequency_count = (uint32_t)axis->bins;
    const double scale =
        is_modulation ? 1e-3 / scene_light_speed(builder->scene) : 1; /* MHz are per 1000 ns */
    float *turns = builder_add(builder, &model->frequencies, axis->bins, sizeof *turns);
    for (uint64_t i = 0; turns && i < axis->bins; i++) turns[i] = (float)(axis->frequencies[i] * scale);
    return turns != NULL;
}

static TallyModel *tally_models(const Builder *builder) {
    return (void *)(builder->model->data + builder->model->tallies);
}

static bool append(Builder *builder, const Tally *tally, const TallyLayout *layout) {
    TallyModel model = {.quantity = tally->quantity,
                        .first_counter = layout->first,
                        .cells = (uint32_t)layout->cells,
                        .counts_per_unit = (float)(1 / layout->quantum),
                        .has_overflow = tally->overflow,
                        .outside_cells = (uint32_t)tally_pairs(tally),
                        .parent = NO_PARENT};
    for (AxisKind kind = 0; !is_frequency(kind); kind++)
        if (tally->axes[kind].bins && !(tally->on_voxels && kind >= AXIS_X))
            model.axes[model.axis_count++] = axis_model(builder, tally, kind);
    const bool is_always_timed =
        builder->scene->geometry.type == GEOMETRY_VOXELS && is_on_surface(tally->quantity);
    if ((tally->axes[AXIS_TIME].bins || tally->axes[AXIS_MODULATION].bins) && !is_always_timed)
        require_level(builder->model, LEVEL_TIMED);
    if (tally->axes[AXIS_SOURCE].bins && !is_on_surface(tally->quantity))
        require_level(builder->model, LEVEL_RICH);
    if (tally->on_voxels)
        model.voxel_cells =
            (uint32_t)(axis_cells(tally, AXIS_X) * axis_cells(tally, AXIS_Y) * axis_cells(tally, AXIS_Z));
    else if (builder->scene->geometry.type == GEOMETRY_VOXELS && !is_on_surface(tally->quantity))
        require_level(builder->model, LEVEL_RICH);
    if (!add_frequencies(builder, tally, &model)) return false;
    tally_models(builder)[builder->model->tally_count++] = model;
    return true;
}

static bool is_same_axis(const Axis *one, const Axis *other) {
    return one->bins == other->bins && one->from == other->from && one->to == other->to &&
           one->center[0] == other->center[0] && one->center[1] == other->center[1] &&
           one->center[2] == other->center[2];
}

/* With overflow cells, adding along some of a tally's axes gives to the bit what scoring would. */
static bool can_be_summed_from(const Tally *tally, const Tally *parent) {
    bool can = tally->quantity == parent->quantity && tally->overflow && parent->overflow &&
               tally_bins(parent) > 1 && !tally_frequencies(tally) && !tally_frequencies(parent);
    for (size_t kind = 0; kind < AXIS_KINDS; kind++)
        can &= !tally->axes[kind].bins || is_same_axis(&tally->axes[kind], &parent->axes[kind]);
    return can;
}

/* The first of the largest tallies that it can be summed from, which may be itself. */
static size_t parent_of(const Scene *scene, const Layout *layout, size_t tally) {
    size_t parent = tally;
    for (size_t i = scene->tally_count; i-- > 0;)
        if (can_be_summed_from(&scene->tallies[tally], &scene->tallies[i]) &&
            layout->tallies[i].cells >= layout->tallies[parent].cells)
            parent = i;
    return parent;
}

static bool add_detector(Builder *builder, size_t index, const Layout *layout) {
    Model *model = builder->model;
    const Detector *detector = &builder->scene->detectors[index];
    DetectorModel made = detector_model(builder, detector);
    made.first_tally = model->tally_count;
    for (DetectorPart part = DETECTED_PACKETS; part < DETECTOR_PARTS; part++) {
        Tally tally;
        if (!detector_tally(builder->scene, detector, part, &tally)) continue;
        if (!append(builder, &tally, &layout->detectors[index][part])) return false;
        tally_models(builder)[model->tally_count - 1].counts_packets = part == DETECTED_PACKETS;
    }
    made.power_counter = layout->detectors[index][DETECTED_POWER].first;
    made.first_path_counter = layout->detector_paths[index];
    if (made.first_path_counter) {
        model->kept_paths = (uint32_t)scene_region_count(builder->scene);
        model->per_path_unit = (float)(WEIGHT_QUANTUM / layout->path_quanta[index]);
    }
    made.first_subtotal = model->subtotals;
    if (made.catches_again) {
        model->subtotals += 1 + model->kept_paths * PATH_PARTS;
        model->perturbation_subtotals += 1 + model->kept_paths * PATH_PARTS;
    }
    model->catches_in_flight |= made.kind == CATCHES_IN_FLIGHT;
    model->source_is_fixed &= !model->catches_in_flight;
    made.end_tally = model->tally_count;
    ((DetectorModel *)(void *)(model->data + model->detectors))[model->detector_count++] = made;
    return true;
}

/* They ask nothing of the kernel that finds the photons. */
static bool add_replayed_tallies(Builder *builder, const Layout *layout) {
    Model *model = builder->model;
    const Level level = model->features.level;
    for (size_t i = 0; i < builder->scene->tally_count; i++) {
        if (builder->scene->tallies[i].quantity != QUANTITY_SENSITIVITY) continue;
        if (!append(builder, &builder->scene->tallies[i], &layout->tallies[i])) return false;
        tally_models(builder)[model->tally_count - 1].quantity = QUANTITY_FLUENCE;
        model->replayed_tallies++;
    }
    model->tally_count -= model->replayed_tallies;
    model->features.level = level;
    return true;
}

bool add_tallies(Builder *builder) {
    const Scene *scene = builder->scene;
    Model *model = builder->model;
    const Layout layout = layout_of(scene);
    bool ok = builder_add(builder, &model->tallies,
                          scene->tally_count + DETECTOR_PARTS * scene->detector_count, sizeof(TallyModel)) &&
              builder_add(builder, &model->detectors, scene->detector_count, sizeof(DetectorModel));
    model->scores = layout.scores;
    model->subtotals = scene->geometry.type >= GEOMETRY_LAYERS ? (uint32_t)scene_region_count(scene) : 0;
    model->separates_sources = scene->separate_sources;
    uint32_t places[MAX_TALLIES] = {0};
    for (size_t i = 0; ok && i < scene->tally_count; i++) {
        places[i] = model->tally_count;
        if (scene->tallies[i].quantity < QUANTITY_SENSITIVITY && parent_of(scene, &layout, i) == i)
            ok = append(builder, &scene->tallies[i], &layout.tallies[i]);
    }
    model->path_tallies = model->tally_count;
    for (size_t i = 0; ok && i < scene->tally_count; i++) {
        if (!is_on_surface(scene->tallies[i].quantity) || parent_of(scene, &layout, i) != i) continue;
        places[i] = model->tally_count;
        ok = append(builder, &scene->tallies[i], &layout.tallies[i]);
    }
    model->exit_tallies_end = model->tally_count;
    for (size_t i = 0; ok && i < scene->detector_count; i++) ok = add_detector(builder, i, &layout);
    for (size_t i = 0; ok && i < scene->tally_count; i++) {
        const size_t parent = parent_of(scene, &layout, i);
        if (parent == i) continue;
        ok = append(builder, &scene->tallies[i], &layout.tallies[i]);
        if (ok) tally_models(builder)[model->tally_count - 1].parent = places[parent];
    }
    return ok && add_replayed_tallies(builder, &layout);
}
