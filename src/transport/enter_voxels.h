/* From a source to the first voxel of tissue. */
#ifndef TURBID_TRANSPORT_ENTER_VOXELS_H
#define TURBID_TRANSPORT_ENTER_VOXELS_H

#include "transport/outside.h"
#include "transport/start.h"

/* `place` and `pace` are the ray's position and direction in voxels. A ray that came in by one of the faces
 * `beyond` backs up to it. */
INLINE void reach_box(const VoxelModel *grid, Flight *flight, Vector place, Vector pace, uint32_t beyond) {
    vfloat leaves = vf(INFINITY);
    vuint entry = vu(0);
    flight->distance = vf(-INFINITY);
    EACH_AXIS(axis) {
        const vfloat from = component(place, axis), speed = component(pace, axis),
                     size = vf((float)grid->size[axis]);
        const vmask advances = less(vf(0), absolute(speed));
        const vfloat near = only(is_negative(speed), size), enters = (near - from) / speed;
        const vmask is_last = both(advances, less(flight->distance, enters));
        face_towards(flight, is_last, axis);
        entry = pick_bits(
            is_last, pick_bits(is_negative(speed), vu(beyond & 8U << axis), vu(beyond & 1U << axis)), entry);
        flight->distance = pick(is_last, enters, flight->distance);
        leaves = pick(advances, minimum((size - near - from) / speed, leaves), leaves);
        flight->is_gone =
            either(flight->is_gone, except(either(less(from, vf(0)), at_most(size, from)), advances));
    }
    const vmask is_within = both(equal(entry, vu(0)), less(flight->distance, vf(0)));
    flight->normal = pick_vector(is_within, (Vector){vf(0), vf(0), vf(0)}, flight->normal);
    flight->is_gone = either(flight->is_gone, at_most(leaves, maximum(flight->distance, vf(0))));
    flight->distance = pick(either(is_within, flight->is_gone), vf(0), flight->distance);
}

/* A point on a face belongs to the voxel that the ray heads into. */
INLINE void find_voxel(const VoxelModel *grid, Flight *flight, Vector place, Vector pace) {
    EACH_AXIS(axis) {
        const vfloat size = vf((float)grid->size[axis]), speed = component(pace, axis);
        const vfloat at =
            pick(less(vf(0), absolute(component(flight->normal, axis))), only(is_negative(speed), size),
                 minimum(maximum(mul_add(speed, flight->distance, component(place, axis)), vf(0)), size));
        const vfloat whole = to_float((vint)truncated(at));
        const vfloat index = pick(both(less(speed, vf(0)), at_most(at, whole)), whole - 1.0f, whole);
        const vfloat inside = minimum(maximum(index, vf(0)), size - 1.0f);
        set_component(&flight->indices, axis, all_lanes(), inside);
        set_component(&flight->point, axis, all_lanes(), (at - inside) * grid->spacing[axis]);
    }
}

/* A source that lies on a face of the tissue shines through it. */
INLINE void look_behind(const Model *model, Flight *flight) {
    const VoxelModel *grid = &model->voxels;
    const vmask has_no_face = at_most(dot(flight->normal, flight->normal), vf(0));
    EACH_AXIS(axis) {
        const vfloat cosine = component(flight->ray.direction, axis);
        const vuint behind = voxel_number(grid, flight->indices) +
                             pick_bits(is_negative(cosine), vu(grid->stride[axis]), vu(-grid->stride[axis]));
        const vfloat gap = component(flight->point, axis) - face_ahead(grid->spacing[axis], -cosine);
        const vmask is_on_face = both(less(vf(0), absolute(cosine)), at_most(absolute(gap), vf(0)));
        face_towards(flight, both(both(has_no_face, is_on_face), equal(tissue_at(model, behind), vu(0))),
                     axis);
    }
}

/* Puts on a face the places that only rounding has kept from it. */
INLINE Vector snapped_to_faces(const VoxelModel *grid, const SourceModel *source, Vector place) {
    const Beam *beam = &source->beam;
    EACH_AXIS(axis) {
        const float extent = fabsf(source->position[axis]) + fabsf(beam->edges[0][axis]) +
                             fabsf(beam->edges[1][axis]) + fabsf(beam->edges[2][axis]);
        const float rounding = 0x1p-22f * (extent / grid->spacing[axis] + fabsf(grid->anchor[axis]));
        const vfloat at = component(place, axis);
        const vfloat face =
            to_float((vint)truncated(minimum(maximum(at, vf(0)), vf((float)grid->size[axis])) + 0.5f));
        set_component(&place, axis, less(absolute(at - face), vf(rounding)), face);
    }
    return place;
}

/* A ray starts in the tissue if the voxel that holds its place has any. A voxel holds its three low faces. */
INLINE void start_in_voxel(const Model *model, Flight *flight, vmask lanes, Vector place) {
    const VoxelModel *grid = &model->voxels;
    Vector indices = place, point = place;
    EACH_AXIS(axis) {
        const vuint index = floor_index(component(place, axis));
        lanes = both(lanes, below(index, vu(grid->size[axis])));
        const vfloat whole = to_float((vint)smaller(index, vu(grid->size[axis] - 1)));
        set_component(&indices, axis, all_lanes(), whole);
        set_component(&point, axis, all_lanes(), (component(place, axis) - whole) * grid->spacing[axis]);
    }
    lanes = except(lanes, equal(tissue_at(model, voxel_number(grid, indices)), vu(0)));
    flight->indices = pick_vector(lanes, indices, flight->indices);
    flight->point = pick_vector(lanes, point, flight->point);
    flight->normal = pick_vector(lanes, (Vector){vf(0), vf(0), vf(0)}, flight->normal);
    flight->distance = pick(lanes, vf(0), flight->distance);
    flight->is_gone = except(flight->is_gone, lanes);
}

