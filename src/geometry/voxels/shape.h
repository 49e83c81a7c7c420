/* A solid as the painter sees it, in the array's frame. */
#ifndef TURBID_GEOMETRY_VOXELS_SHAPE_H
#define TURBID_GEOMETRY_VOXELS_SHAPE_H

#include "geometry/voxels/cut_writer.h"
#include "scene/reader.h"

/* In voxels. A plane across an axis that is so near to a face lies on it. */
#define ON_FACE 1e-5
/* Any other surface that comes so near to a voxel counts as cutting it. A ray that meets the surface on the
 * voxel's edge then still finds its normal. */
#define TOUCHING 1e-4

/* The kernel skips 1e-6 of a voxel on the way through a shape, which is 1% of one so thin. */
#define THINNEST 1e-4

/* A box of whole voxels. */
typedef struct {
    double center[3], half_size[3];
    const double *spacing;
} Block;

typedef enum { COVERS_NONE, COVERS_PART, COVERS_ALL } Cover;

typedef struct Shape {
    /* May answer COVERS_PART where one of the others is true. */
    Cover (*cover)(const struct Shape *shape, const Block *block);
    /* The tree of a voxel that it covers in part. */
    Link (*cut)(const struct Shape *shape, CutWriter *writer, const Block *voxel, Link inside, Link outside);
    /* `point` is in the frame of the input, and `turned` is the same in the array's. */
    bool (*holds)(const struct Shape *shape, const double point[3], const double turned[3]);
    void (*free)(struct Shape *shape);
    bool is_too_thin;
} Shape;

/* Each returns NULL when memory runs out. In convex.c: any solid but a surface. */
Shape *convex_shape(const Geometry *geometry, const Solid *solid);
/* In polyhedron.c. It takes over the triangles, even after a failure. */
Shape *polyhedron_shape(const Geometry *geometry, const Solid *solid, Triangles *triangles);

/* For a unit normal: zeroes the components that only rounding has left, and tells whether it is an axis. */
static inline bool snap_to_axis(double normal[3]) {
    size_t large = 0;
    for (size_t axis = 0; axis < 3; axis++) large += normal[axis] > 1e-6 || normal[axis] < -1e-6;
    for (size_t axis = 0; axis < 3 && large == 1; axis++)
        normal[axis] = (normal[axis] > 0.5) - (normal[axis] < -0.5);
    return large == 1;
}

#endif
