/* The traits and types of smooth voxels, and light in flight outside their tissue. See common/voids.h. */
#ifndef TURBID_GEOMETRY_SMOOTH_FLIGHT_H
#define TURBID_GEOMETRY_SMOOTH_FLIGHT_H

#include "geometry/smooth/model.h"
#include "geometry/voxels/block_tracker.h"
#include "geometry/voxels/cut_search.h"
#include "geometry/voxels/regions.h"

#define GEOMETRY_HAS_REGIONS 1
#define GEOMETRY_HAS_CELLS 1
#define GEOMETRY_HAS_VOXELS 1
#define GEOMETRY_HAS_VOIDS 1
typedef SmoothModel GeometryModel;
typedef struct {
    vmask across[3]; /* the axis that a voxel's face is normal to; none for a surface within the voxel */
} Face;
/* Most cut voxels have one plane, which all lanes test together. The others are searched lane by lane. */
typedef struct {
    vuint stride;  /* what the last hop added to the cell's number */
    vuint link;    /* the cell's, if it is cut */
    Vector normal; /* of the one plane, out of the packet's region; zero if there is none */
    vfloat offset; /* as in a CutPlane */
    vmask needs_search;
    vfloat lead; /* at a surface: how far on the packet is past it */
    BlockTracker block;
} Tracker;
typedef struct {
    Vector indices, point; /* of its voxel, and within that */
    vmask is_at_wall;      /* it has gone through the wall of that voxel which the flight's normal gives */
    vmask is_at_cut;       /* that normal is of a surface within the voxel, and not of a face */
    vuint region;          /* that it has come to */
    vfloat lead;           /* how far on it is in that region */
} Probe;

INLINE const VoxelModel *grid_of(const GeometryModel *geometry) { return &geometry->grid; }

/* A Link: the region, or the root of a cut voxel. The roots are many, so only those are fetched that may be
 * needed. */
INLINE vuint link_of(const GeometryModel *geometry, vuint cell, vuint region) {
    const vmask may_be_cut = equal(region, vu(0));
    if (!any(may_be_cut)) return region;
    const vuint root =
        gather(GEOMETRY_ARRAY(&geometry->grid, Link, roots), select_uint(may_be_cut, cell, vu(0)));
    return select_uint(may_be_cut, root, region);
}

INLINE vuint cell_region(const GeometryModel *geometry, vuint cell) {
    return link_of(geometry, cell, voxel_region(&geometry->grid, cell));
}

#include "geometry/voxels/entry.h"

INLINE vmask is_cut(vuint link) { return less_uint(vu(LINK(LINK_PLANE, 0) - 1), link); }

INLINE CutTree tree_of(const VoxelModel *grid, const vuint *links, uint32_t lane) {
    return (CutTree){GEOMETRY_ARRAY(grid, uint32_t, cut_words), grid->spacing, lane_of(links, lane)};
}

/* Ends the flight of one lane, if it comes to tissue before the voxel's face. */
INLINE void fly_in_tree(CutTree tree, Flight *flight, uint32_t lane, float length) {
    Probe *probe = &flight->probe;
    const Crossing crossing = first_crossing(tree, triple_of(&probe->point, lane),
                                             triple_of(&flight->ray.direction, lane), 0, length);
    if (!crossing.region) return;
    const vmask own = only_lane(lane);
    probe->region = select_uint(own, vu(crossing.region), probe->region);
    if (!crossing.node) return; /* the face by which it came is the surface */
    fly_by(flight, masked(own, vf(crossing.before)));
    flight->normal = select_vector(own, vector_of(crossing.normal.at), flight->normal);
    probe->lead = select_float(own, vf(crossing.after - crossing.before), probe->lead);
    probe->is_at_cut = either(probe->is_at_cut, own);
}

