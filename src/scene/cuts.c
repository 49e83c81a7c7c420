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

typedef struct {
    uint8_t *kinds; /* for each word, a bit for each kind of record that a link has found there */
    LeafVisitor visit;
    void *context;
} LeafWalk;

/* The record must lie before the word `end`. */
static bool follow(const LeafWalk *walk, Link *link, uint64_t end) {
    const LinkKind kind = LINK_KIND(*link);
    if (kind == LINK_TISSUE) return walk->visit(walk->context, link, NULL);
    const size_t bytes = kind == LINK_OPTICS    ? sizeof(CutOptics)
                         : kind == LINK_QUADRIC ? sizeof(CutQuadric)
                                                : sizeof(CutPlane);
    if (kind > LINK_QUADRIC || LINK_VALUE(*link) + bytes / sizeof(uint32_t) > end) return false;
    walk->kinds[LINK_VALUE(*link)] |= (uint8_t)(1 << kind);
    return true;
}

bool cuts_visit_leaves(const Cuts *cuts, LeafVisitor visit, void *context) {
    const LeafWalk walk = {calloc(cuts->word_count + 1, 1), visit, context};
    bool ok = walk.kinds;
    for (uint64_t i = 0; ok && i < cuts->voxel_count; i++)
        ok = !IS_LEAF(cuts->voxels[i].root) && follow(&walk, &cuts->voxels[i].root, cuts->word_count);
    for (uint64_t place = cuts->word_count; ok && place-- > 0;) {
        uint32_t *record = cuts->words + place;
        if (walk.kinds[place] & 1 << LINK_OPTICS) ok = visit(context, record, (const void *)record);
        if (ok && walk.kinds[place] >> LINK_PLANE)
            ok = follow(&walk, record, place) && follow(&walk, record + 1, place);
    }
    free(walk.kinds);
    return ok;
}

bool cuts_has_voxel(const Cuts *cuts, uint64_t voxel) {
    if (!cuts->voxel_count) return false;
    const CutVoxel *cut = cuts_from(cuts, voxel);
    return cut < cuts->voxels + cuts->voxel_count && cut->voxel == voxel;
}
