/* Builds the trees of cut voxels, while a volume is made. */
#ifndef TURBID_GEOMETRY_VOXELS_CUT_WRITER_H
#define TURBID_GEOMETRY_VOXELS_CUT_WRITER_H

#include "base/range.h"
#include "scene/scene.h"

/* It remembers a failure, which cut_writer_finish reports. Zeroed but for its volume, it is empty. */
typedef struct {
    Volume *volume;
    Link *roots; /* of each voxel, 0 for one that is whole; NULL while all are */
    uint32_t *words;
    uint64_t word_count, room;
    bool has_failed;
} CutWriter;

/* Takes over cuts whose leaves hold tissues. */
void cut_writer_adopt(CutWriter *writer, Cuts *cuts);
/* Gives the volume its cuts, and frees the rest. */
bool cut_writer_finish(CutWriter *writer, TurbidError *error);

static inline bool is_voxel_cut(const CutWriter *writer, uint64_t voxel) {
    return writer->roots && writer->roots[voxel];
}
/* What the voxel holds so far: its tree, or a leaf. */
Link voxel_contents(CutWriter *writer, uint64_t voxel);
/* A leaf makes the voxel whole. Otherwise the caller keeps the volume's own entries true at the centre. */
void set_voxel_contents(CutWriter *writer, uint64_t voxel, Link contents);
void fill_voxel(const CutWriter *writer, uint64_t voxel, CutOptics contents);
/* As set_voxel_contents with a leaf, for each. */
void fill_voxels(CutWriter *writer, Range voxels, Link leaf);

/* The coefficients count only if the volume has maps. */
Link add_leaf(CutWriter *writer, CutOptics contents);
/* Each returns the one side if both are the same. */
Link add_plane(CutWriter *writer, LinkKind kind, CutPlane plane);
Link add_quadric(CutWriter *writer, CutQuadric quadric);

#endif
