#include "result/labels.h"

#include "base/threads.h"
#include "geometry/common/tissues.h"
#include "h5/writers.h"
#include "scene/labels.h"

#include <string.h>

/* Most pieces of a volume are of one tissue, and need one look at the table. */
static bool make_labels(void *context, uint32_t writer, Range chunk, void *const values[]) {
    enum { PIECE = 64 };
    (void)writer;
    const Geometry *geometry = context;
    const size_t width = geometry->volume->width;
    uint16_t *labels = values[0];
    for (uint64_t first = chunk.first; first < chunk.end; first += PIECE, labels += PIECE) {
        const uint8_t *tissues = geometry->volume->tissues + first * width;
        if (first + PIECE <= chunk.end && !memcmp(tissues, tissues + width, (PIECE - 1) * width)) {
            const uint16_t label = cell_label(geometry, first);
            for (size_t i = 0; i < PIECE; i++) labels[i] = label;
        } else {
            for (size_t i = 0; i < PIECE && first + i < chunk.end; i++)
                labels[i] = cell_label(geometry, first + i);
        }
    }
    return true;
}

void labels_write(Container *file, const Array *array, const Geometry *geometry) {
    arrays_write_made(file, array, 1, array_writers(file, array, writing_threads(file->threads)),
                      (ChunkMaker){(void *)geometry, make_labels});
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
