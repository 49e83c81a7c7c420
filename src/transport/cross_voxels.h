/* A photon at a face between two tissues, or at a wall. It already counts as in the voxel beyond. */
#ifndef TURBID_TRANSPORT_CROSS_VOXELS_H
#define TURBID_TRANSPORT_CROSS_VOXELS_H

#include "transport/account.h"
#include "transport/fresnel.h"
#include "transport/leave_voxels.h"

typedef struct {
    vuint from; /* the voxel */
    vmask across[3], backwards, mirrors, refracts;
} Crossing;

INLINE Crossing crossing_of(const VoxelModel *grid, const Packet *packet, vmask lanes) {
    Crossing crossing = {packet->voxel - packet->stride,
                         {lanes, lanes, lanes},
                         is_negative(from_bits(packet->stride)),
                         no_lanes(),
                         grid->refracts ? lanes : no_lanes()};
    const vuint magnitude = pick_bits(crossing.backwards, -packet->stride, packet->stride);
    EACH_AXIS(axis) crossing.across[axis] = both(lanes, equal(magnitude, vu(grid->stride[axis])));
    return crossing;
}

INLINE void meet_walls(const VoxelModel *grid, Packet *packet, Crossing *crossing) {
    const Vector indices = voxel_indices(grid, crossing->from);
    EACH_AXIS(axis) {
        const vuint end = pick_bits(crossing->backwards, vu(0), vu(grid->size[axis] - 1));
        const vmask meets = both(crossing->across[axis], equal(truncated(component(indices, axis)), end));
        const vuint wall =
            pick_bits(meets, pick_bits(crossing->backwards, vu(grid->walls[axis]), vu(grid->walls[3 + axis])),
                      vu(WALL_OPEN));
        crossing->mirrors = either(crossing->mirrors, equal(wall, vu(WALL_MIRROR)));
        crossing->refracts = either(except(crossing->refracts, equal(wall, vu(WALL_ABSORBING))),
                                    equal(wall, vu(WALL_FRESNEL)));
        packet->voxel = pick_bits(equal(wall, vu(WALL_PERIODIC)),
                                  packet->voxel - packet->stride * grid->size[axis], packet->voxel);
    }
}

/* `cosine` is that of the refracted ray, and `n` the index outside. */
INLINE Exit exit_of(const VoxelModel *grid, const Packet *packet, const Crossing *crossing, vmask lanes,
                    vfloat cosine, vfloat n) {
    Vector point = packet->position, along_face = packet->direction, normal = {vf(0), vf(0), vf(0)};
    EACH_AXIS(axis) {
        const vfloat along = component(packet->direction, axis);
        set_component(&point, axis, crossing->across[axis], face_ahead(grid->spacing[axis], along));
        set_component(&normal, axis, crossing->across[axis], flip_sign(vf(1), bits_of(along)));
        set_component(&along_face, axis, crossing->across[axis], vf(0));
    }
    const Beamline ray = {from_voxel(grid, voxel_indices(grid, crossing->from), point), packet->direction,
                          packet->path.high, n};
    return (Exit){lanes, ray, normal, root(dot(along_face, along_face)), cosine, crossing->from};
}

INLINE void cross_voxels(const Model *model, Sink *sink, Packet *packet, vmask lanes) {
    const VoxelModel *grid = &model->voxels;
    Crossing crossing = crossing_of(grid, packet, lanes);
    if (grid->has_walls) meet_walls(grid, packet, &crossing);
    const vuint next = tissue_at(model, packet->voxel);
    const vfloat n_next = of_region(model, REGION_N, next);
    const vfloat ratio = pick(crossing.refracts, packet->optics.n / n_next, vf(1));
    const Vector before = packet->direction;
    const vfloat cosine = pick(crossing.across[0], before.x, pick(crossing.across[1], before.y, before.z));
    const Fresnel surface = fresnel(ratio, maximum(absolute(cosine), vf(0x1p-40f)));
    const vmask reflects = either(
        crossing.mirrors, both(lanes, less(uniform(draw_in(lanes, &packet->stream)), surface.reflectance)));
    const vmask passes = except(lanes, reflects), leaves = both(passes, equal(next, vu(0)));
    packet->direction = pick_vector(passes, scaled(before, ratio), before);
    EACH_AXIS(axis) {
        set_component(&packet->direction, axis, crossing.across[axis],
                      pick(passes, flip_sign(surface.cosine, bits_of(cosine)), -cosine));
        set_component(&packet->position, axis, both(crossing.across[axis], reflects),
                      face_ahead(grid->spacing[axis], cosine));
    }
    packet->voxel = pick_bits(reflects, crossing.from, packet->voxel);
    leave_region(model, sink, packet, passes);
    packet->region = pick_bits(except(passes, leaves), next, packet->region);
    vmask escapes = leaves;
    if ((grid->has_gaps || scores_exits(model)) && any(leaves)) {
        const Exit exit = exit_of(grid, packet, &crossing, leaves, surface.cosine, n_next);
        if (grid->has_gaps)
            escapes = fly_from_exit(model, sink, packet, exit);
        else
            score_exit(model, sink, packet, &exit);
    }
    retire(model, sink, packet, escapes, TOTAL_ESCAPED);
}

#endif
