/* A grid of voxels that true surfaces cut. See common/interface.h. */
#ifndef TURBID_GEOMETRY_SMOOTH_LANES_H
#define TURBID_GEOMETRY_SMOOTH_LANES_H

#include "geometry/smooth/flight.h"
#include "geometry/voxels/block_walk.h"
#include "geometry/voxels/walls.h"

INLINE void forget_cuts(Tracker *tracker, vmask lanes) {
    tracker->normal = select_vector(lanes, (Vector){vf(0), vf(0), vf(0)}, tracker->normal);
    tracker->needs_search = except(tracker->needs_search, lanes);
}

/* Gives the tracker of one lane its voxel's plane, if that is all that bounds the packet's region there. */
INLINE bool track_plane(CutTree tree, Location *at, uint32_t lane) {
    const CutPlane *plane = CUT_RECORD(CutPlane, tree.words, tree.root);
    const uint32_t region = lane_of(&at->region, lane);
    const vmask own = only_lane(lane);
    if (LINK_KIND(tree.root) == LINK_QUADRIC || LINK_KIND(plane->sides[0] | plane->sides[1]) != LINK_TISSUE ||
        (plane->sides[0] != region && plane->sides[1] != region)) {
        at->tracker.needs_search = either(at->tracker.needs_search, own);
        return false;
    }
    const vfloat sign = vf(plane->sides[0] == region ? 1.0f : -1.0f);
    at->tracker.normal = select_vector(own, scaled(vector_of(plane->normal), sign), at->tracker.normal);
    at->tracker.offset = select_float(own, sign * plane->offset, at->tracker.offset);
    return true;
}

INLINE void update_tracker(const GeometryModel *geometry, Location *at) {
    const vuint link = at->tracker.link =
        link_of(geometry, at->cell, track_region(&geometry->grid, at, all_lanes()));
    forget_cuts(&at->tracker, all_lanes());
    EACH_LANE(lane, is_cut(link)) track_plane(tree_of(&geometry->grid, &link, lane), at, lane);
}

/* A packet that is just on the wrong side of a surface keeps the optics that it had. */
INLINE void cell_optics(const GeometryModel *geometry, const Location *at, Vector direction, vfloat *mua,
                        vfloat *free_path) {
    const vuint link = cell_region(geometry, at->cell);
    vfloat voxel_mua, voxel_free_path;
    voxel_optics(&geometry->grid, at->cell, &voxel_mua, &voxel_free_path);
    *mua = select_float(is_cut(link), *mua, voxel_mua);
    *free_path = select_float(is_cut(link), *free_path, voxel_free_path);
    EACH_LANE(lane, is_cut(link)) {
        const CutTree tree = tree_of(&geometry->grid, &link, lane);
        const Link leaf = leaf_at(tree, triple_of(&at->position, lane), triple_of(&direction, lane), 0);
        if (LINK_KIND(leaf) != LINK_OPTICS) continue;
        const CutOptics *optics = CUT_RECORD(CutOptics, tree.words, leaf);
        if (optics->tissue != lane_of(&at->region, lane)) continue;
        *mua = select_float(only_lane(lane), vf(optics->mua), *mua);
        *free_path = select_float(only_lane(lane), 1.0f / maximum(vf(optics->mus), vf((float)(1 / ENDLESS))),
                                  *free_path);
    }
}

INLINE Crossing crossing_in_lane(const VoxelModel *grid, const vuint *links, const Location *at,
                                 const Vector *direction, uint32_t lane, float length) {
    return first_crossing(tree_of(grid, links, lane), triple_of(&at->position, lane),
                          triple_of(direction, lane), lane_of(&at->region, lane), length);
}

INLINE Boundary distance_to_boundary(const GeometryModel *geometry, const Location *at, vmask lanes,
                                     Vector direction, vfloat length) {
    const Tracker *tracker = &at->tracker;
    Boundary boundary = next_block_face(&geometry->grid, at, lanes, direction, length);
    const vfloat approach = dot(tracker->normal, direction);
    vfloat to_cut = maximum((tracker->offset - dot(tracker->normal, at->position)) / approach, vf(0));
    to_cut = select_float(less(vf(0), approach), to_cut, vf(INFINITY));
    EACH_LANE(lane, both(lanes, tracker->needs_search)) {
        const vfloat reach = boundary.distance;
        const Vector heading = direction;
        const Crossing crossing =
            crossing_in_lane(&geometry->grid, &tracker->link, at, &heading, lane, float_of(&reach, lane));
        to_cut = select_float(only_lane(lane), vf(crossing.before), to_cut);
    }
    const vmask meets_cut = less(to_cut, boundary.distance);
    EACH_AXIS(axis) boundary.face.across[axis] = except(boundary.face.across[axis], meets_cut);
    return (Boundary){minimum(to_cut, boundary.distance), either(boundary.is_met, meets_cut), boundary.face};
}

