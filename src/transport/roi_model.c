#include "scene/camera.h"
#include "scene/geometry_kind.h"
#include "scene/roi.h"
#include "tally/layout.h"
#include "transport/builder.h"

#include <math.h>

/* An exit counts where its voxel or element does, so it is moved inwards: by a share of a voxel, or of the
 * whole mesh. */
static const double INSET = 1e-3, MESH_INSET = 1e-6;

static bool is_on_face(const Axis *axis, double place) {
    const double index = (place - axis->from) / (axis->to - axis->from) * (double)axis->bins;
    return index <= 0 || index >= (double)axis->bins || fabs(index - nearbyint(index)) < 1e-9;
}

/* Such a region of interest needs only the voxel of a hop, and not its position. */
static bool has_whole_voxels(const Tally *tally, const Roi *roi) {
    bool is_whole = tally->on_voxels && !is_on_surface(tally->quantity);
    for (AxisKind kind = AXIS_X; is_whole && kind <= AXIS_Z; kind++)
        is_whole =
            is_on_face(&tally->axes[kind], roi->from[kind]) && is_on_face(&tally->axes[kind], roi->to[kind]);
    return is_whole;
}

/* A bound that lies around all voxels or elements needs no test. */
static void add_bound(const Builder *builder, const Roi *roi, AxisKind kind, RoiModel *model) {
    const Tally *tally = &builder->scene->tallies[roi->tally];
    const Axis axis = roi_axis(&builder->scene->geometry, tally, kind);
    const bool is_linear = is_cartesian(kind);
    const double from = roi->from[kind], to = roi->to[kind];
    if (!axis.bins || (is_on_cells(tally) && is_linear && from <= axis.from && to >= axis.to)) return;
    const double start = is_linear && !is_image(tally) ? builder->model->anchor[kind - AXIS_X] : 0;
    const double scale = kind == AXIS_TIME ? scene_light_speed(builder->scene) : 1;
    BoundModel *bound = &model->bounds[model->bound_count++];
    *bound = (BoundModel){{.kind = kind}, (float)((from - start) * scale), (float)((to - start) * scale)};
    for (size_t i = 0; i < 3; i++)
        bound->axis.center[i] = (float)(axis.center[i] - builder->model->anchor[i]);
    if (!is_on_surface(tally->quantity) && kind != AXIS_TIME && !model->has_whole_voxels)
        require_feature(builder, FEATURE_POSITION_BINS);
}

static RoiModel roi_model(const Builder *builder, const Layout *layout, size_t index) {
    const Scene *scene = builder->scene;
    const Geometry *geometry = &scene->geometry;
    const Roi *roi = &scene->rois[index];
    const Tally *tally = &scene->tallies[roi->tally];
    RoiModel model = {.quantity = tally->quantity,
                      .light = tally->light,
                      .first_counter =
                          layout->rois + index * (scene->separate_sources ? scene->source_count : 1),
                      .counts_per_unit = (float)(1 / layout->roi_quanta[index])};
    model.polarimeter = tally_polarimeter(builder, tally);
    model.has_whole_voxels = has_whole_voxels(tally, roi) && model.polarimeter.reads != READS_ANALYSER;
    model.camera = cameras_before(scene, roi->tally);
    if (is_image(tally) || (builder->model->splits && is_on_surface(tally->quantity)))
        model.subtotal = add_subtotals(builder, 1);
    if (tally->on_voxels)
        model.inset =
            (float)(INSET * fmin(geometry->spacing[0], fmin(geometry->spacing[1], geometry->spacing[2])));
    if (is_on_elements(tally)) model.inset = (float)(MESH_INSET * geometry_sizes(geometry).width);
    for (uint32_t i = 0; i < geometry->tissue_count; i++)
        if (geometry->tissues[i].label == roi->label) model.region = i + 1;
    for (AxisKind kind = AXIS_TIME; kind <= AXIS_ANGLE; kind++) add_bound(builder, roi, kind, &model);
    return model;
}

bool add_rois(const Builder *builder) {
    const Scene *scene = builder->scene;
    Model *model = builder->model;
    RoiModel *rois = builder_add(builder, &model->rois, scene->roi_count, sizeof *rois);
    if (!rois || !scene->roi_count) return rois != NULL;
    const Layout layout = layout_of(scene);
    for (size_t on_surface = 0; on_surface < 2; on_surface++) {
        model->path_rois = model->roi_count;
        for (size_t i = 0; i < scene->roi_count; i++)
            if (is_on_surface(scene->tallies[scene->rois[i].tally].quantity) == on_surface)
                rois[model->roi_count++] = roi_model(builder, &layout, i);
    }
    return true;
}
