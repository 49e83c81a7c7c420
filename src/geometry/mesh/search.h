/* Finds a point or a ray in a mesh, for one lane or for the host. */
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

typedef struct {
    float distance; /* INFINITY if the ray enters nowhere */
    Triple point;
    uint32_t face;
} MeshEntry;

/* Two unit vectors across a third, after Duff et al., JCGT 6 (2017) 1. */
INLINE void axes_across(const float direction[3], float across[2][3]) {
    const float sign = direction[2] < 0 ? -1.0f : 1.0f, scale = -1 / (sign + direction[2]);
    const float mixed = direction[0] * direction[1] * scale;
    across[0][0] = 1 + sign * direction[0] * direction[0] * scale;
    across[0][1] = sign * mixed;
    across[0][2] = -sign * direction[0];
    across[1][0] = mixed;
    across[1][1] = sign + direction[1] * direction[1] * scale;
    across[1][2] = -direction[1];
}

/* Where a line meets a triangle, if it does. The test is that of Woop et al., JCGT 2 (2013) 65: the corners
 * are first projected along the line, so two triangles judge their common edge alike and no ray slips
 * between them. */
INLINE bool meets_triangle(const float corners[3][3], Triple from, float across[2][3], Triple *point) {
    float u[3], v[3], weights[3];
    EACH_AXIS(i) {
        const Triple offset = moved((Triple){{corners[i][0], corners[i][1], corners[i][2]}}, from.at, -1);
        u[i] = dot_of(offset.at, across[0]);
        v[i] = dot_of(offset.at, across[1]);
    }
    EACH_AXIS(i) weights[i] = u[(i + 1) % 3] * v[(i + 2) % 3] - u[(i + 2) % 3] * v[(i + 1) % 3];
    const float total = weights[0] + weights[1] + weights[2];
    const bool has_positive = weights[0] > 0 || weights[1] > 0 || weights[2] > 0,
               has_negative = weights[0] < 0 || weights[1] < 0 || weights[2] < 0;
    if (has_positive == has_negative) return false;
    EACH_AXIS(axis) {
        point->at[axis] = corners[0][axis] + (weights[1] * (corners[1][axis] - corners[0][axis]) +
                                              weights[2] * (corners[2][axis] - corners[0][axis])) /
                                                 total;
    }
    return true;
}

/* The first place, from the distance `least` on, where a ray enters the tissue from outside. */
NOINLINE MeshEntry first_entry(const MeshModel *mesh, Triple from, Triple direction, float least) {
    MeshEntry entry = {INFINITY, from, 0};
    BoxWalk walk = box_walk(&mesh->surface, mesh->data);
    /* From far away, single precision could not tell the boxes apart. */
    const Stretch whole = stretch_within(stretch_of(from.at, direction.at, least, INFINITY), &walk.boxes[1]);
    if (!(whole.least <= whole.most)) return entry;
    const float lead = whole.least > mesh->half_size[0] ? whole.least - mesh->half_size[0] : 0;
    from = moved(from, direction.at, lead);
    Stretch stretch = stretch_of(from.at, direction.at, least - lead, INFINITY);
    float across[2][3];
    axes_across(direction.at, across);
    while (next_item_along(&walk, &stretch)) {
        const OuterFace *outer = GEOMETRY_ARRAY(mesh, OuterFace, outer_faces) + walk.item;
        Triple point;
        if (dot_of(face_plane(mesh, outer->face), direction.at) > -LEAST_APPROACH ||
            !meets_triangle(outer->corners, from, across, &point))
            continue;
        const float distance = dot_of(moved(point, from.at, -1).at, direction.at);
        if (distance < stretch.least || distance >= stretch.most) continue;
        stretch.most = distance;
        entry = (MeshEntry){lead + distance, point, outer->face};
    }
    return entry;
}

#endif
