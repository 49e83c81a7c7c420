/* Detectors: which light they detect, and what they score of it. */
#ifndef TURBID_TRANSPORT_DETECT_H
#define TURBID_TRANSPORT_DETECT_H

#include "transport/camera.h"
#include "transport/derivatives.h"
#include "transport/irf.h"
#include "transport/turns.h"

/* One of the values that a detector averages over its light, in counts for a weight of one count. */
INLINE vfloat averaged_value(const Model *model, const DetectorModel *detector, const Light *light,
                             Vector stokes, uint32_t kind, uint32_t index) {
    if (kind == MEAN_STOKES) return index ? component(stokes, (int32_t)index - 1) : vf(1);
    if (kind == MEAN_DERIVATIVES) return derivative_factor(model, light, index);
    if (!light->paths) return vf(kind == MEAN_G1 ? 1.0f : 0.0f);
    if (kind == MEAN_PATHS) return light->paths[index] * model->per_path_unit;
    const float *rates = (const float *)(const void *)(model->arena.data + detector->decorrelation);
    const float *lags = (const float *)(const void *)(model->arena.data + detector->lags);
    return decay(paths_sum(light->paths, model->kept_paths, ROW_MOMENTUM, rates) * lags[index]);
}

CPU_NOINLINE void score_detected(Scorer *scorer, const DetectorModel *detector, const Light *light,
                                 vmask lanes, uint64_t counter, vuint cell, vfloat counts, vuint subtotal) {
    if (detector->detects_again)
        scorer_add_part(scorer, counter, lanes, cell, counts, subtotal, light->number);
    else
        scorer_add_history(scorer, counter, lanes, cell, counts);
}

/* The detected power, and that times each value that is averaged. */
INLINE void score_signal(const Model *model, Scorer *scorer, const DetectorModel *detector,
                         uint32_t perturbation, const Light *light, Vector stokes, vmask lanes,
                         vfloat weight) {
    const uint64_t first = perturbation * model->perturbation_counters;
    const vuint source = model->separates_sources ? light->source : vu(0);
    vuint subtotal =
        light->subtotals + (detector->first_subtotal + perturbation * model->perturbation_subtotals);
    const vfloat power = weight * (float)(1 / WEIGHT_QUANTUM);
    score_detected(scorer, detector, light, lanes, first + detector->power_counter, source,
                   light->dither + power, subtotal);
    UNROLL(1) for (uint32_t kind = 0; kind < MEAN_KINDS; kind++) {
        const uint32_t count = detector->mean_counts[kind];
        for (uint32_t i = 0; i < count; i++) {
            const vfloat weighted = weighted_counts(averaged_value(model, detector, light, stokes, kind, i),
                                                    power, light->dither);
            UNROLL(1) for (uint32_t part = 0; part < MEAN_PARTS; part++) {
                subtotal = subtotal + 1;
                score_detected(scorer, detector, light, lanes, first + detector->mean_counters[kind],
                               (source * count + i) * (uint32_t)MEAN_PARTS + part,
                               part == MEAN_WEIGHTED ? weighted : weighted + power, subtotal);
            }
        }
    }
}

INLINE void record_detection(const Model *model, Scorer *scorer, uint32_t detector, const Light *light,
                             vmask lanes, const Ray *ray) {
    vuint words[(int)RECORD_PATHS + (int)RECORD_STOKES_WORDS] = {
        light->number, light->source, vu(detector), bits_of(light->weight), light->steps, bits_of(ray->path)};
    EACH_AXIS(axis) {
        words[RECORD_POSITION + axis] = bits_of(component(ray->position, axis));
        words[RECORD_DIRECTION + axis] = bits_of(component(ray->direction, axis));
    }
    if (model->kept_paths.stokes) {
        const Vector stokes =
            stokes_in_frame(model, &model->record_polarimeter, light->polarisation, ray->direction);
        words[RECORD_PATHS] = bits_of(vf(1));
        EACH_AXIS(axis) words[RECORD_PATHS + 1 + axis] = bits_of(component(stokes, axis));
    }
    scorer_add_record(scorer, lanes, words, light->paths, model->kept_paths, light->lineage);
}

