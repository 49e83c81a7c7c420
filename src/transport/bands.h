/* Which light a packet is, and which of the lights a tally or detector counts. */
#ifndef TURBID_TRANSPORT_BANDS_H
#define TURBID_TRANSPORT_BANDS_H

#include "transport/bins.h"

/* The tables of regions have all their rows again for each band. */
INLINE vuint band_row(const Model *model, vuint band, vuint region) {
    return region + band * model->fluorescence.band_rows;
}

INLINE vfloat dye_value(const Model *model, DyeColumn column, vuint row) {
    return look_up(MODEL_ARRAY(model, float, fluorescence.table) + (size_t)column * model->region_stride,
                   model->region_count, row);
}

/* Those of the lanes whose band is chosen. */
INLINE vmask in_light(const Model *model, LightChoice choice, vmask lanes, vuint band) {
    if (!model->fluorescence.bands || choice == LIGHT_HEAT) return lanes;
    return choice == LIGHT_EMISSION ? except(lanes, equal(band, vu(0)))
                                    : both(lanes, equal(band, vu(choice)));
}

/* What a deposit adds to a tally of that light. Heat is the energy that is absorbed and not emitted. */
INLINE vfloat amount_in_light(const Model *model, LightChoice choice, Quantity quantity,
                              const Deposit *deposit, vuint band, vuint row) {
    const vfloat amount = deposit->amounts[quantity];
    if (!model->fluorescence.bands) return amount;
    if (choice != LIGHT_HEAT) return masked(in_light(model, choice, all_lanes(), band), amount);
    return mul_add(amount, dye_value(model, DYE_ENERGY, row),
                   -(deposit->amounts[QUANTITY_FLUENCE] * dye_value(model, DYE_ENERGY_RATE, row)));
}

#endif
