/* A packet that has left the tissue of a volume with outside voxels, and may come to tissue again. */
#ifndef TURBID_TRANSPORT_LEAVE_VOXELS_H
#define TURBID_TRANSPORT_LEAVE_VOXELS_H

#include "transport/leave.h"
#include "transport/outside.h"
#include "transport/spin.h"

/* The packet already counts as in the voxel beyond the face. */
INLINE Flight flight_from_exit(const VoxelModel *grid, const Packet *packet, const Exit *exit) {
    Flight flight = {exit->ray,        vf(0),        voxel_indices(grid, packet->voxel),
                     packet->position, exit->normal, no_lanes(),
                     no_lanes()};
    EACH_AXIS(axis) {
        const vmask is_beyond = at_most(vf((float)grid->size[axis]), component(flight.indices, axis));
        flight.is_gone = either(flight.is_gone, is_beyond);
        set_component(&flight.indices, axis, is_beyond, vf(0));
    }
    return flight;
}

INLINE void enter_again(Packet *packet, vmask lanes, const Flight *flight, const Landing *landing) {
    packet->position = pick_vector(lanes, flight->point, packet->position);
    packet->direction = pick_vector(
        lanes,
        refracted(flight->ray.direction, flight->normal, landing->ratio, landing->cosine, landing->surface),
        packet->direction);
    packet->voxel = pick_bits(lanes, landing->voxel, packet->voxel);
    packet->region = pick_bits(lanes, landing->region, packet->region);
    packet->path = pick_compensated(lanes, path_flown(flight), packet->path);
    packet->region_path = pick(lanes, packet->path.high, packet->region_path);
}

/* Returns the lanes that escape. Each other is in tissue again, or is trapped outside and has no steps left.
 */
RARE vmask fly_from_exit(const Model *model, Sink *sink, Packet *packet, Exit exit) {
    const VoxelModel *grid = &model->voxels;
    const Light light = light_of(model, packet);
    Flight flight = flight_from_exit(grid, packet, &exit);
    vmask lanes = exit.lanes, escapes = no_lanes(), is_trapped = exit.lanes;
    for (uint32_t turn = 0; turn < MOST_TURNS_IN_FLIGHT && any(lanes); turn++) {
        const vmask arrives = fly_to_tissue(model, sink, &light, &flight, lanes),
                    is_gone = both(lanes, flight.is_gone);
        if (!turn && model->detector_count)
            catch_in_contact(model, sink, &light, &exit,
                             pick(is_gone, vf(INFINITY), (path_flown(&flight) - exit.ray.path) / exit.ray.n));
        if (scores_escapes(model) && any(is_gone)) score_escape(model, sink, packet, is_gone, &exit);
        escapes = either(escapes, is_gone);
        if (!any(arrives)) break;
        const Landing landing = landing_of(model, &flight);
        lanes = both(arrives, less(uniform(draw_in(arrives, &packet->stream)), landing.surface.reflectance));
        enter_again(packet, except(arrives, lanes), &flight, &landing);
        is_trapped = except(is_trapped, except(arrives, lanes));
        bounce(grid, &flight, lanes);
        exit = (Exit){lanes,          flight.ray,   flight.normal, sine_from(landing.cosine),
                      landing.cosine, landing.voxel};
    }
    packet->steps_left = pick_bits(except(is_trapped, escapes), vu(0), packet->steps_left);
    return escapes;
}

#endif
