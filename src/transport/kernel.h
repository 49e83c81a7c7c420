/* The transport kernel, written once on lanes. A lane is one SIMD element or GPU thread, and carries one
 * photon packet; so a Packet holds LANES of them. A back end runs each photon like this:
 *
 *     find_start, launch                launch.h          from a source into the tissue
 *     while the packet is alive:
 *         update_region                 packet.h          look up the medium around it
 *         take_round                    step.h            a round of steps: hop, drop, spin
 *           send_probes                 probe.h           from its collisions to cameras
 *         end_round                     below             cross a surface, expire, play roulette
 *           apply_windows               windows.h         or with importance: split, play roulette, take the
 * next copy
 *             emit_next_band            emission.h        after excitation, the light that it has emitted
 *
 * A round has a fixed count of steps, and a packet that meets a surface waits there until the round ends. So
 * the steps, which take most of the time, have no code for rare events. Rounds count from the photon's
 * launch, so its history does not depend on its neighbours in the other lanes.
 *
 * The including file chooses the lanes (lanes/lanes.h), defines GEOMETRY (packet.h) and implements scorer.h.
 */
#ifndef TURBID_TRANSPORT_KERNEL_H
#define TURBID_TRANSPORT_KERNEL_H

#include "transport/cross_surface.h"
#include "transport/launch.h"
#include "transport/probe.h"
#include "transport/step.h"
#include "transport/windows.h"

/* Returns the lanes that end on a surface. */
INLINE vmask take_round(Kernel kernel, Packet *packet) {
    const vmask at_surface = take_steps(kernel, packet);
    if (!GEOMETRY_IS_INFINITE && sends_probes(kernel)) send_probes(kernel, packet);
    return at_surface;
}

/* Ends packets at the limit of steps or of time. */
INLINE void expire(Kernel kernel, Packet *packet, vmask lanes) {
    leave_region(kernel, packet, lanes);
    if (may_keep_paths(kernel) && kernel.model->perturbation_count)
        end_in_perturbations(kernel.model, kernel.scorer, packet, lanes, TOTAL_EXPIRED);
    if (may_keep_paths(kernel) && kernel.model->derivative_count)
        score_total_derivatives(kernel.model, kernel.scorer, light_of(kernel.model, packet), lanes,
                                vu(TOTAL_EXPIRED));
    end_packet(kernel, packet, lanes, TOTAL_EXPIRED);
}

/* Russian roulette: a packet of low weight survives with a probability p, and its weight is then divided by
 * p. */
INLINE void roulette(Kernel kernel, Packet *packet, vmask lanes) {
    const Model *model = kernel.model;
    const vmask survives =
        both(lanes, less(uniform_in(lanes, &packet->stream), vf(model->roulette_survival)));
    const vmask dies = except(lanes, survives);
    const vfloat weight = masked(survives, packet->weight.high / model->roulette_survival);
    if (GEOMETRY_HAS_REGIONS) score_region(kernel.scorer, packet, lanes, (Compensated){weight, vf(0)});
    if (may_keep_paths(kernel) && model->perturbation_count)
        end_in_perturbations(model, kernel.scorer, packet, dies, TOTAL_ROULETTE);
    end_packet(kernel, packet, dies, TOTAL_ROULETTE);
    /* What survivors gain must not count as negative absorption: see end_packet. */
    packet->history.gross_weight =
        packet->history.gross_weight + masked(survives, weight - packet->weight.high);
    packet->weight = select_compensated(survives, weight, packet->weight);
}

INLINE void end_round(Kernel kernel, Packet *packet, vmask at_surface) {
    /* With several lanes a test would be hard to predict, and cost more than it saves. */
    if (!GEOMETRY_IS_INFINITE && (LANES > 1 || any(at_surface))) cross_surface(kernel, packet, at_surface);
    const vmask expires = both(is_alive(packet), equal(packet->steps_left, vu(0)));
    if (any(expires)) expire(kernel, packet, expires);
    if (is_used(kernel, FEATURE_SPLITS)) {
        update_region(kernel, packet);
        apply_windows(kernel.model, kernel.scorer, packet);
        return;
    }
    const vmask is_below_threshold =
        both(is_alive(packet), less(packet->weight.high, vf(kernel.model->roulette_threshold)));
    if (any(is_below_threshold)) roulette(kernel, packet, is_below_threshold);
}

#endif
