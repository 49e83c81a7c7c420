/* Scores the optodes' fields of adjoint sensitivities: see scene/adjoint.h. */
#ifndef TURBID_TRANSPORT_FIELDS_H
#define TURBID_TRANSPORT_FIELDS_H

#include "transport/bins.h"
#include "transport/packet.h"
#include "transport/scorer.h"

/* The FieldWords of each lane's optode. */
typedef struct {
    vuint words[FIELD_WORDS];
} Optodes;

INLINE Optodes optodes_of(const Model *model, const FieldModel *field, vuint source) {
    Optodes optodes;
    const vuint first = model->separates_sources ? source * (uint32_t)FIELD_WORDS : vu(0);
    for (uint32_t i = 0; i < FIELD_WORDS; i++)
        optodes.words[i] = gather(model->arena.data + field->optodes, first + i);
    return optodes;
}

/* Its cell counts through the boxes of all optodes. */
INLINE Bin bin_in_field(const FieldModel *field, const Optodes *optodes, const vfloat *coordinates,
                        vuint element) {
    const vuint *words = optodes->words;
    if (field->is_on_elements)
        return (Bin){words[FIELD_FIRST] + element, less_uint(element, words[FIELD_SIZE + 2])};
    Bin bin = {vu(0), all_lanes()};
    for (uint32_t i = 0; i < 3; i++) {
        const vuint index = bin_along(&field->axes[i], 1, coordinates).cell - words[FIELD_LOW + i];
        bin = (Bin){bin.cell * words[FIELD_SIZE + i] + index,
                    both(bin.is_inside, less_uint(index, words[FIELD_SIZE + i]))};
    }
    return (Bin){words[FIELD_FIRST] + bin.cell, bin.is_inside};
}

/* `bin.cell` is the counter of the first slot. A time goes to the step before or after it, at random, so that
 * its mean is kept. */
INLINE void score_in_slots(const Model *model, Scorer *scorer, const FieldModel *field, Bin bin, vfloat path,
                           vfloat counts, vfloat dither) {
    if (field->steps_per_path > 0) {
        const vuint step = floor_index(mul_add(path, vf(field->steps_per_path), dither));
        bin = (Bin){bin.cell + step, both(bin.is_inside, less_uint(step, vu(field->slots)))};
    }
    if (!field->frequency_count)
        scorer_add(scorer, field->first_counter, bin.is_inside, bin.cell, counts + dither);
    const float *frequencies = (const float *)(const void *)(model->arena.data + field->frequencies);
    for (uint32_t i = 0; i < field->frequency_count; i++) {
        const Phasor wave = phasor(path * frequencies[i]);
        const vfloat parts[TRANSFORM_PARTS] = {wave.cosine, wave.sine, wave.cosine + wave.sine};
        for (uint32_t part = 0; part < TRANSFORM_PARTS; part++)
            scorer_add(scorer, field->first_counter, bin.is_inside, bin.cell + (i * TRANSFORM_PARTS + part),
                       mul_add(counts, parts[part], dither));
    }
}

/* `n` is the index around the packet. Radiance over n^2 is what is reciprocal, so a detector's light is
 * divided by that. */
CPU_NOINLINE void score_fields(const Model *model, Scorer *scorer, vuint source, vfloat n, vmask is_launched,
                               const Deposit *deposits, uint32_t count) {
    const FieldModel *fields = MODEL_ARRAY(model, FieldModel, fields);
    for (const FieldModel *field = fields; field < fields + model->field_count; field++) {
        const Optodes optodes = optodes_of(model, field, source);
        vfloat gain = masked(is_launched, from_bits(optodes.words[FIELD_GAIN]));
        if (model->is_backward && !model->ignores_indices) gain = gain / (n * n);
        for (const Deposit *deposit = deposits; deposit < deposits + count; deposit++) {
            const vfloat counts = deposit->amounts[QUANTITY_FLUENCE] * gain;
            const Bin bin = bin_in_field(field, &optodes, deposit->coordinates,
                                         GEOMETRY_HAS_CELLS ? deposit->cell : vu(0));
            const vmask lanes = both(bin.is_inside, less(vf(0), counts));
            const vfloat flux[3] = {deposit->direction.x, deposit->direction.y, deposit->direction.z};
            for (uint32_t moment = 0; moment < field->moments; moment++)
                score_in_slots(model, scorer, field,
                               (Bin){(bin.cell * field->moments + moment) * field->slots, lanes},
                               deposit->coordinates[AXIS_TIME],
                               field->moments > 1 ? counts * flux[moment] : counts, deposit->dither);
        }
    }
}

#endif
