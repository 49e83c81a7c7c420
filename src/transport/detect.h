/* Scoring light that is outside the tissue, in tallies and in detectors. None of it takes light away. */
#ifndef TURBID_TRANSPORT_DETECT_H
#define TURBID_TRANSPORT_DETECT_H

#include "tally/detected.h"
#include "transport/score.h"

/* What is scored of a photon. */
typedef struct {
    vfloat weight, dither;
    vuint number, source, subtotals;
    vuint steps;         /* taken so far */
    const vfloat *paths; /* in each region; NULL before it has entered any */
} Light;

/* The packet has left its region. */
INLINE Light light_of(const Model *model, const Packet *packet) {
    return (Light){flip_sign(packet->weight.high, packet->sign),
                   dither_between_rounds(packet),
                   packet->number,
                   packet->source,
                   packet->subtotals,
                   model->step_limit - packet->steps_left,
                   packet->paths};
}

/* Light on a straight line outside the tissue. */
typedef struct {
    Vector position; /* from the anchor */
    Vector direction;
    vfloat path; /* optical, at that position */
    vfloat n;
} Beamline;

/* Where light leaves a surface. */
typedef struct {
    vmask lanes;
    Beamline ray;
    Vector normal;       /* outward */
    vfloat sine, cosine; /* of the ray with that normal */
    vuint voxel;         /* the last inside */
} Exit;

/* The weight in a perturbation of the scene. Variant 0 is the scene itself. */
INLINE vfloat weight_in(const Model *model, const Light *light, uint32_t perturbation) {
    if (!perturbation || !light->paths) return light->weight;
    const float *excess =
        MODEL_ARRAY(model, float, perturbations) + (size_t)(perturbation - 1) * model->kept_paths;
    return light->weight * decay(paths_depth(light->paths, model->kept_paths, excess));
}

/* With perturbations, the scene itself only lends its paths. */
#define EACH_PERTURBATION(perturbation, model)                                                               \
    for (uint32_t perturbation = (model)->perturbation_count != 0;                                           \
         (perturbation) <= (model)->perturbation_count; (perturbation)++)

/* `coordinates` are by AxisKind. */
INLINE void score_in_bins(const Model *model, Sink *sink, const TallyModel *tally, uint32_t perturbation,
                          vmask lanes, vfloat weight, vfloat dither, const vfloat *coordinates, vuint voxel) {
    const uint64_t first = perturbation * model->perturbation_counters + tally->first_counter;
    const vuint cell = cell_of(tally, tally->axis_count, coordinates, tally->voxel_cells, voxel, false);
    const vfloat counts = weight * tally->counts_per_unit;
    if (!tally->frequency_count) sink_add_some(sink, first, lanes, cell, counts + dither);
    for (uint32_t i = 0; i < tally->frequency_count; i++) {
        const float turns = ((const float *)(const void *)(model->data + tally->frequencies))[i];
        const Phasor wave = phasor(coordinates[tally->transformed] * turns);
        const vfloat parts[TRANSFORM_PARTS] = {wave.cosine, wave.sine, wave.cosine + wave.sine};
        for (uint32_t part = 0; part < TRANSFORM_PARTS; part++)
            sink_add_some(sink, first, lanes,
                          (cell * tally->frequency_count + i) * (uint32_t)TRANSFORM_PARTS + part,
                          mul_add(counts, parts[part], dither));
    }
}

/* The power and the paths. `subtotal` is the first of the detector's, if it can catch a photon twice. */
INLINE void score_signal(const Model *model, Sink *sink, const DetectorModel *detector, uint32_t perturbation,
                         const Light *light, vmask lanes, vfloat weight) {
    const uint64_t first = perturbation * model->perturbation_counters;
    const vuint source = model->separates_sources ? light->source : vu(0);
    const vuint subtotal =
        light->subtotals + (detector->first_subtotal + perturbation * model->perturbation_subtotals);
    const uint32_t parts = 1 + (detector->first_path_counter ? model->kept_paths * PATH_PARTS : 0);
    const vfloat power = weight * (float)(1 / WEIGHT_QUANTUM);
    for (uint32_t part = 0; part < parts; part++) {
        const vuint cell = part ? source * (parts - 1) + (part - 1) : source;
        const uint64_t counter = first + (part ? detector->first_path_counter : detector->power_counter);
        const vfloat path = part && light->paths ? light->paths[(part - 1) / PATH_PARTS] : vf(0);
        const vfloat weighted = mul_add(path * model->per_path_unit, power, light->dither);
        const vfloat counts = part && (part - 1) % PATH_PARTS == PATH_WEIGHTED ? weighted : weighted + power;
        if (detector->catches_again)
            sink_score_part(sink, counter, lanes, cell, counts, subtotal + part, light->number);
        else
            sink_score(sink, counter, lanes, cell, counts);
    }
}

INLINE void record_catch(const Model *model, Sink *sink, uint32_t detector, const Light *light, vmask lanes,
                         const Beamline *ray) {
    vuint words[RECORD_PATHS] = {light->number,          light->source, vu(detector),
                                 bits_of(light->weight), light->steps,  bits_of(ray->path)};
    EACH_AXIS(axis) {
        words[RECORD_POSITION + axis] = bits_of(component(ray->position, axis));
        words[RECORD_DIRECTION + axis] = bits_of(component(ray->direction, axis));
    }
    sink_record(sink, lanes, words, light->paths, model->kept_paths);
}

