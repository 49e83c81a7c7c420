/* What fills each voxel, or each element of a mesh. Arrays of voxels are in C order, with x slowest. Scenes
 * share a volume and never change it. */
#ifndef TURBID_SCENE_VOLUME_H
#define TURBID_SCENE_VOLUME_H

#include "base/error.h"
#include "scene/cuts.h"
#include "scene/mesh.h"

#include <inttypes.h>
#include <stddef.h>

enum { VOLUME_DIGEST_SIZE = 33 };

typedef struct {
    uint32_t owners;  /* the reference count, changed atomically */
    uint64_t voxels;  /* or elements */
    uint32_t width;   /* the bytes of a voxel's tissue: 1 or 2 */
    uint8_t *tissues; /* raw bytes: use volume_tissue */
    float *mua, *mus; /* NULL, or both in place of the media's, per the scene's length */
    Cuts cuts;        /* a cut voxel's entries above are those at its centre */
    Mesh mesh;        /* empty for voxels */
    /* What GeometryKind.finish_bulk has derived; may be NULL. */
    void *derived;
    void (*free_derived)(void *derived);
    /* What follows spares each point of a sweep a pass over the voxels. */
    uint8_t outside; /* 0 until volume_has_outside has looked, then 1 + its answer; changed atomically */
    bool has_bounds; /* volume_bound_maps has set the next two */
    double most_mus_per_mua, most_inverse_mua; /* over the voxels whose mua or mus is not 0 */
} Volume;

static inline uint32_t tissue_width(size_t tissue_count) { return tissue_count > UINT8_MAX ? 2 : 1; }

/* From an array of tissues that have `width` bytes each. */
static inline uint32_t tissue_in(const void *tissues, uint32_t width, int64_t index) {
    return width == 1 ? ((const uint8_t *)tissues)[index] : ((const uint16_t *)tissues)[index];
}

/* 0 outside, else 1 + the index in the geometry's tissues. */
static inline uint32_t volume_tissue(const Volume *volume, uint64_t voxel) {
    return tissue_in(volume->tissues, volume->width, (int64_t)voxel);
}

static inline void volume_set_tissue(const Volume *volume, uint64_t voxel, uint32_t tissue) {
    void *tissues = volume->tissues;
    if (volume->width == 1)
        ((uint8_t *)tissues)[voxel] = (uint8_t)tissue;
    else
        ((uint16_t *)tissues)[voxel] = (uint16_t)tissue;
}

static inline uint64_t volume_tissue_bytes(const Volume *volume) { return volume->voxels * volume->width; }

/* For messages. */
#define SIZE_FORMAT "%" PRIu64 " x %" PRIu64 " x %" PRIu64
#define SIZE_OF(size) (size)[0], (size)[1], (size)[2]
#define VOXEL_FORMAT "voxel (%" PRIu64 ", %" PRIu64 ", %" PRIu64 ")"
#define VOXEL_AT(index, size)                                                                                \
    (index) / (size)[2] / (size)[1], (index) / (size)[2] % (size)[1], (index) % (size)[2]

/* Refuses a size past the limits, or past this machine's memory. */
bool volume_check_size(const uint64_t size[3], uint64_t bytes_per_voxel, TurbidError *error);

/* Every voxel starts as outside. NULL when memory runs out. */
Volume *volume_create(uint64_t voxels);
/* Makes room in a new volume for so many tissues. False when memory runs out. */
bool volume_fit_tissues(Volume *volume, size_t tissue_count);
void volume_fill(const Volume *volume, uint32_t tissue);
/* These two are for a volume that has been filled. */
bool volume_has_outside(const Volume *volume);
void volume_bound_maps(Volume *volume);
/* For a volume whose cuts hold some of the outside, which the centres of its voxels may all miss. */
void volume_note_outside(Volume *volume);
void volume_digest(const Volume *volume, char digest[VOLUME_DIGEST_SIZE]);
/* Both accept NULL. */
Volume *volume_share(Volume *volume);
void volume_release(Volume *volume);

#endif
