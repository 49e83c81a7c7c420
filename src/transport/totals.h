/* Scores the energy balance and the absorption in each region. Absorption is never added up hop by hop: it is
 * the weight that a packet had, less the weight that it has. */
#ifndef TURBID_TRANSPORT_TOTALS_H
#define TURBID_TRANSPORT_TOTALS_H

#include "tally/counters.h"
#include "transport/packet.h"

/* The dither of scorer.h, for scores between rounds. It takes no number from the stream. */
INLINE vfloat dither_between_rounds(const Packet *packet) { return uniform(packet->stream.word[1]); }

INLINE vfloat weight_counts(const Packet *packet, vfloat weight) {
    return mul_add(flip_sign(weight, packet->history.sign), vf((float)(1 / WEIGHT_QUANTUM)),
                   dither_between_rounds(packet));
}

/* A history's whole score, of either sign, in one of the totals. */
INLINE void score_total(Scorer *scorer, const Packet *packet, vmask lanes, vuint total, vfloat weight) {
    scorer_add_history(scorer, 0, lanes, total, weight_counts(packet, weight));
}

/* A packet's score in one of the totals, in the scene or in a perturbation. Where packets split, it is only a
 * part of its history's. Emitted light has totals of its own. */
INLINE void score_share(const Model *model, Scorer *scorer, const Packet *packet, uint32_t perturbation,
                        vmask lanes, vuint total, vfloat weight) {
    const uint64_t first = perturbation * model->perturbation_counters;
    const vfloat counts = weight_counts(packet, weight);
    if (!model->splits) {
        scorer_add_history(scorer, first, lanes, total, counts);
        return;
    }
    const uint32_t first_subtotal =
        model->first_total_subtotal + perturbation * model->perturbation_subtotals;
    const vmask is_launched = equal(packet->band, vu(0));
    const vuint subtotal =
        select_uint(is_launched, vu(first_subtotal), vu(model->fluorescence.first_subtotal)) + total;
    total = select_uint(is_launched, total, total + model->fluorescence.first_total);
    scorer_add_part(scorer, first, lanes, total, counts, packet->history.subtotals + subtotal,
                    packet->history.number);
}

/* In a stack, the total for light that leaves in this direction. */
INLINE vuint side_total(Vector direction) {
    return select_uint(is_negative(direction.z), vu(TOTAL_REFLECTED), vu(TOTAL_TRANSMITTED));
}

/* Scores what the packet's region has absorbed since it was last scored. The next such score counts from
 * `weight`. */
INLINE void score_region(Scorer *scorer, Packet *packet, vmask lanes, Compensated weight) {
    const Compensated before = packet->region_weight;
    const vfloat absorbed = (before.high - packet->weight.high) + (before.low - packet->weight.low);
    const vuint index = packet->at.region - 1;
    scorer_add_part(scorer, 0, lanes, index + (uint32_t)TOTAL_OF_REGIONS, weight_counts(packet, absorbed),
                    packet->history.subtotals + index, packet->history.number);
    packet->region_weight = (Compensated){select_float(lanes, weight.high, before.high),
                                          select_float(lanes, weight.low, before.low)};
}

/* Brings the region's absorption of launched light and the packet's path in it up to date. */
INLINE void leave_region(Kernel kernel, Packet *packet, vmask lanes) {
    if (GEOMETRY_HAS_REGIONS)
        score_region(kernel.scorer, packet,
                     is_compiled(kernel, FEATURE_FLUORESCENCE) ? both(lanes, equal(packet->band, vu(0)))
                                                               : lanes,
                     packet->weight);
    const PathShape shape = kernel.model->kept_paths;
    if (!may_keep_paths(kernel) || !shape.regions) return;
    const vuint region = GEOMETRY_HAS_REGIONS ? packet->at.region : vu(1);
    const vfloat length = (packet->path.high - packet->region_path) / optics_at(kernel.model, packet).n;
    paths_add(packet->paths, shape, ROW_LENGTH, lanes, region, length);
    packet->region_path = select_float(lanes, packet->path.high, packet->region_path);
    if (!is_compiled(kernel, FEATURE_COLLISIONS) || shape.rows == 1) return;
    paths_add(packet->paths, shape, ROW_SCATTERINGS, lanes, region, to_float((vint)packet->scatterings));
    paths_add(packet->paths, shape, ROW_MOMENTUM, lanes, region, packet->momentum);
    forget_collisions(packet, lanes);
}

