/* Emitted light. When a packet of excitation ends, its lane runs one packet for each band from the point that
 * its Glow has kept: see excitation.h. Each band ends, with all its copies, before the next starts, and then
 * the excitation's own copies go on. All are one history. */
#ifndef TURBID_TRANSPORT_EMISSION_H
#define TURBID_TRANSPORT_EMISSION_H

#include "transport/excitation.h"
#include "transport/spin.h"
#include "transport/totals.h"

/* Less is not emitted, which keeps weights clear of the slow subnormal numbers. */
#define LEAST_EMITTED 0x1p-70f

/* Of the band that is running. */
INLINE vfloat emitted_weight(const Model *model, const Packet *packet) {
    const Glow *glow = &packet->history.family->glow;
    const vuint region = GEOMETRY_HAS_REGIONS ? glow->region : vu(1);
    return glow->weight * dye_value(model, DYE_SHARE, band_row(model, packet->band, region));
}

/* Even over the sphere, or over the circle of a plane of scattering. */
INLINE Vector emitted_direction(const Model *model, vmask lanes, Stream *stream) {
    const vfloat cosine = mul_add(uniform_in(lanes, stream), vf(2), vf(-1));
    const Vector direction = around_z(cosine, draw_in(lanes, stream)), none = {vf(0), vf(0), vf(0)};
    if (model->scattering_plane == PLANE_NONE) return direction;
    return rotated_in_plane(none, direction, (uint32_t)model->scattering_plane - PLANE_YZ);
}

/* The packet's paths and collisions count from here, and its time from the launch. */
INLINE void start_emitted(const Model *model, Packet *packet, vmask lanes, vfloat weight) {
    const Glow *glow = &packet->history.family->glow;
    packet->stream =
        select_stream(lanes, child_stream(packet->stream, vu(STREAM_OF_EMISSION)), packet->stream);
    packet->at.position = select_vector(lanes, glow->position, packet->at.position);
    packet->at.region = select_uint(lanes, glow->region, packet->at.region);
    packet->at.cell = select_uint(lanes, glow->cell, packet->at.cell);
    packet->direction =
        select_vector(lanes, emitted_direction(model, lanes, &packet->stream), packet->direction);
    if (is_polarised(model))
        *packet->polarisation =
            select_polarisation(lanes, unpolarised(packet->direction), *packet->polarisation);
    const vfloat delay = dye_value(model, DYE_DELAY, GEOMETRY_HAS_REGIONS ? glow->region : vu(1));
    const vfloat path = mul_add(minus_log(uniform_in(lanes, &packet->stream)), delay, glow->path);
    packet->path = select_compensated(lanes, path, packet->path);
    packet->region_path = select_float(lanes, path, packet->region_path);
    paths_clear(packet->paths, model->kept_paths, lanes);
    forget_collisions(packet, lanes);
    packet->probed = select_uint(lanes, vu(0), packet->probed);
    packet->steps_left = select_uint(lanes, vu(model->step_limit), packet->steps_left);
    packet->weight = select_compensated(lanes, weight, packet->weight);
    packet->history.gross_weight = select_float(lanes, weight, packet->history.gross_weight);
}

/* Each light has a balance of its own, so a family's sums are scored before its light changes. */
INLINE void close_balance(const Model *model, Scorer *scorer, const Packet *packet, vmask lanes) {
    Family *family = packet->history.family;
    score_share(model, scorer, packet, 0, lanes, vu(TOTAL_ABSORBED),
                family->absorbed.high + family->absorbed.low);
    score_share(model, scorer, packet, 0, lanes, vu(TOTAL_ROULETTE),
                family->lost_at_roulette.high + family->lost_at_roulette.low);
    family->absorbed = select_compensated(lanes, vf(0), family->absorbed);
    family->lost_at_roulette = select_compensated(lanes, vf(0), family->lost_at_roulette);
}

/* Moves lanes on to their next band that has light, and returns those that have one. The others are back at
 * the excitation. */
INLINE vmask find_next_band(const Model *model, Packet *packet, vmask lanes) {
    Glow *glow = &packet->history.family->glow;
    vmask found = no_lanes();
    while (any(lanes)) {
        const vmask is_over = both(lanes, either(equal(packet->band, vu(model->fluorescence.bands)),
                                                 at_most(glow->weight, vf(LEAST_EMITTED))));
        packet->band = select_uint(is_over, vu(0), select_uint(lanes, packet->band + 1, packet->band));
        glow->weight = select_float(is_over, vf(0), glow->weight);
        found = either(found, both(lanes, less(vf(LEAST_EMITTED), emitted_weight(model, packet))));
        lanes = except(lanes, either(is_over, found));
    }
    return found;
}

/* For packets that have ended. Returns the lanes that go on with newly emitted light. */
INLINE vmask emit_next_band(const Model *model, Scorer *scorer, Packet *packet, vmask ended) {
    Family *family = packet->history.family;
    Glow *glow = &family->glow;
    glow->waiting = select_uint(both(ended, equal(packet->band, vu(0))), family->waiting, glow->waiting);
    const vmask lanes = both(ended, equal(family->waiting, glow->waiting));
    if (!any(lanes)) return lanes;
    close_balance(model, scorer, packet, lanes);
    const vmask emits = find_next_band(model, packet, lanes);
    if (!any(emits)) return emits;
    const vfloat weight = emitted_weight(model, packet);
    start_emitted(model, packet, emits, weight);
    score_share(model, scorer, packet, 0, emits, vu(TOTAL_EMITTED), weight);
    return emits;
}

#endif