CPU_NOINLINE void fly_straight(const GeometryModel *geometry, Flight *flight, vmask lanes) {
    const VoxelModel *grid = &geometry->grid;
    Probe *probe = &flight->probe;
    for (;;) {
        const vuint link = cell_region(geometry, voxel_number(grid, probe->indices));
        lanes = except(both(lanes, equal(probe->region, vu(0))), flight->is_gone);
        probe->region = select_uint(except(lanes, is_cut(link)), link, probe->region);
        lanes = check_skyline(grid, flight, both(lanes, equal(probe->region, vu(0))));
        if (!any(lanes)) return;
        const Boundary boundary = next_face(grid, probe->point, flight->ray.direction, vf(INFINITY));
        EACH_LANE(lane, both(lanes, is_cut(link))) {
            fly_in_tree(tree_of(grid, &link, lane), flight, lane, float_of(&boundary.distance, lane));
        }
        lanes = both(lanes, equal(probe->region, vu(0)));
        probe->is_at_cut = except(probe->is_at_cut, lanes);
        fly_to_next_voxel(grid, flight, lanes, &boundary);
    }
}

/* The region at a distance ahead of the probe, as far as its own voxel tells. */
INLINE vuint region_ahead(const GeometryModel *geometry, vmask lanes, const Probe *probe, Vector direction,
                          float ahead) {
    const vuint link = cell_region(geometry, voxel_number(&geometry->grid, probe->indices));
    vuint region = select_uint(lanes, link, vu(0));
    EACH_LANE(lane, both(lanes, is_cut(link))) {
        const CutTree tree = tree_of(&geometry->grid, &link, lane);
        const Link leaf = leaf_at(tree, triple_of(&probe->point, lane), triple_of(&direction, lane), ahead);
        region = select_uint(only_lane(lane), vu(leaf_tissue(tree.words, leaf)), region);
    }
    return region;
}

INLINE vmask holds_tissue_at(const GeometryModel *geometry, vmask lanes, const Probe *probe,
                             Vector direction) {
    return except(lanes, equal(region_ahead(geometry, lanes, probe, direction, 0), vu(0)));
}

/* A bound on how far rounding moves the start of a source's rays. */
INLINE float source_rounding(const VoxelModel *grid, const SourceSite *site) {
    float lengths = 0;
    EACH_AXIS(axis) lengths += site->extent[axis] + (fabsf(grid->anchor[axis]) + 1) * grid->spacing[axis];
    return 0x1p-21f * lengths;
}

/* A source on the surface shines through it. One on a surface within starts in the region that it heads into.
 */
INLINE Flight flight_from_source(const GeometryModel *geometry, const SourceSite *site, vmask lanes,
                                 Ray ray) {
    const float rounding = source_rounding(&geometry->grid, site);
    const vfloat back =
        site->starts_in_cell ? vf(0) : distance_to_back_up(geometry, site, lanes, ray, 2 * rounding);
    Flight flight = flight_into_grid(geometry, site, lanes, backed_up(ray, back));
    const vmask has_no_face = at_most(dot(flight.normal, flight.normal), vf(0));
    const vmask starts_here = except(both(both(lanes, has_no_face), at_most(back, vf(0))), flight.is_gone);
    flight.probe.region = region_ahead(geometry, starts_here, &flight.probe, ray.direction, rounding);
    flight.probe.lead = select_float(equal(flight.probe.region, vu(0)), vf(0), vf(rounding));
    return flight;
}

INLINE Flight flight_from_surface(const GeometryModel *geometry, const Location *at, Ray ray, Vector normal) {
    Flight flight = flight_from_voxel(&geometry->grid, at, ray, normal);
    flight.probe.is_at_cut = equal(at->tracker.stride, vu(0));
    return flight;
}

INLINE Location flight_location(const GeometryModel *geometry, const Flight *flight) {
    Location at;
    memset(&at, 0, sizeof at);
    at.position = add_scaled(flight->probe.point, flight->ray.direction, flight->probe.lead);
    at.region = flight->probe.region;
    at.cell = voxel_number(&geometry->grid, flight->probe.indices);
    return at;
}

INLINE void reflect_flight(const GeometryModel *geometry, Flight *flight, vmask lanes) {
    Probe *probe = &flight->probe;
    restart_ray(flight, lanes, probe_point(&geometry->grid, flight));
    mirror_flight(flight, both(lanes, probe->is_at_cut));
    reflect_at_face(&geometry->grid, flight, except(lanes, probe->is_at_cut));
    probe->region = select_uint(lanes, vu(0), probe->region);
    probe->lead = select_float(lanes, vf(0), probe->lead);
}

#endif
