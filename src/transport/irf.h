/* Scores a detected packet as an instrument sees it: convolved with the response. No random number is drawn.
 */
#ifndef TURBID_TRANSPORT_IRF_H
#define TURBID_TRANSPORT_IRF_H

#include "transport/light.h"

/* Each bin gets the response's integral over it. Time is the tally's last axis. */
INLINE void spread_over_time(const Model *model, Scorer *scorer, const TallyModel *tally, uint64_t first,
                             vmask lanes, Score score) {
    const AxisModel *time = &tally->axes[tally->axis_count - 1];
    const uint32_t span = tally->irf.span, bins = time->last_cell;
    const float *shares = (const float *)(const void *)(model->arena.data + tally->irf.table);
    const vuint first_cell =
        bin_along(tally->axes, tally->axis_count - 1, score.coordinates).cell * time->cells;
    /* Where the response starts, in bins. Whole ones count from `span` before the axis, to be positive. */
    const vfloat start = linear(score.coordinates[AXIS_TIME], tally->irf.start, time->scale);
    const vuint whole = minimum_uint(floor_index(start + (float)span), vu(bins + span));
    const vfloat steps =
        minimum(maximum(start - (to_float((vint)whole) - (float)span), vf(0)), vf(1)) * (float)IRF_STEPS;
    const vuint step = minimum_uint(truncated(steps), vu(IRF_STEPS - 1));
    const vfloat between = steps - to_float((vint)step), counts = score.weight * tally->counts_per_unit;
    vfloat scored = vf(0);
    for (vuint later = vu(span) - minimum_uint(whole, vu(span));; later = later + 1U) {
        const vuint bin = whole + later - span;
        const vmask reaches = both(lanes, both(less_uint(later, vu(span)), less_uint(bin, vu(bins))));
        if (!any(reaches)) break;
        const vuint index = select_uint(reaches, step * span + later, vu(0));
        const vfloat early = from_bits(gather(shares, index)), late = from_bits(gather(shares + span, index));
        const vfloat share = masked(reaches, mul_add(late - early, between, early));
        scorer_add(scorer, first, reaches, select_uint(reaches, first_cell + bin, vu(0)),
                   mul_add(counts, share, score.dither));
        scored = scored + share;
    }
    scorer_add(scorer, first, lanes, vu(tally->cells),
               mul_add(counts, maximum(1.0f - scored, vf(0)), score.dither));
}

/* As score_in_bin, for a tally that has a response. */
NOINLINE void score_with_irf(const Model *model, Scorer *scorer, const TallyModel *tally,
                             uint32_t perturbation, vmask lanes, Score score) {
    const uint64_t first = perturbation * model->perturbation_counters + tally->first_counter;
    if (!tally->frequency_count) {
        spread_over_time(model, scorer, tally, first, lanes, score);
        return;
    }
    const vuint cell = cell_of(tally, bin_along(tally->axes, tally->axis_count, score.coordinates));
    const float *gain = (const float *)(const void *)(model->arena.data + tally->irf.table);
    for (uint32_t i = 0; i < tally->frequency_count; i++, gain += 2) {
        const Phasor wave = wave_of(model, tally, i, score);
        const Phasor seen = {mul_add(wave.cosine, vf(gain[0]), wave.sine * -gain[1]),
                             mul_add(wave.cosine, vf(gain[1]), wave.sine * gain[0])};
        score_wave(scorer, tally, first, lanes,
                   (cell * tally->frequency_count + i) * (uint32_t)TRANSFORM_PARTS, seen, score);
    }
}

#endif
