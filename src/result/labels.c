#include "result/labels.h"

#include "geometry/common/tissues.h"
#include "scene/labels.h"

void labels_write(Container *file, const Array *array, const Geometry *geometry) {
    uint16_t labels[CHUNK_ELEMENTS];
    for (Range span = {0}; span.end < geometry->volume->voxels && !file->failed;) {
        span = chunk_at(&array->shape, span.end);
        for (uint64_t i = span.first; i < span.end; i++) labels[i - span.first] = cell_label(geometry, i);
        array_write(file, array, span, labels);
    }
}

void labels_read(Container *file, const char *path, const Geometry *geometry) {
    const Volume *volume = geometry->volume;
    uint16_t tissue_of[MAX_LABEL + 1] = {0};
    tissues_by_label(geometry, tissue_of);
    const Array array = array_open(file, path, TYPE_UINT16);
    require(file, shape_elements(&array.shape) == volume->voxels);
    uint16_t labels[CHUNK_ELEMENTS] = {0};
    for (Range span = {0}; span.end < volume->voxels && !file->failed;) {
        span = chunk_at(&array.shape, span.end);
        array_read(file, &array, span, labels);
        for (uint64_t i = span.first; i < span.end; i++)
            volume_set_tissue(volume, i, tissue_of[labels[i - span.first]]);
    }
    release(file, array.dataset);
}
