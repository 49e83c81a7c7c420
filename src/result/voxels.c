#include "result/voxels.h"

#include "result/labels.h"
#include "result/scales.h"

#include <string.h>

static Axes create_axes(Container *file, const Scene *scene) {
    const Geometry *geometry = &scene->geometry;
    Tally grid = {.on_voxels = true};
    for (size_t i = 0; i < 3; i++) {
        const double from = geometry->origin[i], length = (double)geometry->size[i] * geometry->spacing[i];
        grid.axes[AXIS_X + i] = (Axis){.bins = geometry->size[i], .from = from, .to = from + length};
    }
    Axes axes = axes_create(file, file->root, VOLUME_GROUP, NULL);
    axes_add_tally(file, &axes, scene, &grid);
    return axes;
}

static void write_coefficient(Container *file, const char *path, const Axes *axes, const float *values) {
    const Array array = array_create(file, file->root, path, TYPE_FLOAT, axes->shape, true);
    axes_attach(file, axes, array.dataset);
    array_write(file, &array, (Range){0, shape_elements(&axes->shape)}, values);
    release(file, array.dataset);
}

static void write_labels(Container *file, const Axes *axes, const Geometry *geometry) {
    const Array array = array_create(file, file->root, VOLUME_LABELS, TYPE_UINT16, axes->shape, true);
    axes_attach(file, axes, array.dataset);
    labels_write(file, &array, geometry);
    release(file, array.dataset);
}

static void write_cuts(Container *file, const Cuts *cuts) {
    release(file, group_create(file, file->root, VOLUME_CUTS));
    const Array voxels = array_create(file, file->root, VOLUME_CUT_VOXELS, TYPE_UINT32,
                                      (Shape){2, {cuts->voxel_count, 2}}, false);
    array_write(file, &voxels, (Range){0, 2 * cuts->voxel_count}, cuts->voxels);
    release(file, voxels.dataset);
    const Array words =
        array_create(file, file->root, VOLUME_CUT_WORDS, TYPE_UINT32, list_shape(cuts->word_count), false);
    array_write(file, &words, (Range){0, cuts->word_count}, cuts->words);
    release(file, words.dataset);
}

void voxels_write(Container *file, const Scene *scene) {
    const Volume *volume = scene->geometry.volume;
    require(file, volume != NULL);
    if (!volume) return;
    const Axes axes = create_axes(file, scene);
    write_labels(file, &axes, &scene->geometry);
    if (volume->mua) {
        write_coefficient(file, VOLUME_MUA, &axes, volume->mua);
        write_coefficient(file, VOLUME_MUS, &axes, volume->mus);
    }
    if (volume->cuts.voxel_count) write_cuts(file, &volume->cuts);
    axes_close(file, &axes);
}

static void read_whole(Container *file, const char *path, Handle type, uint64_t count, void *values) {
    const Array array = array_open(file, path, type);
    array_read(file, &array, (Range){0, count}, values);
    release(file, array.dataset);
}

void voxels_read(Container *file, const Geometry *geometry) {
    const Volume *volume = geometry->volume;
    labels_read(file, VOLUME_LABELS, geometry);
    if (volume->mua) {
        read_whole(file, VOLUME_MUA, TYPE_FLOAT, volume->voxels, volume->mua);
        read_whole(file, VOLUME_MUS, TYPE_FLOAT, volume->voxels, volume->mus);
    }
    const Cuts *cuts = &volume->cuts;
    if (cuts->voxel_count) {
        read_whole(file, VOLUME_CUT_VOXELS, TYPE_UINT32, 2 * cuts->voxel_count, cuts->voxels);
        read_whole(file, VOLUME_CUT_WORDS, TYPE_UINT32, cuts->word_count, cuts->words);
    }
    char digest[VOLUME_DIGEST_SIZE];
    volume_digest(volume, digest);
    require(file, strcmp(digest, geometry->digest) == 0);
}
