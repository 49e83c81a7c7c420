#include "analysis/absorbed/samples.h"

Space space_of(const Scene *scene, const Tally *tally) {
    const Axis *axes = tally->axes;
    const Box box = geometry_box(&scene->geometry);
    Space space = {scene, tally, axes[AXIS_R].bins > 0, {axes[AXIS_X], axes[AXIS_Y], axes[AXIS_Z]}, box, box};
    if (space.is_radial) {
        space.axes[0] = axes[AXIS_R];
        space.axes[1] = (Axis){.bins = 1, .to = 2 * M_PI};
    }
    for (size_t i = 0; i < 3 && geometry_has_voxels(&scene->geometry); i++) {
        if (scene->geometry.walls[i] == WALL_ABSORBING) space.tissue.low[i] = -INFINITY;
        if (scene->geometry.walls[i + 3] == WALL_ABSORBING) space.tissue.high[i] = INFINITY;
    }
    return space;
}

void bin_indices(const Space *space, uint64_t bin, size_t indices[3]) {
    for (size_t i = 0; i < 3; i++) {
        const size_t axis = space->is_radial ? i : 2 - i;
        indices[axis] = bin % space->axes[axis].bins;
        bin /= space->axes[axis].bins;
    }
}

/* Beyond an absorbing wall, it is the nearest point just inside. */
static void point_in(const Space *space, const Box *box, const double fractions[3], double point[3]) {
    for (size_t i = 0; i < 3; i++) point[i] = box->low[i] + fractions[i] * (box->high[i] - box->low[i]);
    if (space->is_radial) {
        const double r = point[0], azimuth = point[1];
        point[0] = space->axes[0].center[0] + r * cos(azimuth);
        point[1] = space->axes[0].center[1] + r * sin(azimuth);
    }
    for (size_t i = 0; i < 3; i++) {
        const double margin = 1e-3 * space->scene->geometry.spacing[i];
        const double low = space->geometry.low[i] + margin, high = space->geometry.high[i] - margin;
        if (isinf(space->tissue.low[i]) && point[i] < low) point[i] = low;
        if (isinf(space->tissue.high[i]) && point[i] > high) point[i] = high;
    }
}

static Material material_in(const Space *space, const Box *box, const double fractions[3]) {
    double point[3];
    point_in(space, box, fractions, point);
    return material_at(space->scene, point);
}

static const double MIDDLE[3] = {0.5, 0.5, 0.5};

static bool is_whole_voxel(const Space *space, const Box *box) {
    const Geometry *geometry = &space->scene->geometry;
    if (!geometry->cut_voxels) return true;
    double point[3];
    point_in(space, box, MIDDLE, point);
    uint64_t voxel = 0;
    for (size_t i = 0; i < 3; i++)
        voxel =
            voxel * geometry->size[i] + (uint64_t)((point[i] - geometry->origin[i]) / geometry->spacing[i]);
    return !cuts_has_voxel(&geometry->volume->cuts, voxel);
}

/* Whether points near its corners agree with its middle. */
static bool looks_even(const Space *space, const Box *box, const Material *middle) {
    for (uint32_t corner = 0; corner < 8; corner++) {
        const double fractions[3] = {corner & 1 ? 0.99 : 0.01, corner & 2 ? 0.99 : 0.01,
                                     corner & 4 ? 0.99 : 0.01};
        const Material material = material_in(space, box, fractions);
        if (material.medium != middle->medium || material.mua != middle->mua) return false;
    }
    return true;
}

static void take_samples(const Space *space, const Box *box, const size_t counts[3], Samples *samples) {
    samples->count = counts[0] * counts[1] * counts[2];
    for (size_t i = 0; i < samples->count; i++) {
        double fractions[3];
        for (size_t axis = 3, rest = i; axis-- > 0; rest /= counts[axis]) {
            samples->counts[axis] = counts[axis];
            fractions[axis] = ((double)(rest % counts[axis]) + 0.5) / (double)counts[axis];
        }
        samples->materials[i] = material_in(space, box, fractions);
    }
}

void sample_box(const Space *space, const Box *box, Samples *samples) {
    const Geometry *geometry = &space->scene->geometry;
    samples->count = samples->counts[0] = samples->counts[1] = samples->counts[2] = 1;
    samples->materials[0] = material_in(space, box, MIDDLE);
    if (!geometry->kind->has_surface) return;
    if (geometry_has_layers(geometry)) {
        /* Layers come in order, so none lies between two points of one layer. */
        const Material top = material_in(space, box, (double[]){0.5, 0.5, 1e-3}),
                       bottom = material_in(space, box, (double[]){0.5, 0.5, 1 - 1e-3});
        if (!top.medium || !bottom.medium || top.region != bottom.region)
            take_samples(space, box, (size_t[]){1, 1, MOST_SAMPLES}, samples);
    } else if (space->is_radial) {
        take_samples(space, box, (size_t[]){4, 8, 4}, samples);
    } else if (!(space->tally->on_voxels ? is_whole_voxel(space, box)
                                         : looks_even(space, box, samples->materials))) {
        take_samples(space, box, (size_t[]){4, 4, 4}, samples);
    }
}
