/* Starting photons: from the source into the medium. */
#ifndef TURBID_TRANSPORT_LAUNCH_H
#define TURBID_TRANSPORT_LAUNCH_H

#include "geometry/cylinder/lanes.h"
#include "transport/emit.h"
#include "transport/enter_voxels.h"
#include "transport/score.h"

INLINE void enter_cylinder(const Model *model, const Launch *launch, Start *start) {
    const CylinderModel *cylinder = &model->cylinder;
    const vmask is_outside = at_most(vf(0), cylinder_excess(cylinder, start->position));
    const vfloat distance = cylinder_entry_distance(cylinder, start->position, start->direction);
    const vmask enters = both(is_outside, at_most(vf(0), distance));
    const Beamline ray = fly_in(model, launch, start, is_outside, enters, distance, vf(cylinder->n_outside));
    if (launch->source->entry == ENTRY_DIRECT) return;
    const Vector normal = scaled(cylinder_normal(cylinder, start->position), vf(-1));
    refract_on_entry(start, enters, normal, vf(cylinder->n_outside / model->medium.n));
    catch_specular(model, launch, start, ray, normal);
}

/* Sums the reflections between the two faces of a clear first layer, and goes on from its far face. */
INLINE void pass_window(const Model *model, Start *start, vmask lanes) {
    const vuint next = start->region + 1;
    const vfloat n = of_region(model, REGION_N, start->region), near = start->specular,
                 entered = start->weight;
    const vfloat distance = of_region(model, REGION_BOTTOM, start->region) / start->direction.z;
    start->position = moved(start->position, start->direction, only(lanes, distance));
    start->position.z = pick(lanes, of_region(model, REGION_TOP, next), start->position.z);
    start->path = mul_add(only(lanes, distance), n, start->path);
    start->region = pick_bits(lanes, next, start->region);
    refract_on_entry(start, lanes, (Vector){vf(0), vf(0), vf(1)}, n / of_region(model, REGION_N, next));
    const vfloat far = start->specular;
    start->weight = pick(lanes, entered * (1.0f - far) / mul_add(-near, far, vf(1)), entered);
    start->specular = pick(lanes, 1.0f - start->weight, near);
}

INLINE void enter_layers(const Model *model, const Launch *launch, Start *start) {
    const SourceModel *source = launch->source;
    const vuint first = vu(1), last = vu(model->region_count - 2);
    const vfloat top = of_region(model, REGION_ORIGIN, first) + of_region(model, REGION_TOP, first);
    const vfloat bottom = of_region(model, REGION_ORIGIN, last) + of_region(model, REGION_BOTTOM, last);
    const vfloat z = start->position.z, cosine = start->direction.z;
    const vmask is_above = source->is_above || source->is_below
                               ? mask_from_bits(source->is_above * ((1U << LANES) - 1))
                               : less(z, top);
    const vmask is_outside =
        source->is_above || source->is_below ? all_lanes() : either(is_above, less(bottom, z));
    const vmask enters = both(is_outside, less(vf(0), pick(is_above, cosine, -cosine)));
    const vfloat n_outside = of_region(model, REGION_N, pick_bits(is_above, vu(0), last + 1));
    const Beamline ray = fly_in(model, launch, start, is_outside, enters,
                                (pick(is_above, top, bottom) - z) / cosine, n_outside);
    start->region = pick_bits(except(is_outside, is_above), last, first);
    for (uint32_t layer = 2; any(except(all_lanes(), is_outside)) && layer < model->region_count - 1;
         layer++) {
        const vfloat starts =
            of_region(model, REGION_ORIGIN, vu(layer)) + of_region(model, REGION_TOP, vu(layer));
        start->region = pick_bits(except(at_most(starts, z), is_outside), vu(layer), start->region);
    }
    const vfloat face =
        pick(is_above, of_region(model, REGION_TOP, first), of_region(model, REGION_BOTTOM, last));
    start->position.z = pick(is_outside, face, z - of_region(model, REGION_ORIGIN, start->region));
    if (source->entry == ENTRY_DIRECT) return;
    const Vector normal = {vf(0), vf(0), pick(is_above, vf(1), vf(-1))};
    refract_on_entry(start, enters, normal, n_outside / of_region(model, REGION_N, start->region));
    if (source->entry == ENTRY_WINDOW)
        pass_window(model, start, both(both(enters, is_above), less(vf(0), start->weight)));
    catch_specular(model, launch, start, ray, normal);
}

