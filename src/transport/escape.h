/* Scores the light that leaves the tissue for good. */
#ifndef TURBID_TRANSPORT_ESCAPE_H
#define TURBID_TRANSPORT_ESCAPE_H

#include "transport/detect.h"
#include "transport/scaled.h"

/* The top is where the outward normal is along -z. */
INLINE vmask on_side(const Exit *exit, vmask lanes, Quantity side) {
    if (side >= QUANTITY_ESCAPE) return side == QUANTITY_ESCAPE ? lanes : no_lanes(); /* see camera.h */
    return both(lanes, less(vf(0), side == QUANTITY_REFLECTANCE ? -exit->normal.z : exit->normal.z));
}

/* In a perturbation a packet ends with a weight, which goes to `total`. It has absorbed the rest of what
 * entered, all of which counts to a history's first packet. */
INLINE void end_in_perturbation(const Model *model, Scorer *scorer, const Packet *packet,
                                uint32_t perturbation, vmask lanes, Total total, vfloat weight) {
    weight = absolute(weight); /* weight_counts adds the sign */
    score_share(model, scorer, packet, perturbation, lanes, vu(total), weight);
    score_share(model, scorer, packet, perturbation, lanes, vu(TOTAL_ABSORBED),
                packet->history.entered_weight - weight);
}

/* Packets that expire keep their weight, and those that lose at roulette have none. */
CPU_NOINLINE void end_in_perturbations(const Model *model, Scorer *scorer, const Packet *packet, vmask lanes,
                                       Total cause) {
    const Light light = light_of(model, packet);
    EACH_PERTURBATION(perturbation, model) {
        end_in_perturbation(model, scorer, packet, perturbation, lanes, TOTAL_EXPIRED,
                            cause == TOTAL_EXPIRED ? weight_in(model, &light, perturbation) : vf(0));
    }
}

INLINE void score_exit_rois(const Model *model, Scorer *scorer, const Light *light, vmask lanes,
                            const Exit *exit, const vfloat coordinates[AXIS_ANGLE + 1]) {
    for (uint32_t i = model->path_rois; i < model->roi_count; i++) {
        const RoiModel *roi = MODEL_ARRAY(model, RoiModel, rois) + i;
        if (roi->quantity == QUANTITY_IMAGE) continue;
        vfloat place[AXIS_ANGLE + 1];
        memcpy(place, coordinates, sizeof place);
        EACH_AXIS(axis) {
            place[AXIS_X + axis] =
                mul_add(component(exit->normal, axis), vf(-roi->inset), place[AXIS_X + axis]);
        }
        score_leaving_roi(model, scorer, roi, light, exit->ray.direction,
                          both(on_side(exit, lanes, roi->quantity), is_in_roi(roi, place, exit->region)));
    }
}

/* The cell that the light left, or its neighbour along the normal. Past a wall that is a cell of padding. */
INLINE vuint exit_cell(const TallyModel *tally, const Exit *exit) {
    vuint cell = exit->cell;
    if (!tally->strides[0]) return cell;
    EACH_AXIS(axis) {
        const vfloat along = component(exit->normal, axis);
        const vuint stride = vu(tally->strides[axis]);
        cell = cell + select_uint(less(vf(0.5f), along), stride, vu(0)) -
               select_uint(less(along, vf(-0.5f)), stride, vu(0));
    }
    return cell;
}

/* `exit` is where the light last left a surface. */
CPU_NOINLINE void score_escape(const Model *model, Scorer *scorer, const Packet *packet, vmask lanes,
                               const Exit *exit) {
    const Light light = light_of(model, packet);
    /* In degrees, by tan(a / 2) = sin a / (1 + cos a). It stays just under 90, so that a grazing ray is still
     * in the last bin. */
    const vfloat angle = minimum(arc_tangent(exit->sine / (exit->cosine + 1.0f)) * 114.591559f, vf(89.9999f));
    vfloat coordinates[AXIS_ANGLE + 1];
    set_coordinates(coordinates, light.source, exit->ray.path, exit->ray.position);
    coordinates[AXIS_ANGLE] = angle;
    if (GEOMETRY_IS_STACK && model->has_scales) {
        score_scaled_escape(model, scorer, packet, lanes, coordinates);
        return;
    }
    const TallyModel *tallies = MODEL_ARRAY(model, TallyModel, tallies);
    score_exit_rois(model, scorer, &light, lanes, exit, coordinates);
    if (model->derivative_count)
        score_total_derivatives(model, scorer, light, lanes,
                                GEOMETRY_IS_STACK ? side_total(exit->normal) : vu(TOTAL_ESCAPED));
    EACH_PERTURBATION(perturbation, model) {
        const vfloat weight = weight_in(model, &light, perturbation);
        for (uint32_t i = model->path_tallies; i < model->exit_tallies_end; i++) {
            const vmask counts =
                in_light(model, tallies[i].light, on_side(exit, lanes, tallies[i].quantity), light.band);
            if (any(counts))
                score_seen(model, scorer, &tallies[i], perturbation, counts,
                           (Score){weight, light.dither, coordinates, exit_cell(&tallies[i], exit)},
                           (Seen){light.polarisation, exit->ray.direction, light.number});
        }
        if (!perturbation) continue;
        end_in_perturbation(model, scorer, packet, perturbation, lanes, TOTAL_ESCAPED, weight);
        if (GEOMETRY_IS_STACK)
            score_share(model, scorer, packet, perturbation, lanes, side_total(exit->normal),
                        absolute(weight));
    }
}

INLINE bool scores_escapes(const Model *model) {
    return model->path_tallies < model->exit_tallies_end || model->perturbation_count ||
           model->derivative_count;
}

INLINE bool scores_exits(const Model *model) { return scores_escapes(model) || model->detector_count; }

/* For light that cannot come to tissue again. */
INLINE void score_exit(const Model *model, Scorer *scorer, const Packet *packet, const Exit *exit) {
    if (scores_escapes(model)) score_escape(model, scorer, packet, exit->lanes, exit);
    if (!model->detector_count && !model->camera_count) return;
    const Light light = light_of(model, packet);
    detect_in_contact(model, scorer, &light, exit, vf(INFINITY));
    if (model->detects_in_flight)
        detect_in_flight(model, scorer, &light, exit->lanes, &exit->ray, no_lanes(), exit->ray.position);
}

#endif
