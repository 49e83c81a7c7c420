#include "importance/goals.h"

#include "importance/collisions.h"
#include "scene/camera.h"
#include "scene/detector.h"
#include "scene/goals.h"
#include "scene/roi.h"
#include "scene/source.h"

Roi goal_roi(const Scene *scene, Goal goal) {
    if (goal.kind == GOAL_ROI) return scene->rois[goal.index];
    Roi roi = roi_everywhere(goal.index);
    for (AxisKind kind = AXIS_TIME; kind <= AXIS_RADIUS; kind++) {
        const Axis axis = roi_axis(&scene->geometry, &scene->tallies[goal.index], kind);
        if (!axis.bins) continue;
        roi.from[kind] = axis.from;
        roi.to[kind] = axis.to;
    }
    return roi;
}

size_t roi_region(const Scene *scene, const Roi *roi) {
    for (size_t i = 0; i < scene->geometry.tissue_count; i++)
        if (scene->geometry.tissues[i].label == roi->label) return i;
    return SIZE_MAX;
}

bool goal_lens(const Scene *scene, Goal goal, Detector *lens) {
    if (goal.kind == GOAL_DETECTOR) return false;
    const Tally *tally = &scene->tallies[goal_roi(scene, goal).tally];
    if (!is_image(tally)) return false;
    const Camera *camera = &tally->camera;
    const double reach = sqrt(camera->field[0] * camera->field[0] + camera->field[1] * camera->field[1]) / 2;
    *lens = camera_lens(camera);
    lens->na =
        material_at(scene, camera->position).n * reach / sqrt(reach * reach + camera->focus * camera->focus);
    return true;
}

bool stands_apart(const Scene *scene, const Detector *detector) {
    double inward[3];
    return detector->shape == DETECTOR_FLAT &&
           detector_place(&scene->geometry, detector, inward) == DETECTOR_APART;
}

/* One that stands apart sees at least the spot that it looks at. */
static Box detector_box(const Materials *materials, const Detector *detector, double *size) {
    const double half_sizes[2] = {detector_half_size(detector, 0), detector_half_size(detector, 1)};
    *size = 2 * fmin(half_sizes[0], half_sizes[1]);
    Box box = empty_box();
    double frame[3][3];
    Collision spot;
    if (detector->shape == DETECTOR_BALL || !detector_frame(detector, frame)) {
        box_include(&box, detector->position, detector->radius);
    } else if (!stands_apart(materials->scene, detector)) {
        for (size_t i = 0; i < 3; i++) {
            const double reach = half_sizes[0] * fabs(frame[0][i]) + half_sizes[1] * fabs(frame[1][i]);
            box.low[i] = detector->position[i] - reach - fabs(frame[2][i]) * *size / 1024;
            box.high[i] = detector->position[i] + reach + fabs(frame[2][i]) * *size / 1024;
        }
        /* It may lie a voxel off the surface. */
        box_include(&box, detector->position, geometry_sizes(&materials->scene->geometry).contact);
    } else if (follow_ray(materials, detector->position, frame[2], 0.9, &spot)) {
        box_include(&box, spot.point, fmax(half_sizes[0], half_sizes[1]));
        *size = INFINITY;
    }
    return box;
}

static Box region_box_in_mesh(const Volume *volume, size_t region) {
    Box box = empty_box();
    const Mesh *mesh = &volume->mesh;
    for (uint64_t element = 0; element < mesh->element_count; element++)
        for (size_t i = 0; i < 4 && volume_tissue(volume, element) == region + 1; i++)
            box_include(&box, mesh->nodes[mesh->elements[element][i]], 0);
    return box;
}

static void include_voxels(Box *box, const Geometry *geometry, const uint64_t first[3],
                           const uint64_t counts[3]) {
    for (size_t i = 0; i < 3; i++) {
        const double low = geometry->origin[i] + (double)first[i] * geometry->spacing[i];
        const double high = low + (double)counts[i] * geometry->spacing[i];
        box->low[i] = low < box->low[i] ? low : box->low[i];
        box->high[i] = high > box->high[i] ? high : box->high[i];
    }
}

static Box region_box_in_cuts(const Geometry *geometry, size_t region) {
    Box box = empty_box();
    const Cuts *cuts = &geometry->volume->cuts;
    for (uint64_t i = 0; i < cuts->voxel_count; i++) {
        const uint64_t voxel = cuts->voxels[i].voxel;
        if (cell_share(geometry, voxel, (uint32_t)region + 1) > 0)
            include_voxels(&box, geometry, (const uint64_t[]){VOXEL_AT(voxel, geometry->size)},
                           (const uint64_t[]){1, 1, 1});
    }
    return box;
}

