#include "geometry/voxels/cut_writer.h"

#include <stdlib.h>
#include <string.h>

static bool has_roots(CutWriter *writer) {
    if (!writer->roots && !writer->has_failed)
        writer->roots = calloc(writer->volume->voxels, sizeof *writer->roots);
    writer->has_failed |= !writer->roots;
    return writer->roots;
}

void cut_writer_adopt(CutWriter *writer, Cuts *cuts) {
    for (uint64_t i = 0; i < cuts->voxel_count && has_roots(writer); i++)
        writer->roots[cuts->voxels[i].voxel] = cuts->voxels[i].root;
    writer->words = cuts->words;
    writer->word_count = writer->room = cuts->word_count;
    cuts->words = NULL;
    cuts_free(cuts);
}

static Link add_record(CutWriter *writer, LinkKind kind, const void *record, size_t bytes) {
    const uint64_t place = writer->word_count, end = place + bytes / sizeof *writer->words;
    if (end > writer->room && !writer->has_failed) {
        uint32_t *grown = end <= MAX_CUT_WORDS ? reallocarray(writer->words, 2 * end, sizeof *grown) : NULL;
        writer->has_failed = !grown;
        writer->words = grown ? grown : writer->words;
        writer->room = 2 * end < MAX_CUT_WORDS ? 2 * end : MAX_CUT_WORDS;
    }
    if (writer->has_failed) return 0;
    memcpy(writer->words + place, record, bytes);
    writer->word_count = end;
    return LINK(kind, place);
}

Link add_leaf(CutWriter *writer, CutOptics contents) {
    if (!writer->volume->mua || !contents.tissue) return contents.tissue;
    return add_record(writer, LINK_OPTICS, &contents, sizeof contents);
}

Link add_plane(CutWriter *writer, LinkKind kind, CutPlane plane) {
    return plane.sides[0] == plane.sides[1] ? plane.sides[0] : add_record(writer, kind, &plane, sizeof plane);
}

Link add_quadric(CutWriter *writer, CutQuadric quadric) {
    const Link *sides = quadric.linear.sides;
    return sides[0] == sides[1] ? sides[0] : add_record(writer, LINK_QUADRIC, &quadric, sizeof quadric);
}

Link voxel_contents(CutWriter *writer, uint64_t voxel) {
    const Volume *volume = writer->volume;
    if (is_voxel_cut(writer, voxel)) return writer->roots[voxel];
    const uint32_t tissue = volume_tissue(volume, voxel);
    return volume->mua ? add_leaf(writer, (CutOptics){tissue, volume->mua[voxel], volume->mus[voxel]})
                       : tissue;
}

void fill_voxel(const CutWriter *writer, uint64_t voxel, CutOptics contents) {
    const Volume *volume = writer->volume;
    volume_set_tissue(volume, voxel, contents.tissue);
    if (!volume->mua) return;
    volume->mua[voxel] = contents.mua;
    volume->mus[voxel] = contents.mus;
}

void set_voxel_contents(CutWriter *writer, uint64_t voxel, Link contents) {
    if (!IS_LEAF(contents)) {
        if (has_roots(writer)) writer->roots[voxel] = contents;
        return;
    }
    if (is_voxel_cut(writer, voxel)) writer->roots[voxel] = 0;
    CutOptics leaf = {.tissue = contents};
    if (LINK_KIND(contents) == LINK_OPTICS) memcpy(&leaf, writer->words + LINK_VALUE(contents), sizeof leaf);
    fill_voxel(writer, voxel, leaf);
}

void fill_voxels(CutWriter *writer, Range voxels, Link leaf) {
    const Volume *volume = writer->volume;
    if (volume->width > 1 || volume->mua) {
        for (uint64_t voxel = voxels.first; voxel < voxels.end; voxel++)
            set_voxel_contents(writer, voxel, leaf);
        return;
    }
    memset(volume->tissues + voxels.first, (int)leaf, range_size(voxels));
    for (uint64_t voxel = voxels.first; writer->roots && voxel < voxels.end; voxel++)
        if (writer->roots[voxel]) writer->roots[voxel] = 0; /* so that untouched pages stay so */
}

static bool list_roots(CutWriter *writer) {
    Cuts *cuts = &writer->volume->cuts;
    const uint64_t voxels = writer->roots ? writer->volume->voxels : 0;
    uint64_t count = 0;
    for (uint64_t voxel = 0; voxel < voxels; voxel++) count += writer->roots[voxel] != 0;
    if (!count) return true;
    *cuts = (Cuts){count, writer->word_count, calloc(count, sizeof *cuts->voxels), writer->words};
    writer->words = NULL;
    CutVoxel *next = cuts->voxels;
    for (uint64_t voxel = 0; next && voxel < voxels; voxel++)
        if (writer->roots[voxel]) *next++ = (CutVoxel){(uint32_t)voxel, writer->roots[voxel]};
    return next;
}

bool cut_writer_finish(CutWriter *writer, TurbidError *error) {
    const bool ok = !writer->has_failed && list_roots(writer);
    free(writer->roots);
    free(writer->words);
    return ok ||
           refuse(error, "the surfaces within the voxels need more than 2 GiB, or more memory than there is; "
                         "use larger voxels, or 'surfaces: faces'");
}
