/* How tallies and detectors read polarisation: as Stokes or Mueller parameters, or through an analyser. */
#ifndef TURBID_TRANSPORT_POLARIMETER_H
#define TURBID_TRANSPORT_POLARIMETER_H

#include "transport/light.h"

/* For a Mueller matrix the photons take turns at six states: Q, U or V of 1 or -1. */
typedef struct {
    vuint parameter; /* 1, 2 or 3 */
    vfloat sign;
} MuellerState;

INLINE MuellerState mueller_state(vuint photon) {
    return (MuellerState){(photon >> 1) % 3 + 1, flip_sign(vf(1), photon << 31)};
}

/* Q, U and V over I, in the polarimeter's frame. Along its pole the meridian frame is the fixed one. */
NOINLINE Vector stokes_in_frame(const Model *model, const PolarimeterModel *meter, const Polarisation *light,
                                Vector direction) {
    const Vector pole = vector_of(meter->pole), across = cross(direction, pole);
    const vmask has_meridian = meter->is_meridian ? less(vf(0x1p-40f), dot(across, across)) : no_lanes();
    const Polarisation seen = in_plane_with(
        *light, direction,
        select_vector(has_meridian, pole, carried_axis(direction, pole, vector_of(meter->width))));
    return (Vector){seen.q, seen.u * model->handedness, seen.v * model->handedness};
}

/* The share of the light that passes; 1 without an analyser. */
INLINE vfloat share_passed(const PolarimeterModel *meter, Vector stokes) {
    if (meter->reads != READS_ANALYSER) return vf(1);
    return minimum(maximum(linear(dot(stokes, vector_of(meter->analyser)), 0.5f, 0.5f), vf(0)), vf(1));
}

/* The same, for light whose Stokes parameters are not otherwise needed. */
INLINE vfloat through_analyser(const Model *model, const PolarimeterModel *meter, const Polarisation *light,
                               Vector direction) {
    if (meter->reads != READS_ANALYSER) return vf(1);
    return share_passed(meter, stokes_in_frame(model, meter, light, direction));
}

/* The light of one photon, as a polarimeter sees it. */
typedef struct {
    const Polarisation *polarisation;
    Vector direction;
    vuint photon;
} Seen;

/* As score_in_bin, for a tally with a polarimeter. The six states are unpolarised on average, which gives the
 * first column of a Mueller matrix. Each other is half the difference between two of them. Only I counts
 * outside the bins. */
NOINLINE void score_polarised(const Model *model, Scorer *scorer, const TallyModel *tally,
                              uint32_t perturbation, vmask lanes, Score score, Seen seen) {
    const PolarimeterModel *meter = &tally->polarimeter;
    const Vector stokes = stokes_in_frame(model, meter, seen.polarisation, seen.direction);
    const vfloat weight = score.weight * share_passed(meter, stokes);
    const vfloat parameters[STOKES_PARAMETERS] = {vf(1), stokes.x, stokes.y, stokes.z};
    const uint32_t rows = meter->reads == READS_ANALYSER ? 1 : STOKES_PARAMETERS;
    const uint32_t columns = meter->reads == READS_MUELLER ? STOKES_PARAMETERS : 1;
    const MuellerState state = mueller_state(seen.photon);
    const vmask inside = both(lanes, bin_along(tally->axes, tally->axis_count, score.coordinates).is_inside);
    /* Each row has a score in the first column, and in a matrix one more in the state's. */
    const uint32_t scores = columns > 1 ? 2 * rows : rows;
    for (uint32_t i = 0; i < scores; i++) {
        const uint32_t row = i % rows;
        score.weight = weight * parameters[row] * (i < rows ? vf(1) : state.sign * 3.0f);
        const vuint element = (i < rows ? vu(0) : state.parameter) + row * columns;
        score_in_rows(model, scorer, tally, perturbation * model->perturbation_counters,
                      element * tally->stokes_stride, i ? inside : lanes, score);
    }
}

/* For a tally of light that has left the tissue. */
INLINE void score_seen(const Model *model, Scorer *scorer, const TallyModel *tally, uint32_t perturbation,
                       vmask lanes, Score score, Seen seen) {
    if (tally->polarimeter.reads == READS_POWER)
        score_in_bin(model, scorer, tally, perturbation, lanes, score);
    else
        score_polarised(model, scorer, tally, perturbation, lanes, score, seen);
}

/* For a region of interest of light that leaves. Split packets, and light in a void, may come to it several
 * times. */
INLINE void score_leaving_roi(const Model *model, Scorer *scorer, const RoiModel *roi, const Light *light,
                              Vector direction, vmask lanes) {
    lanes = in_light(model, roi->light, lanes, light->band);
    const vuint source = model->separates_sources ? light->source : vu(0);
    const vfloat counts_per_unit =
        through_analyser(model, &roi->polarimeter, light->polarisation, direction) * roi->counts_per_unit;
    EACH_PERTURBATION(perturbation, model) {
        const uint64_t first_counter = perturbation * model->perturbation_counters + roi->first_counter;
        const vfloat score = mul_add(weight_in(model, light, perturbation), counts_per_unit, light->dither);
        if (model->splits || roi->quantity == QUANTITY_IMAGE)
            scorer_add_part(scorer, first_counter, lanes, source, score,
                            light->subtotals + (roi->subtotal + perturbation * model->perturbation_subtotals),
                            light->number);
        else
            scorer_add_history(scorer, first_counter, lanes, source, score);
    }
}

/* For the tallies and the regions of interest along paths that read polarisation. It changes from step to
 * step, so these deposits are not held until the round ends. */
NOINLINE void score_polarised_deposit(const Model *model, Scorer *scorer, const Deposit *deposit, Seen seen,
                                      vuint sign, vuint region, vuint band, Compensated *roi_scores) {
    const TallyModel *tallies = MODEL_ARRAY(model, TallyModel, tallies);
    for (uint32_t i = model->first_polarised_tally; i < model->end_polarised_tally; i++) {
        const vfloat amount = deposit->amounts[tallies[i].quantity];
        score_polarised(
            model, scorer, &tallies[i], 0, in_light(model, tallies[i].light, less(vf(0), amount), band),
            (Score){flip_sign(amount, sign), deposit->dither, deposit->coordinates, deposit->cell}, seen);
    }
    for (uint32_t i = 0; i < model->path_rois; i++) {
        const RoiModel *roi = MODEL_ARRAY(model, RoiModel, rois) + i;
        if (roi->polarimeter.reads != READS_ANALYSER) continue;
        const vfloat amount = deposit->amounts[roi->quantity];
        const vfloat share = through_analyser(model, &roi->polarimeter, seen.polarisation, seen.direction);
        const vmask counts = both(less(vf(0), amount), is_in_roi(roi, deposit->coordinates, region));
        roi_scores[i].low =
            roi_scores[i].low + masked(in_light(model, roi->light, counts, band), amount * share);
    }
}

#endif
