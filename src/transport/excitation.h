/* What the excitation does for fluorescence. Each hop through a fluorophore adds the photons that it is
 * expected to emit to the packet's Glow, which keeps one point of the whole path, drawn in proportion to
 * them (weighted reservoir sampling). So every packet that meets a fluorophore emits, however weak that is.
 */
#ifndef TURBID_TRANSPORT_EXCITATION_H
#define TURBID_TRANSPORT_EXCITATION_H

#include "transport/packet.h"

/* For child_stream; copies and probes have lower numbers. */
enum { STREAM_OF_SITES = 1 << 29, STREAM_OF_EMISSION = 1 << 30 };

/* Before a hop whose effective length is given. It takes no number from the packet's stream, so a
 * fluorophore leaves the excitation's path alone. Replays and light that runs backwards emit nothing. */
INLINE void excite(const Model *model, const Packet *packet, vfloat effective, vfloat xi) {
    if (model->replays || model->is_backward) return;
    const Optics optics = packet->optics;
    const vfloat rate = minimum(dye_value(model, DYE_RATE, row_of(model, packet)), optics.mua);
    const vfloat emitted = packet->weight.high * effective * rate;
    const vmask lanes = less(vf(0), emitted);
    if (!any(lanes)) return;
    Glow *glow = &packet->history.family->glow;
    glow->weight = glow->weight + masked(lanes, emitted);
    const vfloat chance = uniform(child_stream(packet->stream, vu(STREAM_OF_SITES)).word[STREAM_WORDS - 1]);
    const vmask moves = both(lanes, at_most(chance * glow->weight, emitted));
    const vfloat reached = xi * effective, distance = reached * log_ratio(reached * optics.mua);
    glow->position =
        select_vector(moves, add_scaled(packet->at.position, packet->direction, distance), glow->position);
    glow->region = select_uint(moves, packet->at.region, glow->region);
    glow->cell = select_uint(moves, packet->at.cell, glow->cell);
    glow->path = select_float(moves, mul_add(distance, optics.n, packet->path.high), glow->path);
}

#endif
