#include "scene/geometry_kind.h"
#include "scene/polarisation.h"
#include "scene/source.h"
#include "scene/symmetry.h"
#include "tally/adjoint.h"
#include "tally/layout.h"
#include "transport/builder.h"

#include <math.h>

AxisModel axis_model(const Builder *builder, const Tally *tally, AxisKind kind) {
    const Axis *axis = &tally->axes[kind];
    if (is_stokes_axis(kind)) /* every point is in the first cell: see score_polarised */
        return (AxisModel){AXIS_SOURCE, .cells = STOKES_PARAMETERS};
    const double scale = (double)axis->bins / (axis->to - axis->from);
    const double start = is_cartesian(kind) && !is_image(tally) ? builder->model->anchor[kind - AXIS_X] : 0;
    AxisModel model = {.kind = kind,
                       .cells = (uint32_t)axis_cells(tally, kind),
                       .last_cell = (uint32_t)axis->bins,
                       .scale =
                           (float)(kind == AXIS_TIME ? scale / scene_light_speed(builder->scene) : scale),
                       .offset = (float)((start - axis->from) * scale)};
    for (size_t i = 0; i < 3; i++) model.center[i] = (float)(axis->center[i] - builder->model->anchor[i]);
    return model;
}

bool add_frequencies(const Builder *builder, const Tally *tally, TallyModel *model) {
    const Axis *axis = tally_frequencies(tally);
    if (!axis) return true;
    const bool is_modulation = axis == &tally->axes[AXIS_MODULATION];
    model->transformed = is_modulation ? AXIS_TIME : AXIS_X;
    if (!is_modulation && tally_is_round(builder->scene, tally)) model->transformed = AXIS_R;
    model->frequency_count = (uint32_t)axis->bins;
    const double scale =
        is_modulation ? 1e-3 / scene_light_speed(builder->scene) : 1; /* MHz are per 1000 ns */
    float *turns = builder_add(builder, &model->frequencies, axis->bins, sizeof *turns);
    for (uint64_t i = 0; turns && i < axis->bins; i++) turns[i] = (float)(axis->frequencies[i] * scale);
    return turns != NULL;
}

static TallyModel *tally_models(const Builder *builder) {
    return BUILDER_ARRAY(builder, TallyModel, tallies);
}

static void require_features(const Builder *builder, const Tally *tally) {
    const bool has_time = tally->axes[AXIS_TIME].bins || tally->axes[AXIS_MODULATION].bins;
    if (has_time) require_feature(builder, FEATURE_OPTICAL_PATH);
    if (is_on_surface(tally->quantity)) return;
    if (has_time) require_feature(builder, FEATURE_TIME_BINS);
    if (tally->axes[AXIS_MODULATION].bins) require_feature(builder, FEATURE_SIGNS);
    if (tally->axes[AXIS_SOURCE].bins) require_feature(builder, FEATURE_SOURCE_BINS);
    if (!is_on_cells(tally)) require_feature(builder, FEATURE_POSITION_BINS);
}