/* By value, so that on a GPU the caller's packet can stay in registers. */
NOINLINE void score_detection(const Model *model, Scorer *scorer, uint32_t index, Light light, vmask lanes,
                              Ray ray) {
    const DetectorModel *detector = MODEL_ARRAY(model, DetectorModel, detectors) + index;
    lanes = in_light(model, detector->light, lanes, light.band);
    if (!any(lanes)) return;
    const TallyModel *tallies = MODEL_ARRAY(model, TallyModel, tallies);
    vfloat coordinates[AXIS_ANGLE + 1];
    set_coordinates(coordinates, light.source, ray.path, ray.position);
    const PolarimeterModel *meter = &detector->polarimeter;
    light.weight = light.weight * through_analyser(model, meter, light.polarisation, ray.direction);
    Vector stokes = {vf(0), vf(0), vf(0)};
    if (meter->reads == READS_STOKES)
        stokes = stokes_in_frame(model, meter, light.polarisation, ray.direction);
    EACH_PERTURBATION(perturbation, model) {
        const vfloat weight = weight_in(model, &light, perturbation);
        score_signal(model, scorer, detector, perturbation, &light, stokes, lanes, weight);
        const Score power = {weight, light.dither, coordinates, vu(0)},
                    packet = {vf(1), vf(0), coordinates, vu(0)};
        for (uint32_t i = detector->first_tally; i < detector->end_tally; i++)
            if (tallies[i].irf.is_used)
                score_with_irf(model, scorer, &tallies[i], perturbation, lanes, power);
            else
                score_in_bin(model, scorer, &tallies[i], perturbation, lanes,
                             tallies[i].counts_packets ? packet : power);
    }
    if (scorer_takes_records(scorer)) record_detection(model, scorer, index, &light, lanes, &ray);
}

/* Whether light leaves the surface that a detector is in contact with. On a staircase of voxels that includes
 * the risers, as far as their light heads outwards, but not light that only hops to another step. */
INLINE vmask leaves_contact_surface(const DetectorModel *detector, const Exit *exit, Vector offset,
                                    vfloat flight) {
    const Vector inward = vector_of(detector->inward);
    const vfloat depth = dot(offset, inward), facing = -dot(exit->normal, inward),
                 rise = -dot(exit->ray.direction, inward);
    const vmask is_there =
        both(at_most(vf(detector->least_depth), depth), at_most(depth, vf(detector->greatest_depth)));
    const vmask faces = less(vf(1e-6f), facing);
    if (detector->roughness == 0) return both(is_there, faces);
    const vmask is_riser = both(less(vf(-0.5f), facing), less(vf(0), rise));
    const vmask gets_away =
        either(at_most(vf(INFINITY), flight), at_most(vf(0.99f * detector->roughness), flight * rise));
    return both(both(is_there, either(faces, is_riser)), gets_away);
}

INLINE vmask is_detected_in_contact(const DetectorModel *detector, const Exit *exit, vfloat flight) {
    const Vector offset = add_scaled(exit->ray.position, vector_of(detector->position), vf(-1));
    if (detector->kind == DETECTS_IN_BALL)
        return both(is_between_radii(detector, dot(offset, offset)),
                    at_most(exit->sine * exit->ray.n, vf(detector->na)));
    return both(leaves_contact_surface(detector, exit, offset, flight),
                is_accepted(detector, in_frame(detector, offset), in_frame(detector, exit->ray.direction),
                            exit->ray.n));
}

/* As in detect_in_contact, for one detector that is averaged over turns. Exclusive ones before it take their
 * part of the turned light. */
