/* Light in flight through the outside voxels: holes, gaps and the air around a body. It goes straight, and
 * nothing is scored along its way. */
#ifndef TURBID_TRANSPORT_OUTSIDE_H
#define TURBID_TRANSPORT_OUTSIDE_H

#include "transport/detect.h"
#include "transport/fresnel.h"

/* Between mirrors, or held by total reflection, light could fly for ever. It expires after so many turns. */
enum { MOST_TURNS_IN_FLIGHT = 1 << 12 };

typedef struct {
    Beamline ray;          /* from where it last turned */
    vfloat distance;       /* since then */
    Vector indices, point; /* of its voxel, and in it */
    Vector normal;         /* of the last face that it crossed, the way it went; zero before the first */
    vmask is_gone;         /* out of the volume, or past all tissue */
    vmask is_at_wall;      /* it is gone through the wall `normal` of the voxel `indices` */
} Flight;

INLINE void face_towards(Flight *flight, vmask lanes, int32_t axis) {
    flight->normal = pick_vector(lanes, (Vector){vf(0), vf(0), vf(0)}, flight->normal);
    set_component(&flight->normal, axis, lanes,
                  flip_sign(vf(1), bits_of(component(flight->ray.direction, axis))));
}

/* Goes on into the voxel beyond the face `normal`. The point is already as seen from there. */
INLINE void step_over_face(const VoxelModel *grid, Flight *flight, vmask lanes) {
    EACH_AXIS(axis) {
        const vfloat index = component(flight->indices, axis) + component(flight->normal, axis);
        const vmask stays = below(floor_index(index), vu(grid->size[axis]));
        set_component(&flight->indices, axis, both(lanes, stays), index);
        flight->is_at_wall = either(flight->is_at_wall, except(lanes, stays));
    }
    flight->is_gone = either(flight->is_gone, flight->is_at_wall);
}

/* Whether the octant that the ray heads into holds no tissue. */
INLINE vmask is_past_tissue(const Model *model, const Flight *flight) {
    const VoxelModel *grid = &model->voxels;
    const Vector direction = flight->ray.direction;
    const vuint column = (truncated(flight->indices.x) >> grid->skyline_shift) * grid->skyline_rows +
                         (truncated(flight->indices.y) >> grid->skyline_shift);
    const vuint octant =
        bits_of(direction.x) >> 31 << 2 | bits_of(direction.y) >> 31 << 1 | bits_of(direction.z) >> 31;
    const vfloat farthest =
        from_bits(gather(MODEL_ARRAY(model, float, voxels.skyline), column * 8U + octant));
    return less(farthest, flip_sign(flight->indices.z, bits_of(direction.z)));
}

/* Flies straight until it is in tissue or gone. */
RARE void cross_outside(const Model *model, Flight *flight, vmask lanes) {
    const VoxelModel *grid = &model->voxels;
    const Vector direction = flight->ray.direction;
    for (;;) {
        lanes = except(both(lanes, equal(tissue_at(model, voxel_number(grid, flight->indices)), vu(0))),
                       flight->is_gone);
        if (grid->skyline_rows && any(lanes)) {
            flight->is_gone = either(flight->is_gone, both(lanes, is_past_tissue(model, flight)));
            lanes = except(lanes, flight->is_gone);
        }
        if (!any(lanes)) return;
        const Face face = next_face(grid, flight->point, direction, vf(INFINITY));
        const vfloat length = only(lanes, face.distance);
        flight->distance = flight->distance + length;
        flight->point = moved(flight->point, direction, length);
        const vuint stride = pass_face(grid, &face, lanes, direction, &flight->point);
        flight->is_gone = either(flight->is_gone, both(lanes, equal(stride, vu(0))));
        EACH_AXIS(axis) face_towards(flight, both(lanes, face.across[axis]), axis);
        step_over_face(grid, flight, lanes);
    }
}

INLINE vfloat path_flown(const Flight *flight) {
    return mul_add(flight->distance, flight->ray.n, flight->ray.path);
}

/* From the anchor. At a wall, the point is already as seen from beyond it. */
INLINE Vector where_flown(const VoxelModel *grid, const Flight *flight) {
    return from_voxel(grid, moved(flight->indices, flight->normal, only(flight->is_at_wall, vf(1))),
                      flight->point);
}