INLINE Start start_from(const Model *model, Launch *launch) {
    const SourceModel *source = launch->source;
    const Ray ray = emit(model, source, launch->evenly, launch->lanes, launch->stream);
    launch->light.weight = flip_sign(launch->light.weight, bits_of(ray.brightness));
    Start start = {
        ray.position, ray.direction, vf(source->path), vf(1),      vf(0),         vu(source->index),
        vu(1),        vu(0),         no_lanes(),       no_lanes(), ray.brightness};
    if (model->features.geometry == GEOMETRY_CYLINDER) enter_cylinder(model, launch, &start);
    if (model->features.geometry == GEOMETRY_LAYERS) enter_layers(model, launch, &start);
    if (model->features.geometry == GEOMETRY_VOXELS) enter_voxels(model, launch, &start);
    if (source->transmission < 1) {
        start.weight = start.weight * source->transmission;
        start.specular = line(start.specular, 1 - source->transmission, source->transmission);
    }
    return start;
}

INLINE void pick_start(vmask lanes, const Start *yes, Start *start) {
    *start = (Start){pick_vector(lanes, yes->position, start->position),
                     pick_vector(lanes, yes->direction, start->direction),
                     pick(lanes, yes->path, start->path),
                     pick(lanes, yes->weight, start->weight),
                     pick(lanes, yes->specular, start->specular),
                     pick_bits(lanes, yes->source, start->source),
                     pick_bits(lanes, yes->region, start->region),
                     pick_bits(lanes, yes->voxel, start->voxel),
                     either(both(lanes, yes->misses), except(start->misses, lanes)),
                     either(both(lanes, yes->is_drawn), except(start->is_drawn, lanes)),
                     pick(lanes, yes->brightness, start->brightness)};
}

/* A source that lights no tissue must not hold up the run, so in the end its photons miss. */
enum { MOST_LAUNCHES = 1000, MOST_TICKETS = 1 << 12 };

APART Start try_start(const Model *model, Launch launch, vmask lanes, bool evenly) {
    launch.lanes = lanes;
    launch.is_trial = true;
    launch.evenly = evenly;
    return start_from(model, &launch);
}

/* Leaves each stream where it gives a photon that enters. */
RARE void skip_misses(const Model *model, const Launch *launch) {
    vmask lanes = launch->lanes;
    for (uint32_t i = 1; i < MOST_LAUNCHES && any(lanes); i++) {
        const Stream before = *launch->stream;
        const vmask enters = both(lanes, less(vf(0), try_start(model, *launch, lanes, false).weight));
        *launch->stream = pick_stream(enters, before, *launch->stream);
        lanes = except(lanes, enters);
    }
}

/* Its mean is the source's mean brightness, over its peak, at the places whose light enters. */
RARE vfloat entering_brightness(const Model *model, const Launch *launch) {
    vfloat brightness = vf(1);
    vmask lanes = is_even(&launch->source->beam) ? no_lanes() : launch->lanes;
    for (uint32_t i = 0; i < MOST_LAUNCHES && any(lanes); i++) {
        const Start start = try_start(model, *launch, lanes, true);
        const vmask enters = both(lanes, less(vf(0), start.weight));
        brightness = pick(enters, absolute(start.brightness), brightness);
        lanes = except(lanes, enters);
    }
    return brightness;
}

/* Takes from `lanes` those whose tickets are for this source, once the sources before it have had theirs. */
INLINE Launch launch_from(const SourceModel *source, vuint ticket, vmask *lanes, Launch launch) {
    launch.source = source;
    launch.lanes = except(*lanes, below(vu(source->last_ticket), ticket));
    launch.light.weight = vf(source->transmission);
    launch.light.source = vu(source->index);
    *lanes = except(*lanes, launch.lanes);
    return launch;
}

/* Tickets go by weight times peak brightness. Rejection turns the peak into the mean where light enters.
 * Returns the lanes that are left without a ticket. */
RARE vmask redraw_tickets(const Model *model, const Launch *all, vuint *ticket) {
    vmask rejected = all->lanes;
    for (uint32_t turn = 0; turn < MOST_TICKETS && any(rejected); turn++) {
        vmask lanes = rejected;
        for (const SourceModel *source = MODEL_ARRAY(model, SourceModel, sources); any(lanes); source++) {
            const Launch these = launch_from(source, *ticket, &lanes, *all);
            if (!any(these.lanes)) continue;
            const vfloat brightness = entering_brightness(model, &these);
            rejected =
                except(rejected, both(these.lanes, less(chance_in(these.lanes, all->stream), brightness)));
        }
        *ticket = pick_bits(rejected, draw_in(rejected, all->stream), *ticket);
    }
    return rejected;
}