/* It looks at the centres of no more than 128 voxels along each axis. A thin tissue may have none of them. */
static Box region_box(const Geometry *geometry, size_t region) {
    if (geometry_has_mesh(geometry)) return region_box_in_mesh(geometry->volume, region);
    Box box = empty_box();
    const uint64_t *size = geometry->size;
    const uint64_t skips[3] = {1 + size[0] / 128, 1 + size[1] / 128, 1 + size[2] / 128};
    uint64_t at[3];
    if (!size[1] || !size[2]) return box;
    for (at[0] = 0; at[0] < size[0]; at[0] += skips[0])
        for (at[1] = 0; at[1] < size[1]; at[1] += skips[1])
            for (at[2] = 0; at[2] < size[2]; at[2] += skips[2])
                if (volume_tissue(geometry->volume, (at[0] * size[1] + at[1]) * size[2] + at[2]) ==
                    region + 1)
                    include_voxels(&box, geometry, at, skips);
    return is_empty_box(&box) ? region_box_in_cuts(geometry, region) : box;
}

Box roi_box(const Scene *scene, const Roi *roi) {
    const Tally *tally = &scene->tallies[roi->tally];
    Box box = whole_space();
    for (size_t i = 0; i < 3; i++) {
        box.low[i] = roi->from[AXIS_X + i];
        box.high[i] = roi->to[AXIS_X + i];
        const AxisKind round = tally->axes[AXIS_RADIUS].bins ? AXIS_RADIUS : AXIS_R;
        if (!tally->axes[round].bins || (round == AXIS_R && i == 2)) continue;
        box.low[i] = tally->axes[round].center[i] - roi->to[round];
        box.high[i] = tally->axes[round].center[i] + roi->to[round];
    }
    const Box bounds = geometry_box(&scene->geometry);
    if (tally->quantity == QUANTITY_TRANSMITTANCE && isfinite(bounds.high[2]))
        box.low[2] = box.high[2] = bounds.high[2];
    const size_t region = roi_region(scene, roi);
    return region == SIZE_MAX ? box : common_box(region_box(&scene->geometry, region), &box);
}

Box goal_box(const Materials *materials, Goal goal, double *size) {
    const Scene *scene = materials->scene;
    if (goal.kind == GOAL_DETECTOR) return detector_box(materials, &scene->detectors[goal.index], size);
    Detector lens;
    const Roi roi = goal_roi(scene, goal);
    if (goal_lens(scene, goal, &lens)) {
        const double *field = scene->tallies[roi.tally].camera.field;
        lens.radius = fmax(field[0], field[1]) / 2; /* that of the spot which it looks at */
        return detector_box(materials, &lens, size);
    }
    const Box box = roi_box(scene, &roi);
    *size = INFINITY;
    for (size_t i = 0; i < 3; i++)
        if (box.high[i] > box.low[i]) *size = fmin(*size, box.high[i] - box.low[i]);
    return box;
}

Axis goal_gates(const Scene *scene, Goal goal) {
    if (goal.kind == GOAL_DETECTOR) return (Axis){0};
    const Roi roi = goal_roi(scene, goal);
    const uint64_t bins = goal.kind == GOAL_TALLY ? scene->tallies[roi.tally].axes[AXIS_TIME].bins : 1;
    const double from = roi.from[AXIS_TIME], to = roi.to[AXIS_TIME];
    if ((bins <= 1 && from <= 0) || to <= 0 || from >= scene->time_limit) return (Axis){0};
    return (Axis){bins, from, to, .frequencies = NULL};
}

bool has_other_results(const Scene *scene) {
    bool has = false;
    for (size_t i = 0; i < scene->detector_count; i++)
        has |= !scene->detectors[i].mask && !scene_has_goal(scene, (Goal){GOAL_DETECTOR, i});
    for (size_t i = 0; i < scene->roi_count; i++) has |= !scene_has_goal(scene, (Goal){GOAL_ROI, i});
    for (size_t i = 0; i < scene->tally_count; i++)
        has |= scene->tallies[i].quantity != QUANTITY_SENSITIVITY &&
               !scene_has_goal(scene, (Goal){GOAL_TALLY, i});
    return has;
}

bool is_round_goal(const Scene *scene, Goal goal, const double center[2]) {
    if (goal.kind == GOAL_DETECTOR) return true; /* it is averaged over turns */
    const Axis *axes = scene->tallies[goal_roi(scene, goal).tally].axes;
    for (AxisKind kind = AXIS_R; kind <= AXIS_RADIUS; kind++)
        if (axes[kind].bins && (axes[kind].center[0] != center[0] || axes[kind].center[1] != center[1]))
            return false;
    return !axes[AXIS_X].bins && !axes[AXIS_Y].bins && !axes[AXIS_ELEMENT].bins;
}
