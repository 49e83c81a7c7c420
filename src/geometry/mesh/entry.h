/* Where rays enter a mesh from outside. The lanes search its tree of outer faces together, but each takes
 * only the faces in its own boxes, so its answer does not depend on the others. */
#ifndef TURBID_GEOMETRY_MESH_ENTRY_H
#define TURBID_GEOMETRY_MESH_ENTRY_H

#include "geometry/mesh/search.h"

typedef struct {
    vfloat distance; /* INFINITY if the ray enters nowhere */
    Vector point;
    vuint face;
} MeshEntry;

/* Rays between two distances. */
typedef struct {
    Vector from, direction, inverse; /* 1 / direction */
    Vector across[2];                /* unit vectors at right angles */
    vfloat least, most;
} Rays;

/* The frame is that of Duff et al., JCGT 6 (2017) 1. */
INLINE Rays rays_of(Vector from, Vector direction, vfloat least) {
    const vfloat x = direction.x, y = direction.y, sign = flip_sign(vf(1), bits_of(direction.z));
    const vfloat scale = -1.0f / (sign + direction.z), mixed = x * y * scale;
    Rays rays = {from,
                 direction,
                 direction,
                 {{1.0f + sign * x * x * scale, sign * mixed, -sign * x}, {mixed, sign + y * y * scale, -y}},
                 least,
                 vf(INFINITY)};
    EACH_AXIS(axis) {
        const vfloat cosine = component(direction, axis);
        set_component(&rays.inverse, axis, all_lanes(),
                      1.0f / select_float(less(vf(1e-20f), absolute(cosine)), cosine, vf(1e-20f)));
    }
    return rays;
}

/* By the slab method. `enters` gets the least distance within the box. */
INLINE vmask meets_box(const Rays *rays, const Bounds *box, vfloat *enters) {
    vfloat leaves = rays->most;
    *enters = rays->least;
    EACH_AXIS(axis) {
        const vfloat from = component(rays->from, axis), inverse = component(rays->inverse, axis);
        const vfloat one = (box->low[axis] - from) * inverse, other = (box->high[axis] - from) * inverse;
        *enters = maximum(minimum(one, other), *enters);
        leaves = minimum(maximum(one, other), leaves);
    }
    return at_most(*enters, leaves);
}

/* Where the lines meet a triangle. The test is that of Woop et al., JCGT 2 (2013) 65: the corners are first
 * projected along the line, so two triangles judge their common edge alike and no ray slips between them. */
INLINE vmask meets_triangle(const Rays *rays, const float corners[3][3], Vector *point) {
    vfloat u[3], v[3], weights[3];
    EACH_AXIS(i) {
        const Vector offset = add_scaled(vector_of(corners[i]), rays->from, vf(-1));
        u[i] = dot(offset, rays->across[0]);
        v[i] = dot(offset, rays->across[1]);
    }
    EACH_AXIS(i) weights[i] = u[(i + 1) % 3] * v[(i + 2) % 3] - u[(i + 2) % 3] * v[(i + 1) % 3];
    const vfloat total = weights[0] + weights[1] + weights[2];
    const vmask has_positive = less(vf(0), maximum(weights[0], maximum(weights[1], weights[2]))),
                has_negative = less(minimum(weights[0], minimum(weights[1], weights[2])), vf(0));
    *point = vector_of(corners[0]);
    for (size_t i = 1; i < 3; i++)
        *point = add_scaled(*point, add_scaled(vector_of(corners[i]), vector_of(corners[0]), vf(-1)),
                            weights[i] / total);
    return either(except(has_positive, has_negative), except(has_negative, has_positive));
}

INLINE void try_outer_face(const MeshModel *mesh, const OuterFace *outer, vmask lanes, Rays *rays,
                           MeshEntry *entry) {
    lanes = both(
        lanes, at_most(dot(vector_of(face_plane(mesh, outer->face)), rays->direction), vf(-LEAST_APPROACH)));
    if (!any(lanes)) return;
    Vector point;
    lanes = both(lanes, meets_triangle(rays, outer->corners, &point));
    const vfloat distance = dot(add_scaled(point, rays->from, vf(-1)), rays->direction);
    lanes = both(lanes, both(at_most(rays->least, distance), less(distance, rays->most)));
    rays->most = select_float(lanes, distance, rays->most);
    entry->point = select_vector(lanes, point, entry->point);
    entry->face = select_uint(lanes, vu(outer->face), entry->face);
}

/* The first place from the distance `least` on. */
NOINLINE MeshEntry first_entry(const MeshModel *mesh, vmask lanes, Vector from, Vector direction,
                               vfloat least) {
    MeshEntry entry = {vf(INFINITY), from, vu(0)};
    BoxWalk walk = box_walk(&mesh->surface, mesh->data);
    Rays rays = rays_of(from, direction, least);
    vfloat enters;
    lanes = both(lanes, meets_box(&rays, &walk.boxes[1], &enters));
    /* From far away, single precision could not tell the boxes apart. */
    const vfloat lead = masked(lanes, maximum(enters - mesh->half_size[0], vf(0)));
    rays.from = add_scaled(from, direction, lead);
    rays.least = least - lead;
    while (walk.node) {
        const vmask within = both(lanes, meets_box(&rays, &walk.boxes[walk.node], &enters));
        visit_node(&walk, any(within));
        while (take_item(&walk))
            try_outer_face(mesh, GEOMETRY_ARRAY(mesh, OuterFace, outer_faces) + walk.item, within, &rays,
                           &entry);
    }
    entry.distance = lead + rays.most;
    return entry;
}

#endif