RARE void count_launches(const Model *model, const Launch *launch, const Start *start) {
    const vfloat parts[LAUNCH_PARTS] = {flip_sign(start->weight, bits_of(start->brightness)),
                                        model->relaunches
                                            ? entering_brightness(model, launch)
                                            : try_start(model, *launch, launch->lanes, true).weight};
    EACH_PERTURBATION(perturbation, model) {
        for (uint32_t part = 0; part < LAUNCH_PARTS; part++)
            sink_score(launch->sink, perturbation * model->perturbation_counters + model->launch_counter,
                       launch->lanes, vu(launch->source->index * LAUNCH_PARTS + part),
                       parts[part] * (float)(1 / WEIGHT_QUANTUM));
    }
}

/* Sets the chosen lanes of `start`. Tickets step by the golden ratio, so that any run of photons is shared
 * out among the sources almost exactly. */
RARE void find_start(const Model *model, Sink *sink, vmask lanes, vuint number, vuint subtotals,
                     Stream *stream, Start *start) {
    const Light light = {vf(1), uniform(stream->word[1]), number, vu(0), subtotals, vu(0), NULL};
    const Launch all = {light, lanes, NULL, stream, sink, false, false};
    vuint ticket = number * 0x9e3779b9U;
    if (model->weighs_sources) {
        const Vector ahead = {vf(0), vf(0), vf(1)};
        const Start lost = {ahead, ahead, vf(0),       vf(0),      vf(0), vu(0),
                            vu(1), vu(0), all_lanes(), no_lanes(), vf(1)};
        const vmask are_lost = redraw_tickets(model, &all, &ticket);
        pick_start(are_lost, &lost, start);
        lanes = except(lanes, are_lost);
    }
    for (const SourceModel *source = MODEL_ARRAY(model, SourceModel, sources); any(lanes); source++) {
        Launch these = launch_from(source, ticket, &lanes, all);
        if (!any(these.lanes)) continue;
        if (model->relaunches && !is_one_ray(&source->beam)) skip_misses(model, &these);
        const Start from_this = start_from(model, &these);
        if (model->launch_counter) count_launches(model, &these, &from_this);
        pick_start(these.lanes, &from_this, start);
    }
}

/* The chosen lanes already have their new streams and numbers. */
INLINE void launch(const Model *model, Features features, Sink *sink, Packet *packet, vmask lanes,
                   const Start *start) {
    packet->position = pick_vector(lanes, start->position, packet->position);
    packet->direction = pick_vector(lanes, start->direction, packet->direction);
    packet->weight = pick_compensated(lanes, start->weight, packet->weight);
    packet->entered_weight = pick(lanes, start->weight, packet->entered_weight);
    packet->gross_weight = pick(lanes, start->weight, packet->gross_weight);
    packet->steps_left = pick_bits(lanes, vu(model->step_limit), packet->steps_left);
    packet->source = pick_bits(lanes, start->source, packet->source);
    if (is_timed(features)) packet->path = pick_compensated(lanes, start->path, packet->path);
    if (has_regions(features)) {
        packet->region = pick_bits(lanes, start->region, packet->region);
        packet->region_weight = pick_compensated(lanes, start->weight, packet->region_weight);
        packet->region_path = pick(lanes, start->path, packet->region_path);
        paths_clear(packet->paths, model->kept_paths, lanes);
    }
    if (features.geometry == GEOMETRY_VOXELS) packet->voxel = pick_bits(lanes, start->voxel, packet->voxel);
    if (features.level == LEVEL_RICH)
        packet->sign = pick_bits(lanes, bits_of(start->brightness) & SIGN_BIT, packet->sign);
    if (any(less(vf(0), start->specular))) book(sink, packet, lanes, vu(TOTAL_SPECULAR), start->specular);
    /* A negative photon scores -1 in all, so 2 more make up its unit of the balance. */
    const vmask cancels = features.level == LEVEL_RICH ? is_negative(start->brightness) : no_lanes();
    if (any(either(start->misses, cancels)))
        book(sink, packet, both(lanes, either(start->misses, cancels)), vu(TOTAL_MISSED),
             only(start->misses, 1.0f - start->specular) - only(cancels, vf(2)));
}

#endif
