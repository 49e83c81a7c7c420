#include "scene/volume.h"

#include "base/hash.h"
#include "base/memory.h"
#include "scene/scene.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool volume_check_size(const uint64_t size[3], uint64_t bytes_per_voxel, TurbidError *error) {
    if (!geometry_size_fits(size))
        return refuse(error,
                      SIZE_FORMAT " voxels are past the limits: 1 to %" PRIu64
                                  " along an axis, and about %" PRIu64 " in all",
                      SIZE_OF(size), MAX_AXIS_BINS - 1, MAX_VOXELS);
    const uint64_t bytes = size[0] * size[1] * size[2] * bytes_per_voxel;
    return memory_check(memory_room(""), bytes, 1, error) ||
           refuse(error, SIZE_FORMAT " voxels need %s of memory, which this machine cannot give",
                  SIZE_OF(size), byte_text(bytes).text);
}

Volume *volume_create(uint64_t voxels) {
    Volume *volume = malloc(sizeof *volume);
    if (!volume) return NULL;
    *volume = (Volume){.owners = 1, .voxels = voxels, .width = 1, .tissues = calloc(voxels, 1)};
    if (volume->tissues) return volume;
    free(volume);
    return NULL;
}

bool volume_fit_tissues(Volume *volume, size_t tissue_count) {
    if (tissue_width(tissue_count) == volume->width) return true;
    free(volume->tissues);
    volume->width = tissue_width(tissue_count);
    volume->tissues = calloc(volume->voxels, volume->width);
    return volume->tissues != NULL;
}

void volume_fill(const Volume *volume, uint32_t tissue) {
    if (volume->width == 1)
        memset(volume->tissues, (int)tissue, volume->voxels);
    else
        for (uint64_t i = 0; i < volume->voxels; i++) volume_set_tissue(volume, i, tissue);
}

static bool find_outside(const Volume *volume) {
    if (volume->width == 1) return memchr(volume->tissues, 0, volume->voxels) != NULL;
    for (uint64_t i = 0; i < volume->voxels; i++)
        if (!volume_tissue(volume, i)) return true;
    return false;
}

bool volume_has_outside(const Volume *volume) {
    uint8_t *cache = (uint8_t *)&volume->outside;
    if (!__atomic_load_n(cache, __ATOMIC_RELAXED))
        __atomic_store_n(cache, (uint8_t)(1 + find_outside(volume)), __ATOMIC_RELAXED);
    return __atomic_load_n(cache, __ATOMIC_RELAXED) > 1;
}

void volume_note_outside(Volume *volume) { __atomic_store_n(&volume->outside, 2, __ATOMIC_RELAXED); }

void volume_bound_maps(Volume *volume) {
    for (uint64_t i = 0; i < volume->voxels; i++) {
        const double mua = volume->mua[i], mus = volume->mus[i];
        if (mua == 0 && mus == 0) continue;
        volume->most_mus_per_mua = fmax(volume->most_mus_per_mua, mua > 0 ? mus / mua : INFINITY);
        volume->most_inverse_mua = fmax(volume->most_inverse_mua, mua > 0 ? 1 / mua : INFINITY);
    }
    volume->has_bounds = true;
}

void volume_digest(const Volume *volume, char digest[VOLUME_DIGEST_SIZE]) {
    const size_t bytes = volume->mua ? volume->voxels * sizeof(float) : 0;
    XXH128_hash_t parts[5] = {XXH3_128bits(volume->tissues, volume_tissue_bytes(volume)),
                              XXH3_128bits(volume->mua, bytes), XXH3_128bits(volume->mus, bytes)};
    size_t count = 3;
    const Cuts *cuts = &volume->cuts;
    const Mesh *mesh = &volume->mesh;
    if (cuts->voxel_count) {
        parts[count++] = XXH3_128bits(cuts->voxels, cuts->voxel_count * sizeof *cuts->voxels);
        parts[count++] = XXH3_128bits(cuts->words, cuts->word_count * sizeof *cuts->words);
    } else if (mesh->element_count) {
        parts[count++] = XXH3_128bits(mesh->nodes, mesh->node_count * sizeof *mesh->nodes);
        parts[count++] = XXH3_128bits(mesh->elements, mesh->element_count * sizeof *mesh->elements);
    }
    const XXH128_hash_t hash = XXH3_128bits(parts, count * sizeof *parts);
    snprintf(digest, VOLUME_DIGEST_SIZE, "%016" PRIx64 "%016" PRIx64, hash.high64, hash.low64);
}

Volume *volume_share(Volume *volume) {
    if (volume) __atomic_add_fetch(&volume->owners, 1, __ATOMIC_RELAXED);
    return volume;
}

void volume_release(Volume *volume) {
    if (!volume || __atomic_sub_fetch(&volume->owners, 1, __ATOMIC_ACQ_REL)) return;
    free(volume->tissues);
    free(volume->mua);
    free(volume->mus);
    cuts_free(&volume->cuts);
    mesh_free(&volume->mesh);
    if (volume->derived) volume->free_derived(volume->derived);
    free(volume);
}
