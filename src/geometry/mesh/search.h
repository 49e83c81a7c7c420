/* Finds a point in a mesh, for one lane or for the host. */
#ifndef TURBID_GEOMETRY_MESH_SEARCH_H
#define TURBID_GEOMETRY_MESH_SEARCH_H

#include "geometry/common/box_walk.h"
#include "geometry/mesh/model.h"

#define NO_ELEMENT UINT32_MAX

INLINE const float *face_plane(const MeshModel *mesh, uint32_t face) {
    return GEOMETRY_ARRAY(mesh, float, planes) + 4 * (size_t)face;
}

/* How far a point lies on the inner side of a face. */
INLINE float depth_below(const MeshModel *mesh, uint32_t face, const float point[3]) {
    const float *plane = face_plane(mesh, face);
    return plane[3] - dot_of(plane, point);
}

/* Of the elements of tissue in which the point lies deeper than `least_depth`, the one where it lies deepest.
 */
NOINLINE uint32_t find_element(const MeshModel *mesh, Triple point, float least_depth) {
    uint32_t found = NO_ELEMENT;
    BoxWalk walk = box_walk(&mesh->elements, mesh->data);
    while (least_depth < mesh->least_hop && next_item_near(&walk, point.at, 0)) {
        float depth = INFINITY;
        for (uint32_t side = 0; side < 4; side++) {
            const float below = depth_below(mesh, 4 * walk.item + side, point.at);
            depth = below < depth ? below : depth;
        }
        if (!(depth > least_depth)) continue;
        least_depth = depth;
        found = walk.item;
    }
    return found;
}

#endif