INLINE Flight flight_from_source(const Model *model, const Launch *launch, const Start *start) {
    const VoxelModel *grid = &model->voxels;
    Vector place = start->position, pace = start->direction;
    EACH_AXIS(axis) {
        set_component(&place, axis, all_lanes(),
                      component(place, axis) / grid->spacing[axis] + grid->anchor[axis]);
        set_component(&pace, axis, all_lanes(), component(pace, axis) / grid->spacing[axis]);
    }
    const SourceModel *source = launch->source;
    if (source->starts_in_voxel) place = snapped_to_faces(grid, source, place);
    Flight flight = {{start->position, start->direction, start->path, of_region(model, REGION_N, vu(0))},
                     vf(0),
                     place,
                     place,
                     {vf(0), vf(0), vf(0)},
                     except(all_lanes(), launch->lanes),
                     no_lanes()};
    reach_box(grid, &flight, place, pace, source->starts_in_voxel ? 0 : source->beyond);
    find_voxel(grid, &flight, place, pace);
    look_behind(model, &flight);
    if (source->starts_in_voxel) start_in_voxel(model, &flight, launch->lanes, place);
    return flight;
}

/* The weight is shared with a reflection that gets away. One that would come to tissue again has to be
 * followed, so then the whole packet reflects or enters, by chance. Returns the lanes that have not entered.
 */
RARE vmask enter_among_gaps(const Model *model, const Launch *launch, Flight *flight, vmask lanes,
                            Start *start) {
    for (uint32_t turn = 0; turn < MOST_TURNS_IN_FLIGHT && any(lanes); turn++) {
        const Landing landing = landing_with(model, flight, true);
        const vmask reflects = both(lanes, less(vf(0), landing.surface.reflectance));
        Flight reflection = *flight;
        bounce(&model->voxels, &reflection, reflects);
        Flight probe = reflection;
        const vmask returns = fly_to_tissue(model, launch->sink, NULL, &probe, reflects);
        const vmask turns =
            both(returns, less(uniform(draw_in(returns, launch->stream)), landing.surface.reflectance));
        const vmask enters = except(lanes, turns);
        start->is_drawn = either(start->is_drawn, returns);
        start->specular =
            pick(enters, only(except(reflects, returns), landing.surface.reflectance), start->specular);
        start->direction = pick_vector(
            both(enters, less(start->specular, vf(1))),
            refracted(flight->ray.direction, flight->normal, landing.ratio, landing.cosine, landing.surface),
            start->direction);
        if (is_watched(model, launch)) {
            Light light = launch->light;
            light.weight = light.weight * pick(turns, vf(1), start->specular);
            fly_to_tissue(model, launch->sink, &light, &reflection, either(turns, except(reflects, returns)));
        }
        lanes = turns;
        if (!any(lanes)) break;
        bounce(&model->voxels, flight, lanes);
        fly_to_tissue(model, launch->sink, NULL, flight, lanes);
    }
    return lanes;
}

INLINE void enter_voxels(const Model *model, const Launch *launch, Start *start) {
    const VoxelModel *grid = &model->voxels;
    Flight flight = flight_from_source(model, launch, start);
    const vmask arrives =
        fly_to_tissue(model, launch->sink, launch->is_trial ? NULL : &launch->light, &flight, launch->lanes);
    const vmask enters = both(arrives, less(vf(0), dot(flight.normal, flight.normal)));
    const Entry entry = launch->source->entry;
    const bool refracts = entry == ENTRY_ALWAYS_REFRACT || (entry != ENTRY_DIRECT && grid->refracts);
    start->misses = except(all_lanes(), arrives);
    start->direction = flight.ray.direction;
    if (refracts && grid->has_gaps) {
        const vmask is_trapped = enter_among_gaps(model, launch, &flight, enters, start);
        start->specular = pick(is_trapped, vf(1), start->specular);
        start->weight = start->weight - start->specular;
    }
    start->path = maximum(pick(enters, path_flown(&flight), start->path), vf(0));
    start->position = flight.point;
    start->voxel = voxel_number(grid, flight.indices);
    start->region = tissue_at(model, start->voxel);
    if (refracts && !grid->has_gaps) {
        refract_on_entry(start, enters, flight.normal,
                         flight.ray.n / of_region(model, REGION_N, start->region));
        catch_specular(model, launch, start,
                       (Beamline){from_voxel(grid, flight.indices, flight.point), flight.ray.direction,
                                  start->path, flight.ray.n},
                       flight.normal);
    }
    if (launch->source->vacuum_flight) start->path = start->path / flight.ray.n;
    start->weight = pick(start->misses, vf(0), start->weight);
}

#endif
