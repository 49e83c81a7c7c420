/* Launches photons: chooses the source of each, and starts its history. */
#ifndef TURBID_TRANSPORT_LAUNCH_H
#define TURBID_TRANSPORT_LAUNCH_H

#include "transport/diffuse_entry.h"
#include "transport/emit.h"
#include "transport/enter.h"

/* A source that lights no tissue must not hold up the run, so after so many tries its photons miss. */
enum { MOST_LAUNCHES = 1000, MOST_SELECTORS = 1 << 12 };

/* A photon of full weight on a source's ray. */
INLINE Start start_on(const SourceRay *ray, const SourceModel *source) {
    Start start;
    memset(&start, 0, sizeof start);
    start.at.position = ray->position;
    start.at.region = vu(1);
    start.direction = ray->direction;
    start.path = vf(source->path);
    start.weight = vf(1);
    start.source = vu(source->index);
    start.brightness = ray->brightness;
    return start;
}

NOINLINE void polarise_at_source(const Model *model, const Launch *launch, Vector direction) {
    const SourceModel *source = launch->source;
    Vector stokes = vector_of(source->stokes);
    if (model->cycles_states) {
        const MuellerState state = mueller_state(launch->light.number);
        EACH_AXIS(axis)
        set_component(&stokes, axis, equal(state.parameter, vu((uint32_t)axis + 1)),
                      axis ? state.sign * model->handedness : state.sign);
    }
    const Polarisation emitted = {
        carried_axis(direction, vector_of(source->stokes_pole), vector_of(source->stokes_axis)), stokes.x,
        stokes.y, stokes.z};
    *launch->polarisation = select_polarisation(launch->lanes, emitted, *launch->polarisation);
}

NOINLINE Start start_from(const Model *model, Launch *launch) {
    const SourceModel *source = launch->source;
    const SourceRay ray = source->diffuse.face_count
                              ? ray_to_face(model, launch)
                              : emit(model, source, launch->evenly, launch->lanes, launch->stream);
    launch->light.weight = flip_sign(launch->light.weight, bits_of(ray.brightness));
    Start start = start_on(&ray, source);
    if (is_polarised(model)) polarise_at_source(model, launch, ray.direction);
    enter(model, launch, &start);
    if (source->diffuse.opening > 0) enter_diffusely(model, launch, &start);
    if (source->transmission < 1) {
        start.weight = start.weight * source->transmission;
        start.specular = linear(start.specular, 1 - source->transmission, source->transmission);
    }
    return start;
}

/* A start that nothing scores. */
INLINE Start trial_start(const Model *model, Launch launch, vmask lanes) {
    launch.lanes = lanes;
    launch.is_trial = true;
    Polarisation own;
    if (is_polarised(model)) own = *launch.polarisation;
    launch.polarisation = &own;
    return start_from(model, &launch);
}

INLINE Start even_trial_start(const Model *model, Launch launch, vmask lanes) {
    launch.evenly = true;
    return trial_start(model, launch, lanes);
}

INLINE void select_start(vmask lanes, const Start *chosen, Start *start) {
    move_to(&start->at, lanes, &chosen->at);
    start->direction = select_vector(lanes, chosen->direction, start->direction);
    start->path = select_float(lanes, chosen->path, start->path);
    start->weight = select_float(lanes, chosen->weight, start->weight);
    start->specular = select_float(lanes, chosen->specular, start->specular);
    start->source = select_uint(lanes, chosen->source, start->source);
    start->misses = either(both(lanes, chosen->misses), except(start->misses, lanes));
    start->is_random = either(both(lanes, chosen->is_random), except(start->is_random, lanes));
    start->brightness = select_float(lanes, chosen->brightness, start->brightness);
}

/* For `relaunch`: advances each stream to where it gives a photon that enters. */
CPU_NOINLINE void skip_misses(const Model *model, const Launch *launch) {
    vmask lanes = launch->lanes;
    for (uint32_t i = 1; i < MOST_LAUNCHES && any(lanes); i++) {
        const Stream before = *launch->stream;
        const vmask enters = both(lanes, less(vf(0), trial_start(model, *launch, lanes).weight));
        *launch->stream = select_stream(enters, before, *launch->stream);
        lanes = except(lanes, enters);
    }
}

/* A sample whose mean is the source's mean brightness, over its peak, at the places whose light enters. */
CPU_NOINLINE vfloat entering_brightness(const Model *model, const Launch *launch) {
    vfloat brightness = vf(1);
    vmask lanes = is_even(&launch->source->beam) ? no_lanes() : launch->lanes;
    for (uint32_t i = 0; i < MOST_LAUNCHES && any(lanes); i++) {
        const Start start = even_trial_start(model, *launch, lanes);
        const vmask enters = both(lanes, less(vf(0), start.weight));
        brightness = select_float(enters, absolute(start.brightness), brightness);
        lanes = except(lanes, enters);
    }
    return brightness;
}

/* Takes from `lanes` those whose selectors are for this source, once the sources before it have had theirs.
 */
INLINE Launch launch_from(const SourceModel *source, vuint selector, vmask *lanes, Launch launch) {
    launch.source = source;
    launch.lanes = except(*lanes, less_uint(vu(source->last_selector), selector));
    launch.light.weight = vf(source->transmission);
    launch.light.source = vu(source->index);
    *lanes = except(*lanes, launch.lanes);
    return launch;
}

/* With `relaunch`, sources share the photons by weight times their mean brightness where light enters.
 * Selectors go by the peak brightness, and rejection sampling turns that into the mean. Returns the lanes
 * that are rejected every time. */