/* Starts the ray afresh from where the light is. */
INLINE void restart_ray(const VoxelModel *grid, Flight *flight, vmask lanes) {
    flight->ray.position =
        pick_vector(lanes, from_voxel(grid, flight->indices, flight->point), flight->ray.position);
    flight->ray.path = pick(lanes, path_flown(flight), flight->ray.path);
    flight->distance = pick(lanes, vf(0), flight->distance);
}

INLINE void reverse_at_face(const VoxelModel *grid, Flight *flight, vmask lanes, int32_t axis) {
    const vfloat cosine = -component(flight->ray.direction, axis);
    set_component(&flight->ray.direction, axis, lanes, cosine);
    set_component(&flight->normal, axis, lanes, -component(flight->normal, axis));
    set_component(&flight->point, axis, lanes, face_ahead(grid->spacing[axis], -cosine));
}

/* Returns the lanes that a mirror or a periodic wall keeps in the volume. */
INLINE vmask meet_walls_in_flight(const VoxelModel *grid, Flight *flight, vmask lanes) {
    vmask kept = no_lanes();
    EACH_AXIS(axis) {
        const vfloat normal = component(flight->normal, axis);
        const vmask meets = both(both(lanes, flight->is_at_wall), less(vf(0), absolute(normal)));
        const vuint wall = pick_bits(is_negative(normal), vu(grid->walls[axis]), vu(grid->walls[3 + axis]));
        const vmask mirrors = both(meets, equal(wall, vu(WALL_MIRROR))),
                    wraps = both(meets, equal(wall, vu(WALL_PERIODIC)));
        reverse_at_face(grid, flight, mirrors, axis);
        set_component(&flight->indices, axis, wraps,
                      only(is_negative(normal), vf((float)(grid->size[axis] - 1))));
        kept = either(kept, either(mirrors, wraps));
    }
    flight->is_gone = except(flight->is_gone, kept);
    flight->is_at_wall = except(flight->is_at_wall, kept);
    return kept;
}

/* Flies on through walls, past the detectors if `light` is not NULL, and returns the lanes that come to
 * tissue. A lane that does not, and is not gone, has run out of turns. */
RARE vmask fly_to_tissue(const Model *model, Sink *sink, const Light *light, Flight *flight, vmask lanes) {
    const VoxelModel *grid = &model->voxels;
    vmask arrives = no_lanes();
    for (uint32_t turn = 0; turn < MOST_TURNS_IN_FLIGHT && any(lanes); turn++) {
        cross_outside(model, flight, lanes);
        const Beamline ray = flight->ray;
        const Vector end = where_flown(grid, flight);
        const vmask kept =
            grid->has_gaps && grid->has_walls ? meet_walls_in_flight(grid, flight, lanes) : no_lanes();
        if (light && model->catches_in_flight)
            catch_in_flight(model, sink, light, lanes, &ray, except(lanes, flight->is_gone), end);
        arrives = either(arrives, except(lanes, either(flight->is_gone, kept)));
        if (any(kept)) restart_ray(grid, flight, kept);
        lanes = kept;
    }
    return arrives;
}

/* The face of the tissue that a flight has come to. */
typedef struct {
    vuint voxel, region;
    vfloat ratio, cosine;
    Fresnel surface;
} Landing;

INLINE Landing landing_with(const Model *model, const Flight *flight, bool refracts) {
    const vuint voxel = voxel_number(&model->voxels, flight->indices), region = tissue_at(model, voxel);
    const vfloat ratio = refracts ? flight->ray.n / of_region(model, REGION_N, region) : vf(1);
    const vfloat cosine = maximum(dot(flight->ray.direction, flight->normal), vf(0x1p-40f));
    return (Landing){voxel, region, ratio, cosine, fresnel(ratio, cosine)};
}

INLINE Landing landing_of(const Model *model, const Flight *flight) {
    return landing_with(model, flight, model->voxels.refracts);
}

/* Turns back from the tissue that it has come to. */
INLINE void bounce(const VoxelModel *grid, Flight *flight, vmask lanes) {
    restart_ray(grid, flight, lanes);
    EACH_AXIS(axis) {
        reverse_at_face(grid, flight, both(lanes, less(vf(0), absolute(component(flight->normal, axis)))),
                        axis);
    }
    step_over_face(grid, flight, lanes);
}

#endif
