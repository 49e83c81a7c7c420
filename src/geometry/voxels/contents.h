/* What lies within voxels, which true surfaces may cut. All of this needs the volume. Tissues are numbered as
 * in a Volume. */
#ifndef TURBID_GEOMETRY_VOXELS_CONTENTS_H
#define TURBID_GEOMETRY_VOXELS_CONTENTS_H

#include "scene/geometry_kind.h"

/* As material_at. */
Material voxels_material_at(const Scene *scene, const double point[3]);
uint32_t voxels_tissue_at(const Geometry *geometry, const double point[3]);
/* As cell_visit_parts. Shares are exact for one plane, and otherwise integrated
 * along a grid of rays, to about 1% of the voxel. */
void voxel_visit_parts(const Geometry *geometry, uint64_t voxel, PartVisitor visit, void *context);
static inline double voxel_share(const Geometry *geometry, uint64_t voxel, uint32_t tissue) {
    return cell_share(geometry, voxel, tissue);
}

/* The root of a voxel's tree; 0 if it is not cut, or if the indices lie beyond the volume. */
Link voxel_root(const Geometry *geometry, const int64_t index[3]);
/* Whether a plane that was fitted to labels bounds the part of that voxel where the point lies. */
bool is_fitted_at(const Geometry *geometry, const int64_t index[3], const double point[3]);

/* Where a ray passes between the outside and the tissue. */
typedef struct {
    double distance;  /* INFINITY if it does not */
    double normal[3]; /* the way that the ray goes */
    bool enters;
    LinkKind kind; /* of the surface; LINK_TISSUE for the face of a voxel */
} Passage;

/* The first passage after the distance `from` and up to `to`. */
Passage next_passage(const Geometry *geometry, const double point[3], const double direction[3], double from,
                     double to);

/* The share of the unit cube about 0 where normal . point > depth, and its slope, -d share / d depth. */
double share_beyond_plane(const double normal[3], double depth, double *slope);

static inline bool is_coefficient(float value) { return value >= 0 && value <= MAX_COEFFICIENT; }
/* As `finish_bulk` in a GeometryKind. */
bool voxels_check_cuts(const Geometry *geometry, TurbidError *error);

#endif