/* For packets that have come into voxels that are cut, or outside. Returns the lanes whose regions go on. */
INLINE vmask enter_cuts(const VoxelModel *grid, Location *at, vmask lanes, Vector direction) {
    Tracker *tracker = &at->tracker;
    const vuint cells = at->cell;
    vmask goes_on = no_lanes();
    EACH_LANE(lane, lanes) {
        const Link root = GEOMETRY_ARRAY(grid, Link, roots)[(int32_t)lane_of(&cells, lane)];
        if (!root) continue;
        tracker->link = select_uint(only_lane(lane), vu(root), tracker->link);
        const Vector heading = direction;
        if (track_plane((CutTree){GEOMETRY_ARRAY(grid, uint32_t, cut_words), grid->spacing, root}, at,
                        lane) ||
            crossing_in_lane(grid, &tracker->link, at, &heading, lane, 0).node)
            goes_on = either(goes_on, only_lane(lane));
    }
    const Vector normal = tracker->normal,
                 size = {absolute(normal.x), absolute(normal.y), absolute(normal.z)};
    const vfloat share = select_float(equal(tracker->link >> LINK_KIND_SHIFT, vu(LINK_FITTED)),
                                      vf(FITTED_SLACK), vf(CUT_SLACK));
    const vmask is_beyond =
        less(mul_add(share, dot(size, vector_of(grid->spacing)), tracker->offset), dot(normal, at->position));
    return except(goes_on, except(is_beyond, tracker->needs_search));
}

INLINE vmask pass_boundary(const GeometryModel *geometry, Location *at, vmask lanes, Vector direction,
                           const Boundary *boundary) {
    if (!settle_at_faces(&geometry->grid, at, boundary, lanes)) return no_lanes();
    const vuint stride = pass_face(&geometry->grid, &boundary->face, lanes, direction, &at->position);
    at->cell = at->cell + stride;
    at->tracker.stride = select_uint(lanes, stride, at->tracker.stride);
    const vuint region = track_region(&geometry->grid, at, lanes);
    const vmask moves_on = except(lanes, equal(stride, vu(0))),
                may_be_cut = both(moves_on, equal(region, vu(0)));
    forget_cuts(&at->tracker, moves_on);
    vmask goes_on = both(moves_on, equal(region, at->region));
    if (any(may_be_cut)) goes_on = either(goes_on, enter_cuts(&geometry->grid, at, may_be_cut, direction));
    return except(both(lanes, boundary->is_met), goes_on);
}

/* Completes the surface in one lane whose voxel is cut. `is_at_face` tells a surface that is the face by
 * which the packet came. */
INLINE void surface_in_tree(const VoxelModel *grid, Location *at, const Vector *direction, uint32_t lane,
                            bool is_at_face, Surface *surface) {
    const vmask own = only_lane(lane);
    const vuint *links = &surface->next_region;
    const CutTree tree = tree_of(grid, links, lane);
    uint32_t region = lane_of(&at->region, lane);
    if (is_at_face) {
        const Crossing crossing = crossing_in_lane(grid, links, at, direction, lane, 0);
        if (!crossing.node) region = crossing.region;
    } else if (!any(both(own, at->tracker.needs_search))) {
        const CutPlane *plane = CUT_RECORD(CutPlane, tree.words, tree.root);
        region = plane->sides[plane->sides[0] == region];
    } else {
        const float reach = LONGEST_LEAD * (grid->spacing[0] + grid->spacing[1] + grid->spacing[2]);
        const Crossing crossing = crossing_in_lane(grid, links, at, direction, lane, reach);
        region = crossing.region;
        surface->normal = select_vector(own, vector_of(crossing.normal.at), surface->normal);
        if (!crossing.node) surface->has_fresnel = except(surface->has_fresnel, own);
        if (crossing.after < INFINITY)
            at->tracker.lead = select_float(own, vf(crossing.after), at->tracker.lead);
        else
            surface->crosses = except(surface->crosses, own);
    }
    surface->next_region = select_uint(own, vu(region), surface->next_region);
}

INLINE Surface surface_at(const GeometryModel *geometry, Location *at, vmask lanes, Vector direction) {
    const VoxelModel *grid = &geometry->grid;
    Surface surface = {vu(0), at->cell - at->tracker.stride,       at->tracker.normal,
                       lanes, grid->refracts ? lanes : no_lanes(), no_lanes(),
                       false};
    vmask across[3];
    last_face(grid, at, lanes, across);
    const vmask at_face = either(across[0], either(across[1], across[2]));
    EACH_AXIS(axis) {
        set_component(&surface.normal, axis, at_face,
                      masked(across[axis], flip_sign(vf(1), bits_of(component(direction, axis)))));
    }
    if (grid->has_walls) meet_walls(grid, at, across, &surface);
    surface.next_region = select_uint(
        lanes, link_of(geometry, at->cell, select_uint(lanes, track_region(grid, at, lanes), vu(1))), vu(0));
    at->tracker.lead = vf(0);
    EACH_LANE(lane, is_cut(surface.next_region)) {
        surface_in_tree(grid, at, &direction, lane, any(both(at_face, only_lane(lane))), &surface);
    }
    return surface;
}

INLINE Vector surface_point(const GeometryModel *geometry, const Location *at, const Surface *surface,
                            Vector direction) {
    const VoxelModel *grid = &geometry->grid;
    vmask across[3];
    last_face(grid, at, surface->crosses, across);
    return from_voxel(grid, voxel_indices(grid, surface->cell),
                      seen_from_before(grid, at->position, across, direction, surface->crosses));
}

INLINE void leave_surface(const GeometryModel *geometry, Location *at, const Surface *surface,
                          Vector direction, vmask reflects, vmask enters) {
    (void)enters;
    vmask across[3];
    last_face(&geometry->grid, at, reflects, across);
    const Vector before = seen_from_before(&geometry->grid, at->position, across, direction, reflects);
    at->position = select_vector(except(surface->crosses, reflects),
                                 add_scaled(at->position, direction, at->tracker.lead), before);
    at->cell = select_uint(reflects, surface->cell, at->cell);
}

#endif
