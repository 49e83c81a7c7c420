/* The faces of voxels across which the refractive index steps, as a graph. Such a face is a surfel, and is
 * linked to the one that continues the surface across each of its four edges. Lengths are in voxels. */
#ifndef TURBID_GEOMETRY_VOXELS_SURFELS_H
#define TURBID_GEOMETRY_VOXELS_SURFELS_H

#include "geometry/voxels/cut_writer.h"

#define NO_SURFEL UINT32_MAX
/* Steps that are farther apart are no slope. */
enum { LONGEST_TERRACE = 128 };

typedef struct {
    int32_t at[3];
} Voxel;

/* It lies between its voxel and the next along its axis. */
typedef struct {
    uint32_t place;    /* 4 times its voxel's z index, plus its axis */
    uint32_t links[4]; /* by surfel_edge; itself where the surface ends or has a crease */
} Surfel;

typedef struct {
    const CutWriter *writer;
    const uint64_t *size;
    const uint16_t *kinds; /* of each tissue; those with one refractive index have one kind */
    uint32_t count;
    Surfel *items;        /* by voxel, in C order */
    uint32_t *row_starts; /* of the voxels of each x and y, and then the count */
} Surfels;

/* Finds and links the surfels between whole voxels. False when memory runs out. */
bool surfels_find(Surfels *surfels);
void surfels_free(const Surfels *surfels);

/* A step to a neighbouring voxel. */
typedef struct {
    int32_t axis, sign;
} Step;

static inline Voxel stepped(Voxel voxel, Step step) {
    voxel.at[step.axis] += step.sign;
    return voxel;
}

static inline uint64_t voxel_place(const Surfels *surfels, Voxel voxel) {
    return ((uint64_t)voxel.at[0] * surfels->size[1] + (uint64_t)voxel.at[1]) * surfels->size[2] +
           (uint64_t)voxel.at[2];
}

/* -1 beyond the volume. */
static inline int32_t voxel_kind(const Surfels *surfels, Voxel voxel) {
    for (size_t axis = 0; axis < 3; axis++)
        if ((uint64_t)voxel.at[axis] >= surfels->size[axis]) return -1;
    return surfels->kinds[volume_tissue(surfels->writer->volume, voxel_place(surfels, voxel))];
}

/* The surfel that a step from a voxel of the volume passes, or NO_SURFEL. */
uint32_t surfel_between(const Surfels *surfels, Voxel voxel, Step step);

static inline int32_t surfel_axis(const Surfel *surfel) { return (int32_t)(surfel->place % 4); }
/* The edge of a surfel across that axis which a step along it comes to, and the reverse. */
static inline uint32_t surfel_edge(int32_t axis, Step along) {
    return 2U * (along.axis != (axis + 1) % 3) + (along.sign > 0);
}
static inline Step edge_step(int32_t axis, uint32_t edge) {
    return (Step){(axis + 1 + (int32_t)edge / 2) % 3, edge % 2 ? 1 : -1};
}

/* Visits each surfel in turn. */
void surfels_visit(const Surfels *surfels, void (*visit)(void *context, uint32_t surfel, Voxel voxel),
                   void *context);

#endif
