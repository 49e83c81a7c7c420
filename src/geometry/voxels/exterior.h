/* Tells the outside that surrounds a volume's tissue from that in closed cavities. It works on the centres of
 * voxels, and on the six steps from each to its neighbours: 2 axis, plus 1 to go up that axis. */
#ifndef TURBID_GEOMETRY_VOXELS_EXTERIOR_H
#define TURBID_GEOMETRY_VOXELS_EXTERIOR_H

#include "geometry/voxels/contents.h"

enum { STEPS = 6 };

typedef struct {
    const Geometry *geometry;
    uint8_t *marks; /* for each voxel: what is known of it so far */
    struct Visit *visits;
    size_t visit_count, capacity;
    bool has_failed; /* memory ran out */
} Exterior;

/* To be freed even if it has failed. */
Exterior exterior_create(const Geometry *geometry);
void exterior_free(Exterior *exterior);

typedef struct {
    Passage passage; /* its distance is from the first centre, and INFINITY if the step meets no tissue */
    bool is_cut;     /* either voxel is */
} Crossing;

/* In all of these the indices may lie beyond the volume. */
void voxel_center(const Geometry *geometry, const int64_t index[3], double center[3]);
/* For a voxel whose centre is not in tissue. */
Crossing step_crossing(const Exterior *exterior, const int64_t index[3], size_t step);
/* Whether steps that meet no tissue lead from that centre out through an open wall. */
bool is_exterior(Exterior *exterior, const int64_t index[3]);

#endif
