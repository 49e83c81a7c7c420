/* From the labels of a geometry of voxels or a mesh to its tissues. */
#ifndef TURBID_GEOMETRY_COMMON_TISSUES_H
#define TURBID_GEOMETRY_COMMON_TISSUES_H

#include "scene/scene.h"

/* Sets the entry of each label that has a medium to its tissue, as a volume numbers them. */
static inline void tissues_by_label(const Geometry *geometry, uint16_t tissue_of[MAX_LABEL + 1]) {
    for (size_t i = 0; i < geometry->tissue_count; i++)
        tissue_of[geometry->tissues[i].label] = (uint16_t)(i + 1);
}

/* For a GeometryKind whose regions are its tissues. */
static inline size_t tissue_count(const Geometry *geometry) { return geometry->tissue_count; }
static inline size_t tissue_medium(const Geometry *geometry, size_t region) {
    return geometry->tissues[region].medium;
}

/* Of each voxel: its tissue, and its mua and mus if it has its own. */
static inline uint64_t bytes_per_voxel(const Geometry *geometry) {
    return tissue_width(geometry->tissue_count) + (geometry->has_coefficients ? 2 * sizeof(float) : 0);
}

#endif
