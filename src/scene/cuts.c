#include "scene/cuts.h"

#include <stdlib.h>

bool cuts_allocate(Cuts *cuts) {
    if (!cuts->voxel_count) return true;
    cuts->voxels = calloc(cuts->voxel_count, sizeof *cuts->voxels);
    cuts->words = calloc(cuts->word_count, sizeof *cuts->words);
    return cuts->voxels && cuts->words;
}

void cuts_free(Cuts *cuts) {
    free(cuts->voxels);
    free(cuts->words);
    *cuts = (Cuts){0};
}

const CutVoxel *cuts_from(const Cuts *cuts, uint64_t voxel) {
    uint64_t first = 0, end = cuts->voxel_count;
    while (first < end) {
        const uint64_t middle = first + (end - first) / 2;
        if (cuts->voxels[middle].voxel < voxel)
            first = middle + 1;
        else
            end = middle;
    }
    return first ? cuts->voxels + first : cuts->voxels;
}
