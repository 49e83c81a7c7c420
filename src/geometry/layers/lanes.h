/* A stack of layers. See common/interface.h. */
#ifndef TURBID_GEOMETRY_LAYERS_LANES_H
#define TURBID_GEOMETRY_LAYERS_LANES_H

#include "geometry/layers/model.h"
#include "lanes/lanes.h"

#define GEOMETRY_HAS_REGIONS 1
#define GEOMETRY_IS_STACK 1
#define GEOMETRY_HAS_AXIS_NORMALS 1
typedef LayersModel GeometryModel;
typedef struct {
    vfloat origin, top, bottom; /* of the packet's layer, as in the model */
} Tracker;
typedef bool Face; /* unused: the direction tells which */

#include "geometry/common/interface.h"

#define OF_LAYER(geometry, field, region)                                                                    \
    look_up(GEOMETRY_ARRAY(geometry, float, field), (geometry)->layer_count + 2, region)

/* The z of a layer's top, from the anchor. */
INLINE vfloat top_from_anchor(const LayersModel *layers, vuint region) {
    return OF_LAYER(layers, origins, region) + OF_LAYER(layers, tops, region);
}

INLINE vuint layer_at(const LayersModel *layers, vmask lanes, vfloat z) {
    vuint region = vu(1);
    for (uint32_t layer = 2; any(lanes) && layer <= layers->layer_count; layer++)
        region = select_uint(at_most(top_from_anchor(layers, vu(layer)), z), vu(layer), region);
    return region;
}

INLINE Arrival locate(const GeometryModel *geometry, const SourceSite *site, vmask lanes, Vector position,
                      Vector direction) {
    const vuint first = vu(1), last = vu(geometry->layer_count);
    const vfloat top = top_from_anchor(geometry, first);
    const vfloat bottom = OF_LAYER(geometry, origins, last) + OF_LAYER(geometry, bottoms, last);
    const vfloat z = position.z;
    const vmask is_above = site->beyond ? all_lanes_if(site->beyond & LOW_SIDE(2)) : less(z, top);
    const vmask is_outside = site->beyond ? all_lanes() : either(is_above, less(bottom, z));
    const vmask enters = both(is_outside, less(vf(0), select_float(is_above, direction.z, -direction.z)));
    const vfloat distance = (select_float(is_above, top, bottom) - z) / direction.z;
    const Vector point = add_scaled(position, direction, masked(enters, distance));

    const vuint region = select_uint(is_outside, select_uint(is_above, first, last),
                                     layer_at(geometry, except(lanes, is_outside), z));
    const vfloat face =
        select_float(is_above, OF_LAYER(geometry, tops, first), OF_LAYER(geometry, bottoms, last));
    const vfloat own_z = select_float(is_outside, face, z - OF_LAYER(geometry, origins, region));
    const Location location = {{point.x, point.y, own_z}, region, vu(0), {vf(0), vf(0), vf(0)}};
    const Vector inward = {vf(0), vf(0), select_float(is_above, vf(1), vf(-1))};
    return (Arrival){is_outside, enters,  select_uint(is_above, vu(0), last + 1), distance, point,
                     inward,     location};
}

INLINE void update_tracker(const GeometryModel *geometry, Location *at) {
    at->tracker = (Tracker){OF_LAYER(geometry, origins, at->region), OF_LAYER(geometry, tops, at->region),
                            OF_LAYER(geometry, bottoms, at->region)};
}

INLINE Vector from_anchor(const GeometryModel *geometry, const Location *at, Vector point) {
    (void)geometry;
    return (Vector){point.x, point.y, point.z + at->tracker.origin};
}

INLINE vfloat face_ahead(const Location *at, Vector direction) {
    return select_float(is_negative(direction.z), at->tracker.top, at->tracker.bottom);
}

INLINE Boundary distance_to_boundary(const GeometryModel *geometry, const Location *at, vmask lanes,
                                     Vector direction, vfloat length) {
    (void)lanes, (void)geometry;
    /* NaN for a ray that runs along the face, which then does not meet it. */
    const vfloat distance = maximum(vf(0), (face_ahead(at, direction) - at->position.z) / direction.z);
    return (Boundary){minimum(distance, length), less(distance, length), false};
}

INLINE vmask pass_boundary(const GeometryModel *geometry, Location *at, vmask lanes, Vector direction,
                           const Boundary *boundary) {
    (void)geometry, (void)at, (void)lanes, (void)direction;
    return boundary->is_met;
}

INLINE Surface surface_at(const GeometryModel *geometry, Location *at, vmask lanes, Vector direction) {
    (void)geometry;
    at->position.z =
        select_float(lanes, face_ahead(at, direction), at->position.z); /* undoes the hop's rounding */
    const vuint beyond = select_uint(is_negative(direction.z), at->region - 1, at->region + 1);
    return (Surface){select_uint(lanes, beyond, at->region),
                     vu(0),
                     {no_lanes(), no_lanes(), all_lanes()},
                     lanes,
                     all_lanes(),
                     no_lanes(),
                     false};
}

INLINE Vector surface_point(const GeometryModel *geometry, const Location *at, const Surface *surface,
                            Vector direction) {
    (void)surface, (void)direction;
    return from_anchor(geometry, at, at->position);
}

INLINE void leave_surface(const GeometryModel *geometry, Location *at, const Surface *surface,
                          Vector direction, vmask reflects, vmask enters) {
    (void)reflects;
    const vfloat face =
        select_float(is_negative(direction.z), OF_LAYER(geometry, bottoms, surface->next_region),
                     OF_LAYER(geometry, tops, surface->next_region));
    at->position.z = select_float(enters, face, at->position.z);
}

#endif
