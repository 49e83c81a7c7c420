/* Scores an escape in perturbations that are the scene at other scales: see scene/scaling.h.
 *
 * There are often hundreds of them, and seldom more than one lane escapes at a time. So here the lanes hold
 * successive perturbations of one packet. */
#ifndef TURBID_TRANSPORT_SCALED_H
#define TURBID_TRANSPORT_SCALED_H

#include "transport/light.h"

/* Successive perturbations. */
typedef struct {
    vmask lanes;
    uint64_t first_counter;
    vuint rows; /* where the counters of each start, from there */
    vfloat scale, excess;
} Scales;

/* `first` counts from 0. */
INLINE Scales scales_from(const Model *model, uint32_t first) {
    const uint32_t left = model->perturbation_count - first;
    Scales scales;
    scales.lanes = left < LANES ? mask_from_bits((1U << left) - 1) : all_lanes();
    scales.first_counter = (first + 1) * model->perturbation_counters;
    memcpy(&scales.rows, MODEL_ARRAY(model, uint32_t, scaled_rows), sizeof scales.rows);
    memcpy(&scales.scale, MODEL_ARRAY(model, float, scales) + first, sizeof scales.scale);
    memcpy(&scales.excess, MODEL_ARRAY(model, float, perturbations) + first, sizeof scales.excess);
    return scales;
}

/* One packet as it leaves, in every lane. */
typedef struct {
    vfloat entered_weight, weight, length, dither;
    vfloat coordinates[AXIS_ANGLE + 1];
} Leaver;

INLINE void score_scaled_total(Scorer *scorer, const Scales *scales, uint32_t total, vfloat weight,
                               vfloat dither) {
    scorer_add_history(scorer, scales->first_counter, scales->lanes, scales->rows + total,
                       mul_add(weight, vf((float)(1 / WEIGHT_QUANTUM)), dither));
}

/* All light that leaves a half-space is reflected. */
INLINE void score_at_scales(const Model *model, Scorer *scorer, const Leaver *leaver, const Scales *scales) {
    const vfloat weight = leaver->weight * decay(leaver->length * scales->excess);
    vfloat coordinates[AXIS_ANGLE + 1];
    memcpy(coordinates, leaver->coordinates, sizeof coordinates);
    for (uint32_t kind = AXIS_TIME; kind <= AXIS_Z; kind++)
        coordinates[kind] = coordinates[kind] * scales->scale;
    const TallyModel *tallies = MODEL_ARRAY(model, TallyModel, tallies);
    for (uint32_t i = model->path_tallies; i < model->exit_tallies_end; i++)
        if (tallies[i].quantity != QUANTITY_TRANSMITTANCE)
            score_in_rows(model, scorer, &tallies[i], scales->first_counter, scales->rows, scales->lanes,
                          (Score){weight, leaver->dither, coordinates, vu(0)});
    score_scaled_total(scorer, scales, TOTAL_ESCAPED, weight, leaver->dither);
    score_scaled_total(scorer, scales, TOTAL_REFLECTED, weight, leaver->dither);
    score_scaled_total(scorer, scales, TOTAL_ABSORBED, leaver->entered_weight - weight, leaver->dither);
}

CPU_NOINLINE void score_scaled_escape(const Model *model, Scorer *scorer, const Packet *packet, vmask lanes,
                                      const vfloat coordinates[AXIS_ANGLE + 1]) {
    const Light light = light_of(model, packet);
    const vfloat entered_weight = flip_sign(packet->history.entered_weight, packet->history.sign);
    EACH_LANE(lane, lanes) {
        Leaver leaver;
        leaver.entered_weight = vf(float_of(&entered_weight, lane));
        leaver.weight = vf(float_of(&light.weight, lane));
        leaver.length = vf(float_of(light.paths, lane));
        leaver.dither = vf(float_of(&light.dither, lane));
        for (uint32_t kind = 0; kind <= AXIS_ANGLE; kind++)
            leaver.coordinates[kind] = vf(float_of(&coordinates[kind], lane));
        for (uint32_t first = 0; first < model->perturbation_count; first += LANES) {
            const Scales scales = scales_from(model, first);
            score_at_scales(model, scorer, &leaver, &scales);
        }
    }
}

#endif