CPU_NOINLINE vmask redraw_selectors(const Model *model, const Launch *all, vuint *selector) {
    vmask rejected = all->lanes;
    for (uint32_t turn = 0; turn < MOST_SELECTORS && any(rejected); turn++) {
        vmask lanes = rejected;
        for (const SourceModel *source = MODEL_ARRAY(model, SourceModel, sources); any(lanes); source++) {
            const Launch these = launch_from(source, *selector, &lanes, *all);
            if (!any(these.lanes)) continue;
            const vfloat brightness = entering_brightness(model, &these);
            rejected =
                except(rejected, both(these.lanes, less(uniform_in(these.lanes, all->stream), brightness)));
        }
        *selector = select_uint(rejected, draw_in(rejected, all->stream), *selector);
    }
    return rejected;
}

/* See LaunchPart. */
CPU_NOINLINE void score_launches(const Model *model, const Launch *launch, const Start *start) {
    const vfloat parts[LAUNCH_PARTS] = {flip_sign(start->weight, bits_of(start->brightness)),
                                        model->relaunches
                                            ? entering_brightness(model, launch)
                                            : even_trial_start(model, *launch, launch->lanes).weight};
    EACH_PERTURBATION(perturbation, model) {
        for (uint32_t part = 0; part < LAUNCH_PARTS; part++)
            scorer_add_history(launch->scorer,
                               perturbation * model->perturbation_counters + model->launch_counter,
                               launch->lanes, vu(launch->source->index * LAUNCH_PARTS + part),
                               parts[part] * (float)(1 / WEIGHT_QUANTUM));
    }
}

INLINE Start missing_start(const Model *model) {
    const Vector ahead = {vf(0), vf(0), vf(1)};
    const SourceRay ray = {ahead, ahead, vf(1)};
    Start start = start_on(&ray, MODEL_ARRAY(model, SourceModel, sources));
    start.weight = vf(0);
    start.misses = all_lanes();
    return start;
}

/* Sets the chosen lanes of `start` and of `polarisation`, for histories that have only their numbers so far.
 * A photon's selector is its number times 2^32 / golden ratio, so that any run of photons is shared out among
 * the sources almost exactly. */
CPU_NOINLINE void find_start(const Model *model, Scorer *scorer, vmask lanes, const History *history,
                             Stream *stream, Start *start, Polarisation *polarisation) {
    const Light light = {vf(1),
                         uniform(stream->word[1]),
                         history->number,
                         vu(0),
                         history->subtotals,
                         vu(0),
                         vu(0),
                         vu(0),
                         NULL,
                         NULL,
                         polarisation,
                         false};
    const Launch all = {light, lanes, NULL, stream, polarisation, scorer, false, false};
    vuint selector = history->number * 0x9e3779b9U;
    if (model->weighs_sources) {
        const vmask rejected = redraw_selectors(model, &all, &selector);
        const Start missing = missing_start(model);
        select_start(rejected, &missing, start);
        lanes = except(lanes, rejected);
    }
    for (const SourceModel *source = MODEL_ARRAY(model, SourceModel, sources); any(lanes); source++) {
        Launch these = launch_from(source, selector, &lanes, all);
        if (!any(these.lanes)) continue;
        if (model->relaunches && !is_one_ray(&source->beam)) skip_misses(model, &these);
        const Start from_this = start_from(model, &these);
        if (model->launch_counter) score_launches(model, &these, &from_this);
        select_start(these.lanes, &from_this, start);
    }
}

/* Scores the share of a photon that never enters. A negative photon scores -1 in all, so 2 more make up its
 * unit of the balance. */
INLINE void score_start(Kernel kernel, const Packet *packet, vmask lanes, const Start *start) {
    if (any(less(vf(0), start->specular)))
        score_total(kernel.scorer, packet, lanes, vu(TOTAL_SPECULAR), start->specular);
    const vmask cancels = is_compiled(kernel, FEATURE_SIGNS) ? is_negative(start->brightness) : no_lanes();
    const vmask scores = either(start->misses, cancels);
    if (any(scores))
        score_total(kernel.scorer, packet, both(lanes, scores), vu(TOTAL_MISSED),
                    masked(start->misses, 1.0f - start->specular) - masked(cancels, vf(2)));
}

/* The chosen lanes already have their new streams and photon numbers. */
INLINE void launch(Kernel kernel, Packet *packet, vmask lanes, const Start *start) {
    History *history = &packet->history;
    history->source = select_uint(lanes, start->source, history->source);
    history->entered_weight = select_float(lanes, start->weight, history->entered_weight);
    history->gross_weight = select_float(lanes, start->weight, history->gross_weight);
    if (is_compiled(kernel, FEATURE_SIGNS))
        history->sign = select_uint(lanes, bits_of(start->brightness) & SIGN_BIT, history->sign);

    move_to(&packet->at, lanes, &start->at);
    packet->direction = select_vector(lanes, start->direction, packet->direction);
    packet->weight = select_compensated(lanes, start->weight, packet->weight);
    packet->steps_left = select_uint(lanes, vu(kernel.model->step_limit), packet->steps_left);
    if (is_compiled(kernel, FEATURE_OPTICAL_PATH))
        packet->path = select_compensated(lanes, start->path, packet->path);
    if (GEOMETRY_HAS_REGIONS)
        packet->region_weight = select_compensated(lanes, start->weight, packet->region_weight);
    if (may_keep_paths(kernel)) {
        packet->region_path = select_float(lanes, start->path, packet->region_path);
        paths_clear(packet->paths, kernel.model->kept_paths, lanes);
    }
    if (is_compiled(kernel, FEATURE_COLLISIONS)) forget_collisions(packet, lanes);
    if (sends_probes(kernel)) packet->probed = select_uint(lanes, vu(0), packet->probed);
    score_start(kernel, packet, lanes, start);
}

#endif
