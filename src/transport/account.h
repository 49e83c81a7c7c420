/* Where a packet's weight goes, in the totals. */
#ifndef TURBID_TRANSPORT_ACCOUNT_H
#define TURBID_TRANSPORT_ACCOUNT_H

#include "transport/score.h"

/* Books what the packet's region has absorbed so far. Its next total counts from `weight`. */
INLINE void book_region(Sink *sink, Packet *packet, vmask lanes, Compensated weight) {
    const Compensated before = packet->region_weight;
    const vfloat absorbed = (before.high - packet->weight.high) + (before.low - packet->weight.low);
    sink_score_part(sink, 0, lanes, packet->region + (uint32_t)(TOTAL_OF_REGIONS - 1),
                    weight_counts(packet, absorbed), packet->subtotals + packet->region - 1, packet->number);
    packet->region_weight =
        (Compensated){pick(lanes, weight.high, before.high), pick(lanes, weight.low, before.low)};
}

INLINE void leave_region(const Model *model, Sink *sink, Packet *packet, vmask lanes) {
    book_region(sink, packet, lanes, packet->weight);
    if (!model->kept_paths) return;
    paths_add(packet->paths, model->kept_paths, lanes, packet->region,
              (packet->path.high - packet->region_path) / packet->optics.n);
    packet->region_path = pick(lanes, packet->path.high, packet->region_path);
}

RARE void book_rois(const Model *model, Sink *sink, const Packet *packet, vmask lanes) {
    for (uint32_t i = 0; i < model->path_rois; i++) {
        const RoiModel *roi = MODEL_ARRAY(model, RoiModel, rois) + i;
        const vfloat score = packet->rois[i].high;
        sink_score(
            sink, roi->first_counter, both(lanes, less(vf(0), score)),
            model->separates_sources ? packet->source : vu(0),
            mul_add(flip_sign(score, packet->sign), vf(roi->counts_per_unit), dither_between_rounds(packet)));
        packet->rois[i] = pick_compensated(lanes, vf(0), packet->rois[i]);
    }
}

/* Ends the chosen histories, whose last weight goes to `total`. */
INLINE void retire(const Model *model, Sink *sink, Packet *packet, vmask lanes, Total total) {
    const vfloat weight = packet->weight.high, at_roulette = packet->entered_weight - packet->gross_weight;
    book(sink, packet, lanes, vu(total), total == TOTAL_ROULETTE ? weight + at_roulette : weight);
    book(sink, packet, lanes, vu(TOTAL_ABSORBED), packet->gross_weight - weight - packet->weight.low);
    const vmask has_played = both(lanes, less(at_roulette, vf(0)));
    if (total != TOTAL_ROULETTE && any(has_played))
        book(sink, packet, has_played, vu(TOTAL_ROULETTE), at_roulette);
    if (model->path_rois && any(lanes)) book_rois(model, sink, packet, lanes);
    packet->weight = pick_compensated(lanes, vf(0), packet->weight);
}

#endif