CPU_NOINLINE void score_path_rois(const Model *model, Scorer *scorer, const Packet *packet, vmask lanes) {
    const History *history = &packet->history;
    for (uint32_t i = 0; i < model->path_rois; i++) {
        const RoiModel *roi = MODEL_ARRAY(model, RoiModel, rois) + i;
        const vfloat score = history->rois[i].high;
        const vfloat counts =
            mul_add(flip_sign(score, history->sign), vf(roi->counts_per_unit), dither_between_rounds(packet));
        scorer_add_history(scorer, roi->first_counter, both(lanes, less(vf(0), score)),
                           model->separates_sources ? history->source : vu(0), counts);
        history->rois[i] = select_compensated(lanes, vf(0), history->rois[i]);
    }
}

/* The other lanes keep their bits. Adding 0 could change those, and a history would depend on its neighbours.
 */
INLINE Compensated add_in_lanes(Compensated sum, vmask lanes, vfloat amount) {
    const Compensated added = add_product(sum, amount, vf(1));
    return (Compensated){select_float(lanes, added.high, sum.high), select_float(lanes, added.low, sum.low)};
}

/* Moves what the packet has absorbed since its weight was last set into its family's sum. */
INLINE void note_absorption(const Packet *packet, vmask lanes) {
    Family *family = packet->history.family;
    const vfloat absorbed = packet->history.gross_weight - packet->weight.high - packet->weight.low;
    family->absorbed = add_in_lanes(family->absorbed, lanes, absorbed);
}

/* Ends one packet of a family. The next takes its place at the end of the round: see windows.h. */
CPU_NOINLINE void end_in_family(const Model *model, Scorer *scorer, Packet *packet, vmask lanes,
                                Total total) {
    Family *family = packet->history.family;
    note_absorption(packet, lanes);
    if (total == TOTAL_ROULETTE)
        family->lost_at_roulette = add_in_lanes(family->lost_at_roulette, lanes, packet->weight.high);
    else
        score_share(model, scorer, packet, 0, lanes, vu(total), packet->weight.high);
    family->has_ended = either(family->has_ended, lanes);
    packet->weight = select_compensated(lanes, vf(0), packet->weight);
}

/* Ends the chosen packets, whose last weight goes to `total`. The total `roulette` gets what was lost at
 * roulette less what was won, so that every history's balance sums to 1. */
INLINE void end_packet(Kernel kernel, Packet *packet, vmask lanes, Total total) {
    Scorer *scorer = kernel.scorer;
    if (is_used(kernel, FEATURE_SPLITS)) {
        if (any(lanes)) end_in_family(kernel.model, scorer, packet, lanes, total);
        return;
    }
    const History *history = &packet->history;
    const vfloat weight = packet->weight.high,
                 minus_winnings = history->entered_weight - history->gross_weight;
    score_total(scorer, packet, lanes, vu(total), total == TOTAL_ROULETTE ? weight + minus_winnings : weight);
    score_total(scorer, packet, lanes, vu(TOTAL_ABSORBED),
                history->gross_weight - weight - packet->weight.low);
    const vmask has_won = both(lanes, less(minus_winnings, vf(0)));
    if (total != TOTAL_ROULETTE && any(has_won))
        score_total(scorer, packet, has_won, vu(TOTAL_ROULETTE), minus_winnings);
    if (kernel.model->path_rois && any(lanes)) score_path_rois(kernel.model, scorer, packet, lanes);
    packet->weight = select_compensated(lanes, vf(0), packet->weight);
}

#endif
