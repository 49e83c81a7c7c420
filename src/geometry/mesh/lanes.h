/* A mesh of tetrahedra. See common/interface.h. A packet always leaves its element for the neighbour beyond
 * one of its faces, so it cannot slip between two. */
#ifndef TURBID_GEOMETRY_MESH_LANES_H
#define TURBID_GEOMETRY_MESH_LANES_H

#include "geometry/mesh/flight.h"

INLINE void update_tracker(const GeometryModel *geometry, Location *at) { (void)geometry, (void)at; }

INLINE Vector from_anchor(const GeometryModel *geometry, const Location *at, Vector point) {
    (void)at;
    return add_scaled(point, vector_of(geometry->center), vf(1));
}

/* The nearest of the planes that the ray heads out through. A sliver's planes are too alike to tell which of
 * its neighbours comes next, so a packet that lies well beyond a face goes through that one at once. */
INLINE Boundary distance_to_boundary(const GeometryModel *geometry, const Location *at, vmask lanes,
                                     Vector direction, vfloat length) {
    (void)lanes;
    vfloat nearest = vf(INFINITY);
    Face face = vu(0);
    UNROLL(4) for (uint32_t side = 0; side < 4; side++) {
        vfloat plane[4];
        gather_quad(face_plane(geometry, side), at->cell * 4U, plane);
        const Vector normal = {plane[0], plane[1], plane[2]};
        const vfloat approach = dot(normal, direction);
        const vfloat depth = plane[3] - dot(normal, at->position),
                     distance = depth / maximum(approach, vf(LEAST_APPROACH));
        const vmask is_exit =
            either(less(vf(LEAST_APPROACH), approach), less(depth, vf(-4 * geometry->rounding)));
        const vmask is_nearer = both(is_exit, less(distance, nearest));
        nearest = select_float(is_nearer, distance, nearest);
        face = select_uint(is_nearer, vu(side), face);
    }
    nearest = masked(less(nearest, vf(INFINITY)), minimum(nearest, vf(geometry->longest_hop)));
    nearest = maximum(nearest, vf(geometry->least_hop));
    return (Boundary){minimum(nearest, length), less(nearest, length), face};
}

INLINE vmask pass_boundary(const GeometryModel *geometry, Location *at, vmask lanes, Vector direction,
                           const Boundary *boundary) {
    (void)direction;
    at->tracker.side = select_uint(lanes, boundary->face, at->tracker.side);
    const vuint beyond = beyond_face(geometry, at);
    const vmask is_surface = less_uint(vu(BEYOND_SURFACE - 1), beyond);
    at->cell = select_uint(except(boundary->is_met, is_surface), beyond, at->cell);
    return both(boundary->is_met, is_surface);
}

/* The element beyond the face in the chosen lanes, and the packet's own in the others. */
INLINE vuint element_beyond(const Location *at, vuint beyond, vmask lanes) {
    return select_uint(lanes, beyond & ~BEYOND_SURFACE, at->cell);
}

INLINE Surface surface_at(const GeometryModel *geometry, Location *at, vmask lanes, Vector direction) {
    const vuint beyond = beyond_face(geometry, at);
    const vmask is_inner = less_uint(beyond, vu(BEYOND_OUTSIDE));
    const vuint region = element_region(geometry, element_beyond(at, beyond, is_inner));
    vfloat plane[4];
    gather_quad(face_plane(geometry, 0), at->cell * 4U + at->tracker.side, plane);
    const Vector normal = {plane[0], plane[1], plane[2]};
    const vmask heads_out = both(lanes, less(vf(0), dot(normal, direction)));
    return (Surface){select_uint(is_inner, region, vu(0)),        at->cell,   normal, lanes,
                     geometry->refracts ? heads_out : no_lanes(), no_lanes(), false};
}

INLINE Vector surface_point(const GeometryModel *geometry, const Location *at, const Surface *surface,
                            Vector direction) {
    (void)surface, (void)direction;
    return from_anchor(geometry, at, at->position);
}

INLINE void leave_surface(const GeometryModel *geometry, Location *at, const Surface *surface,
                          Vector direction, vmask reflects, vmask enters) {
    (void)surface, (void)direction, (void)reflects;
    at->cell = element_beyond(at, beyond_face(geometry, at), enters);
}

#endif
