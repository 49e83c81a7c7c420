/* Derivatives in a medium's coefficients, from the same photons (differential Monte Carlo). A path with the
 * length L and k collisions in the medium carries light in proportion to mus^k exp(-(mua + mus) L). So a
 * packet that scores w adds w L to -d/d mua, and w (k - mus L) to d/d ln(mus). */
#ifndef TURBID_TRANSPORT_DERIVATIVES_H
#define TURBID_TRANSPORT_DERIVATIVES_H

#include "transport/light.h"

/* The factor of w above, in counts for a weight of one count. */
INLINE vfloat derivative_factor(const Model *model, const Light *light, uint32_t derivative) {
    if (!light->paths) return vf(0);
    const PathShape shape = model->kept_paths;
    const float *factors = MODEL_ARRAY(model, float, derivatives) + (size_t)derivative * 2 * shape.regions;
    const vfloat of_lengths = paths_sum(light->paths, shape, ROW_LENGTH, factors);
    if (shape.rows == 1) return of_lengths;
    return of_lengths + paths_sum(light->paths, shape, ROW_SCATTERINGS, factors + shape.regions);
}

/* For a packet that ends in `total`, which is not escaped where there are sides. Without splits it is the
 * whole history, so the host can add that total's sums and squares to those of the totals that contain it. */
CPU_NOINLINE void score_total_derivatives(const Model *model, Scorer *scorer, Light light, vmask lanes,
                                          vuint total) {
    lanes = in_light(model, LIGHT_EXCITATION, lanes, light.band);
    const vmask has_left = except(lanes, equal(total, vu(TOTAL_EXPIRED)));
    EACH_PERTURBATION(perturbation, model) {
        const vfloat power = weight_in(model, &light, perturbation) * (float)(1 / WEIGHT_QUANTUM);
        const uint64_t first = perturbation * model->perturbation_counters + model->derivative_counter;
        const vuint subtotals = light.subtotals + (model->first_derivative_subtotal +
                                                   perturbation * model->perturbation_subtotals);
        for (uint32_t i = 0; i < model->derivative_count; i++) {
            const vfloat counts = weighted_counts(derivative_factor(model, &light, i), power, light.dither);
            const uint32_t row = i * TOTAL_OF_REGIONS;
            if (!model->splits) {
                scorer_add_history(scorer, first, lanes, total + row, counts);
                continue;
            }
            UNROLL(1) for (uint32_t part = 0; part < (GEOMETRY_IS_STACK ? 3 : 2); part++) {
                const vuint cell = (part == 0 ? total : vu(part == 1 ? TOTAL_ABSORBED : TOTAL_ESCAPED)) + row;
                scorer_add_part(scorer, first, part == 2 ? has_left : lanes, cell, counts, subtotals + cell,
                                light.number);
            }
        }
    }
}

#endif