/* By value, so that on a GPU the caller's packet can stay in registers. */
APART void score_catch(const Model *model, Sink *sink, uint32_t index, Light light, vmask lanes,
                       Beamline ray) {
    const DetectorModel *detector = MODEL_ARRAY(model, DetectorModel, detectors) + index;
    const TallyModel *tallies = MODEL_ARRAY(model, TallyModel, tallies);
    const vfloat coordinates[AXIS_ANGLE + 1] = {to_float((vint)light.source), vf(0), ray.path};
    EACH_PERTURBATION(perturbation, model) {
        const vfloat weight = weight_in(model, &light, perturbation);
        score_signal(model, sink, detector, perturbation, &light, lanes, weight);
        for (uint32_t i = detector->first_tally; i < detector->end_tally; i++)
            score_in_bins(model, sink, &tallies[i], perturbation, lanes,
                          tallies[i].counts_packets ? vf(1) : weight,
                          tallies[i].counts_packets ? vf(0) : light.dither, coordinates, vu(0));
    }
    if (sink_takes_records(sink)) record_catch(model, sink, index, &light, lanes, &ray);
}

/* Along a flat detector's width, height and direction. */
INLINE Vector in_frame(const DetectorModel *detector, Vector a) {
    return (Vector){dot(a, vector_of(detector->frame[0])), dot(a, vector_of(detector->frame[1])),
                    dot(a, vector_of(detector->frame[2]))};
}

INLINE vmask is_between_radii(const DetectorModel *detector, vfloat square) {
    return both(at_most(vf(detector->least_square), square), less(square, vf(detector->greatest_square)));
}

/* The place and the ray's direction are in the detector's frame. */
INLINE vmask is_accepted(const DetectorModel *detector, Vector place, Vector direction, vfloat n) {
    const vmask is_within = both(less(absolute(place.x), vf(detector->half_width)),
                                 less(absolute(place.y), vf(detector->half_height)));
    const vfloat sine = root(mul_add(direction.x, direction.x, direction.y * direction.y));
    const vmask is_in_cone =
        both(at_most(sine * n, vf(detector->na)), less(direction.z, vf(detector->most_cosine)));
    return both(both(is_within, is_in_cone),
                is_between_radii(detector, mul_add(place.x, place.x, place.y * place.y)));
}

/* Whether light leaves the surface that a detector is in contact with. On a staircase of voxels that includes
 * the risers, as far as their light heads outwards, but not light that only hops to another step. */
INLINE vmask leaves_patch(const DetectorModel *detector, const Exit *exit, Vector offset, vfloat flight) {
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

INLINE vmask is_caught_in_contact(const DetectorModel *detector, const Exit *exit, vfloat flight) {
    const Vector offset = moved(exit->ray.position, vector_of(detector->position), vf(-1));
    if (detector->kind == CATCHES_IN_BALL)
        return both(is_between_radii(detector, dot(offset, offset)),
                    at_most(exit->sine * exit->ray.n, vf(detector->na)));
    return both(leaves_patch(detector, exit, offset, flight),
                is_accepted(detector, in_frame(detector, offset), in_frame(detector, exit->ray.direction),
                            exit->ray.n));
}

/* `flight` is how far the light goes before it meets tissue again, or INFINITY. */
RARE void catch_in_contact(const Model *model, Sink *sink, const Light *light, const Exit *exit,
                           vfloat flight) {
    vmask lanes = exit->lanes;
    for (uint32_t i = 0; i < model->detector_count; i++) {
        const DetectorModel *detector = MODEL_ARRAY(model, DetectorModel, detectors) + i;
        if (detector->kind == CATCHES_IN_FLIGHT) continue;
        const vmask caught = both(lanes, is_caught_in_contact(detector, exit, flight));
        if (!any(caught)) continue;
        if (detector->is_exclusive) lanes = except(lanes, caught);
        if (!detector->is_mask) score_catch(model, sink, i, *light, caught, exit->ray);
    }
}

/* The detectors that stand apart catch what crosses them from the front. In the lanes `ends` the ray goes
 * only as far as `end`, where another may start; judging both by that point counts a crossing there once. */
RARE void catch_in_flight(const Model *model, Sink *sink, const Light *light, vmask lanes,
                          const Beamline *ray, vmask ends, Vector end) {
    for (uint32_t i = 0; i < model->detector_count; i++) {
        const DetectorModel *detector = MODEL_ARRAY(model, DetectorModel, detectors) + i;
        if (detector->kind != CATCHES_IN_FLIGHT) continue;
        const Vector start = in_frame(detector, moved(ray->position, vector_of(detector->position), vf(-1))),
                     direction = in_frame(detector, ray->direction);
        const vfloat distance = -start.z / direction.z, path = mul_add(distance, ray->n, ray->path);
        const vfloat end_depth = in_frame(detector, moved(end, vector_of(detector->position), vf(-1))).z;
        const vmask crosses =
            except(both(less(vf(0), start.z), less(direction.z, vf(0))), both(ends, less(vf(0), end_depth)));
        const vmask caught =
            both(both(both(lanes, crosses), less(path, vf(model->path_limit))),
                 is_accepted(detector, moved(start, direction, distance), direction, ray->n));
        if (!any(caught)) continue;
        if (detector->is_exclusive) lanes = except(lanes, caught);
        if (detector->is_mask) continue;
        const Beamline arrival = {moved(ray->position, ray->direction, distance), ray->direction, path,
                                  ray->n};
        score_catch(model, sink, i, *light, caught, arrival);
    }
}

#endif