NOINLINE void detect_turned_in_contact(const Model *model, Scorer *scorer, uint32_t index, Light light,
                                       Exit exit, Arc arc) {
    const DetectorModel *detectors = MODEL_ARRAY(model, DetectorModel, detectors);
    exit.ray = turned_ray(exit.ray, draw_turn(&detectors[index], arc, &light));
    vmask lanes =
        both(comes_near(exit.lanes, arc), is_detected_in_contact(&detectors[index], &exit, vf(INFINITY)));
    for (uint32_t i = 0; i < index && any(lanes); i++)
        if (detectors[i].is_exclusive && detectors[i].kind != DETECTS_IN_FLIGHT)
            lanes = except(lanes, is_detected_in_contact(&detectors[i], &exit, vf(INFINITY)));
    if (any(lanes)) score_detection(model, scorer, index, light, lanes, exit.ray);
}

/* For the detectors that touch the surface. `flight` is how far the light goes before it meets tissue again,
 * or INFINITY. */
CPU_NOINLINE void detect_in_contact(const Model *model, Scorer *scorer, const Light *light, const Exit *exit,
                                    vfloat flight) {
    vmask lanes = exit->lanes;
    for (uint32_t i = 0; i < model->detector_count; i++) {
        const DetectorModel *detector = MODEL_ARRAY(model, DetectorModel, detectors) + i;
        if (detector->kind == DETECTS_IN_FLIGHT) continue;
        if (is_turned(detector)) {
            const Arc arc = arc_within(detector, exit->ray.position, vf(detector->turned_radius));
            if (any(comes_near(exit->lanes, arc)))
                detect_turned_in_contact(model, scorer, i, *light, *exit, arc);
            if (!detector->is_exclusive) continue;
        }
        const vmask detected = both(lanes, is_detected_in_contact(detector, exit, flight));
        if (!any(detected)) continue;
        if (detector->is_exclusive) lanes = except(lanes, detected);
        if (!detector->is_mask && !is_turned(detector))
            score_detection(model, scorer, i, *light, detected, exit->ray);
    }
}

/* Like detect_turned_in_contact. */
NOINLINE void detect_turned_in_flight(const Model *model, Scorer *scorer, uint32_t index, Light light,
                                      vmask lanes, Leg leg, Arc arc) {
    const DetectorModel *detectors = MODEL_ARRAY(model, DetectorModel, detectors);
    const Phasor turn = draw_turn(&detectors[index], arc, &light);
    leg.ray = turned_ray(leg.ray, turn);
    leg.end = turned(leg.end, turn);
    Ray arrival, elsewhere;
    lanes = both(lanes, is_detected_in_flight(model, &detectors[index], &leg, &arrival));
    for (uint32_t i = 0; i < index && any(lanes); i++)
        if (detectors[i].is_exclusive && detectors[i].kind == DETECTS_IN_FLIGHT)
            lanes = except(lanes, is_detected_in_flight(model, &detectors[i], &leg, &elsewhere));
    if (any(lanes)) score_detection(model, scorer, index, light, lanes, arrival);
}

/* For cameras, and the detectors that stand apart. The last three arguments are those of a Leg. */
CPU_NOINLINE void detect_in_flight(const Model *model, Scorer *scorer, const Light *light, vmask lanes,
                                   const Ray *ray, vmask ends, Vector end) {
    const Leg leg = {*ray, ends, end};
    show_to_cameras(model, scorer, light, lanes, &leg);
    vmask untaken = lanes;
    for (uint32_t i = 0; i < model->detector_count && !light->is_probe; i++) {
        const DetectorModel *detector = MODEL_ARRAY(model, DetectorModel, detectors) + i;
        if (detector->kind != DETECTS_IN_FLIGHT) continue;
        if (is_turned(detector)) {
            const Arc arc = arc_in_flight(detector, ray);
            const vmask near = comes_near(lanes, arc);
            if (any(near)) detect_turned_in_flight(model, scorer, i, *light, near, leg, arc);
            if (!detector->is_exclusive) continue;
        }
        Ray arrival;
        const vmask detected = both(untaken, is_detected_in_flight(model, detector, &leg, &arrival));
        if (!any(detected)) continue;
        if (detector->is_exclusive) untaken = except(untaken, detected);
        if (!detector->is_mask && !is_turned(detector))
            score_detection(model, scorer, i, *light, detected, arrival);
    }
}

#endif