static bool append(const Builder *builder, const Tally *tally, const TallyLayout *layout) {
    TallyModel model = {.quantity = tally->quantity,
                        .light = tally->light,
                        .first_counter = layout->first,
                        .cells = (uint32_t)layout->cells,
                        .counts_per_unit = (float)(1 / layout->quantum),
                        .has_overflow = tally->overflow,
                        .outside_cells = (uint32_t)tally_pairs(tally),
                        .parent = NO_PARENT,
                        .polarimeter = tally_polarimeter(builder, tally),
                        .stokes_stride = (uint32_t)layout->width};
    for (AxisKind kind = AXIS_TIME; kind < AXIS_KINDS; kind++)
        model.stokes_stride *= (uint32_t)axis_cells(tally, kind);
    for (AxisKind kind = 0; !is_frequency(kind); kind++)
        if (tally->axes[kind].bins && !(is_on_cells(tally) && kind >= AXIS_X))
            model.axes[model.axis_count++] = axis_model(builder, tally, kind);
    require_features(builder, tally);
    if (is_on_cells(tally))
        model.voxel_cells = (uint32_t)(axis_cells(tally, AXIS_X) * axis_cells(tally, AXIS_Y) *
                                       axis_cells(tally, AXIS_Z) * axis_cells(tally, AXIS_ELEMENT));
    for (uint32_t i = 3, stride = 1; tally->is_beyond && i-- > 0;) {
        model.strides[i] = stride;
        stride *= (uint32_t)axis_cells(tally, AXIS_X + i);
    }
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
    bool can = tally->quantity == parent->quantity && tally->light == parent->light && tally->overflow &&
               parent->overflow && tally_bins(parent) > 1 && !tally_frequencies(tally) &&
               !tally_frequencies(parent) && !reads_polarisation(&tally->polarimeter) &&
               !reads_polarisation(&parent->polarimeter);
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

/* The detector's signal in the gates, or at the frequencies, of each adjoint tally. */
static bool add_adjoint_signals(const Builder *builder, size_t detector, const Layout *layout) {
    for (size_t i = 0; i < builder->scene->tally_count; i++) {
        const Tally *tally = &builder->scene->tallies[i];
        Tally signal;
        TallyLayout place;
        if (is_adjoint(tally) && adjoint_signal(tally, &layout->tallies[i], detector, &signal, &place))
            TRY(append(builder, &signal, &place));
    }
    return true;
}

static bool add_detector(const Builder *builder, size_t index, const Layout *layout) {
    Model *model = builder->model;
    const Detector *detector = &builder->scene->detectors[index];
    DetectorModel made = detector_model(builder, detector);
    made.first_tally = model->tally_count;
    for (DetectorPart part = DETECTED_PACKETS; part < DETECTOR_PARTS; part++) {
        Tally tally;
        if (!detector_tally(builder->scene, detector, part, &tally)) continue;
        if (!append(builder, &tally, &layout->detectors[index][part])) return false;
        tally_models(builder)[model->tally_count - 1].counts_packets = part == DETECTED_PACKETS;
        TRY(add_irf(builder, detector, part));
    }
    TRY(add_adjoint_signals(builder, index, layout));
    made.power_counter = layout->detectors[index][DETECTED_POWER].first;
    keep_paths(builder, false);
    TRY(add_lags(builder, detector, &made));
    model->per_path_unit = (float)(WEIGHT_QUANTUM / layout->means[index][MEAN_PATHS].quantum);
    uint32_t scores = 1;
    for (MeanKind kind = 0; kind < MEAN_KINDS; kind++) {
        made.mean_counters[kind] = layout->means[index][kind].first;
        made.mean_counts[kind] = (uint32_t)layout->means[index][kind].count;
        scores += made.mean_counts[kind] * MEAN_PARTS;
    }
    made.detects_again |= model->splits;
    if (made.detects_again) made.first_subtotal = add_subtotals(builder, scores);
    model->detects_in_flight |= made.kind == DETECTS_IN_FLIGHT;
    model->source_is_fixed &= !model->detects_in_flight;
    made.end_tally = model->tally_count;
    BUILDER_ARRAY(builder, DetectorModel, detectors)[model->detector_count++] = made;
    return true;
}

/* Sensitivities. Of the kernel that finds the detected photons they need at most the time. */
static bool add_replayed_tallies(const Builder *builder, const Layout *layout) {
    Model *model = builder->model;
    const Features features = model->features;
    for (size_t i = 0; i < builder->scene->tally_count; i++) {
        if (!is_replayed(&builder->scene->tallies[i])) continue;
        if (!append(builder, &builder->scene->tallies[i], &layout->tallies[i])) return false;
        tally_models(builder)[model->tally_count - 1].quantity = QUANTITY_FLUENCE;
        model->replayed_tallies++;
    }
    model->tally_count -= model->replayed_tallies;
    model->features = features | (model->features & FEATURE_OPTICAL_PATH);
    return true;
}

/* The scene's tallies, by how they get their counts. */
typedef enum { SCORED_ALONG_PATHS, SCORED_AT_EXITS, POLARISED_ALONG_PATHS, SUMMED_FROM_PARENT } TallyGroup;

/* `places` has the place in the model of each of the scene's tallies that is in it. */
static bool add_group(const Builder *builder, const Layout *layout, TallyGroup group,
                      uint32_t places[MAX_TALLIES]) {
    const Scene *scene = builder->scene;
    for (size_t i = 0; i < scene->tally_count; i++) {
        const Tally *tally = &scene->tallies[i];
        const size_t parent = parent_of(scene, layout, i);
        const TallyGroup scored = is_on_surface(tally->quantity)            ? SCORED_AT_EXITS
                                  : reads_polarisation(&tally->polarimeter) ? POLARISED_ALONG_PATHS
                                                                            : SCORED_ALONG_PATHS;
        if (tally->quantity == QUANTITY_SENSITIVITY || group != (parent == i ? scored : SUMMED_FROM_PARENT))
            continue;
        places[i] = builder->model->tally_count;
        TRY(append(builder, tally, &layout->tallies[i]));
        if (parent != i) tally_models(builder)[places[i]].parent = places[parent];
    }
    return true;
}

bool add_tallies(const Builder *builder) {
    const Scene *scene = builder->scene;
    Model *model = builder->model;
    const Layout layout = layout_of(scene);
    TRY(builder_add(builder, &model->tallies,
                    scene->tally_count + (DETECTOR_PARTS + scene->tally_count) * scene->detector_count,
                    sizeof(TallyModel)));
    TRY(builder_add(builder, &model->detectors, scene->detector_count, sizeof(DetectorModel)));
    model->scores = layout.scores;
    model->fourths =
        (FourthsModel){layout.fourths, layout.totals, layout.rois, (uint32_t)source_results(scene)};
    model->subtotals = geometry_has_regions(&scene->geometry) ? model->inner_regions : 0;
    if (model->splits) model->first_total_subtotal = add_subtotals(builder, TOTAL_OF_REGIONS);
    TRY(add_derivatives(builder, &layout));
    model->separates_sources = scene->separate_sources;
    model->keeps_records = scene->records > 0;
    if (model->keeps_records && scene_is_polarised(scene)) {
        model->kept_paths.stokes = RECORD_STOKES_WORDS;
        model->record_polarimeter =
            polarimeter_model(builder, &(Polarimeter){.stokes = FRAME_MERIDIAN}, NULL);
    }
    uint32_t places[MAX_TALLIES] = {0};
    TRY(add_group(builder, &layout, SCORED_ALONG_PATHS, places));
    model->path_tallies = model->tally_count;
    TRY(add_group(builder, &layout, SCORED_AT_EXITS, places));
    model->exit_tallies_end = model->first_polarised_tally = model->tally_count;
    TRY(add_group(builder, &layout, POLARISED_ALONG_PATHS, places));
    model->end_polarised_tally = model->tally_count;
    TRY(add_cameras(builder, places));
    for (size_t i = 0; i < scene->detector_count; i++) TRY(add_detector(builder, i, &layout));
    TRY(add_group(builder, &layout, SUMMED_FROM_PARENT, places));
    TRY(add_fields(builder, &(FieldOptodes){.count = source_results(scene)}));
    return add_replayed_tallies(builder, &layout);
}
