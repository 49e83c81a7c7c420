/* Sends light to cameras: a next-event estimator. Little light finds a lens by chance, so collisions send
 * probes, each with the weight that is expected to go its way. Packets that go that way by themselves are
 * then not counted, so the mean is the same. Probes take no random number from a packet, and score in images
 * alone.
 *
 * A forward-peaked phase function would make the rare packet that heads for the lens outweigh all others. So
 * a probe stands for the last two collisions: it scatters in a direction near the packet's or near the
 * lens's, flies to a collision of its own, and from there goes to the lens. Light that has scattered only
 * once since it met a surface has probes that go there straight. */
#ifndef TURBID_TRANSPORT_PROBE_H
#define TURBID_TRANSPORT_PROBE_H

#include "transport/cross_surface.h"
#include "transport/lens_cone.h"
#include "transport/step.h"

/* Over so many optical depths, scattering lowers a probe's weight. Beyond them it ends the probe by chance.
 */
#define SURE_DEPTH 3.0f

INLINE Kernel probe_kernel(const Model *model) { return (Kernel){model, NULL, ALL_FEATURES, 1, NULL}; }

typedef struct {
    vmask collides, at_surface;
} FlightEnd;

/* To the next surface, unless the optical depth of scattering that is left runs out first. */
NOINLINE FlightEnd fly_probe(const Model *model, Packet *probe, vmask lanes, vfloat *depth_left) {
    const Kernel kernel = probe_kernel(model);
    FlightEnd end = {no_lanes(), no_lanes()};
    while (any(lanes = except(lanes, equal(probe->steps_left, vu(0))))) {
        const Optics optics = optics_in(kernel, probe);
        const Hop taken = hop(kernel, probe, lanes, *depth_left * optics.free_path);
        *depth_left =
            select_float(lanes, maximum(*depth_left - taken.length / optics.free_path, vf(0)), *depth_left);
        probe->weight.high =
            select_float(lanes, probe->weight.high * decay(taken.length * optics.mua), probe->weight.high);
        const vmask arrives = advance(kernel, probe, &taken);
        /* A probe that waits for its neighbours keeps its bits: see add_in_lanes. */
        const Compensated before = probe->path;
        count_hop(kernel, probe, &taken);
        probe->path = (Compensated){select_float(lanes, probe->path.high, before.high),
                                    select_float(lanes, probe->path.low, before.low)};
        end = (FlightEnd){either(end.collides, taken.scatters), either(end.at_surface, arrives)};
        lanes = except(lanes, either(taken.scatters, arrives));
    }
    return end;
}

INLINE LensCone cone_of(const Model *model, const CameraModel *camera, const Packet *probe) {
    return lens_cone(model, camera, from_anchor(geometry_of(model), &probe->at, probe->at.position),
                     optics_at(model, probe).n);
}

INLINE vfloat density_towards(const Model *model, const Packet *probe, Vector from, Vector to) {
    return phase_density(model, row_of(model, probe), optics_in(probe_kernel(model), probe).g, dot(from, to));
}

/* Half the directions follow the phase function about the packet's, and half about the lens's. Returns the
 * lanes that collide again before they meet a surface. */
INLINE vmask scatter_probe(const Model *model, const CameraModel *camera, Packet *probe, vmask lanes) {
    const Vector own = probe->direction, aim = cone_of(model, camera, probe).axis;
    const vfloat cosine = deflection(probe_kernel(model), probe, uniform(draw(&probe->stream)));
    const vmask follows_own = less(uniform(draw(&probe->stream)), vf(0.5f));
    const Vector next = rotated(select_vector(follows_own, own, aim), around_z(cosine, draw(&probe->stream)));
    const vfloat of_own = density_towards(model, probe, own, next),
                 of_aim = density_towards(model, probe, aim, next);
    const vfloat share = masked(less(vf(0), of_own), (of_own + of_own) / (of_own + of_aim));
    probe->weight.high = select_float(lanes, probe->weight.high * share, probe->weight.high);
    probe->direction = select_vector(lanes, next, own);
    vfloat depth = minus_log(uniform(draw(&probe->stream)));
    return fly_probe(model, probe, lanes, &depth).collides;
}

/* Draws a direction evenly within the cone, whose share of all cosines is its versine. Returns the lanes that
 * have one. */
INLINE vmask aim_probe(const Model *model, const CameraModel *camera, Packet *probe) {
    const LensCone cone = cone_of(model, camera, probe);
    const vfloat versine = cone.versine * uniform(draw(&probe->stream)),
                 sine = square_root(versine * (2.0f - versine));
    const Phasor around = phasor(uniform(draw(&probe->stream)));
    const Vector next =
        rotated(cone.axis, (Vector){around.cosine * sine, around.sine * sine, 1.0f - versine});
    probe->weight.high =
        probe->weight.high * cone.versine * density_towards(model, probe, probe->direction, next);
    probe->direction = next;
    return cone.exists;
}

INLINE void show_probe(const Model *model, Scorer *scorer, const Packet *probe, const Light *light,
                       const Exit *exit) {
#if GEOMETRY_HAS_VOIDS
    if (model->has_voids) {
        Flight flight = flight_from_surface(geometry_of(model), &probe->at, exit->ray, exit->normal);
        fly_to_tissue(model, scorer, light, &flight, NULL, exit->lanes);
        return;
    }
#endif
    (void)probe;
    const Leg leg = {exit->ray, no_lanes(), exit->ray.position};
    show_to_cameras(model, scorer, light, exit->lanes, &leg);
}

/* A probe passes every surface, with the share of its weight that does. */
INLINE void send_probe_out(const Model *model, Scorer *scorer, uint32_t camera, Packet *probe, vmask lanes) {
    const vfloat whole_depth = SURE_DEPTH + minus_log(uniform(draw(&probe->stream)));
    vfloat depth_left = whole_depth;
    while (any(lanes = fly_probe(model, probe, lanes, &depth_left).at_surface)) {
        const Surface surface = surface_at(geometry_of(model), &probe->at, lanes, probe->direction);
        const Incident crossing = incident_on(model, probe, &surface);
        const vmask stops =
            either(surface.is_mirror, both(surface.crosses, at_most(vf(1), crossing.split.reflectance)));
        const vmask passes = except(surface.crosses, stops);
        if (!surface.is_matched)
            probe->weight.high = select_float(
                passes, probe->weight.high * (1.0f - crossing.split.reflectance), probe->weight.high);
        const vmask leaves = pass_surface(model, probe, &crossing, no_lanes(), passes);
        if (any(leaves)) {
            const vfloat weight =
                probe->weight.high * decay(minimum(whole_depth - depth_left, vf(SURE_DEPTH)));
            const Light light = {weight,
                                 uniform(probe->stream.word[1]),
                                 vu(0),
                                 probe->history.source,
                                 vu(0),
                                 vu(0),
                                 vu(~camera_bit(camera)),
                                 probe->band,
                                 NULL,
                                 NULL,
                                 NULL,
                                 true};
            const Exit exit = exit_through(model, probe, &crossing, leaves);
            show_probe(model, scorer, probe, &light, &exit);
        }
        lanes = except(lanes, either(stops, leaves));
        update_region(probe_kernel(model), probe);
    }
}

INLINE vuint waiting_word(const Probes *probes, uint32_t word, vmask lanes) {
    const uint32_t *first = probes->words[word] + probes->waiting;
    vuint words;
    memcpy(&words, first, sizeof words);
    return select_uint(lanes, words, vu(*first)); /* empty lanes too must be somewhere in the geometry */
}

/* Runs the last of the probes that wait, as many as there are lanes. */
NOINLINE void run_probes(const Model *model, Scorer *scorer, Probes *probes) {
    const uint32_t count = probes->waiting < LANES ? probes->waiting : (uint32_t)LANES;
    probes->waiting -= count;
    const vmask lanes = mask_from_bits((UINT32_C(1) << count) - 1);
    vuint words[PROBE_WORDS];
    for (uint32_t i = 0; i < PROBE_WORDS; i++) words[i] = waiting_word(probes, i, lanes);
    Packet probe;
    memset(&probe, 0, sizeof probe);
    EACH_AXIS(axis) {
        set_component(&probe.at.position, axis, all_lanes(), from_bits(words[PROBE_POSITION + axis]));
        set_component(&probe.direction, axis, all_lanes(), from_bits(words[PROBE_DIRECTION + axis]));
    }
    const Stream parent = {
        {words[PROBE_STREAM], words[PROBE_STREAM + 1], words[PROBE_STREAM + 2], words[PROBE_STREAM + 3]}};
    probe.stream = child_stream(parent, words[PROBE_NUMBER]);
    probe.at.region = words[PROBE_REGION];
    probe.at.cell = words[PROBE_CELL];
    probe.weight.high = from_bits(words[PROBE_WEIGHT]);
    probe.path.high = from_bits(words[PROBE_PATH]);
    probe.steps_left = words[PROBE_STEPS_LEFT];
    probe.history.source = words[PROBE_SOURCE];
    probe.band = words[PROBE_BAND];
    update_region(probe_kernel(model), &probe);

    const CameraModel *camera = MODEL_ARRAY(model, CameraModel, cameras) + probes->camera;
    const vmask goes_straight = both(lanes, equal(words[PROBE_NUMBER] & 1, vu(1)));
    const vmask collides =
        either(goes_straight, scatter_probe(model, camera, &probe, except(lanes, goes_straight)));
    const vmask has_cone = aim_probe(model, camera, &probe);
    send_probe_out(model, scorer, probes->camera, &probe, both(collides, has_cone));
}

INLINE void run_all_probes(const Model *model, Scorer *scorer, Probes *probes) {
    if (probes->waiting) run_probes(model, scorer, probes);
}

INLINE void queue_probes(Kernel kernel, const Packet *packet, const HopEnd *end, vmask lanes, vfloat weight,
                         uint32_t number) {
    Probes *probes = kernel.probes;
    vuint words[PROBE_WORDS];
    EACH_AXIS(axis) {
        words[PROBE_POSITION + axis] = bits_of(component(end->position, axis));
        words[PROBE_DIRECTION + axis] = bits_of(component(end->direction, axis));
    }
    for (uint32_t i = 0; i < STREAM_WORDS; i++) words[PROBE_STREAM + i] = packet->stream.word[i];
    words[PROBE_REGION] = packet->at.region;
    words[PROBE_CELL] = end->cell;
    words[PROBE_WEIGHT] = bits_of(flip_sign(weight, packet->history.sign));
    words[PROBE_PATH] = bits_of(end->path);
    words[PROBE_STEPS_LEFT] = end->steps_left;
    words[PROBE_SOURCE] = packet->history.source;
    words[PROBE_BAND] = packet->band;
    words[PROBE_NUMBER] = vu(number);
    UNROLL(18)
    for (uint32_t i = 0; i < PROBE_WORDS; i++)
        pack_lanes(probes->words[i] + probes->waiting, lanes, words[i]);
    probes->waiting += count_lanes(lanes);
    if (probes->waiting >= LANES) run_probes(kernel.model, kernel.scorer, probes);
}

/* Roulette spares most collisions a probe. The chance goes roughly as what the probe would bring: as the
 * phase function of two collisions, whose anisotropy is g^2, over (1 + (optical depth / FADING_DEPTH)^2)^2.
 */
#define FADING_DEPTH 3.5f
#define PROBES_PER_DENSITY 0.6f
/* Where no cone leads to the lens, a probe must first find one. */
#define CHANCE_WITHOUT_CONE (1.0f / 16)

/* `cone` is at the round's last collision, which lies `depth` below its plane. */
INLINE void choose_probes(Kernel kernel, const Packet *packet, const LensCone *cone, vfloat depth,
                          const vmask *is_first) {
    const Probes *probes = kernel.probes;
    const vfloat g = optics_in(kernel, packet).g, anisotropy = minimum(g * g, vf(0.98f));
    const vfloat scale =
        mul_add(-anisotropy, anisotropy, vf(1)) *
        select_float(cone->exists, vf(PROBES_PER_DENSITY), vf(PROBES_PER_DENSITY * CHANCE_WITHOUT_CONE));
    const vfloat per_scale = 1.0f / scale, per_depth = cone->attenuation * (1 / FADING_DEPTH);
    vmask is_before_last = no_lanes();
    for (uint32_t i = probes->hop_count; i-- > 0;) {
        const HopEnd *end = &probes->hops[i];
        const vfloat fading = minimum(maximum(depth * per_depth, vf(0)), vf(16)),
                     spread = mul_add(fading, fading, vf(1));
        const vfloat base =
            mul_add(anisotropy, mul_add(dot(end->direction, cone->axis), vf(-2), anisotropy), vf(1));
        const vfloat factor = spread * spread * per_scale * base, odds_squared = factor * factor * base;
        const vmask chosen = both(end->scatters, less(end->xi * end->xi * odds_squared, vf(1)));
        is_before_last = either(is_before_last, end->scatters);
        depth = mul_add(-masked(is_before_last, end->length), dot(end->direction, cone->inward), depth);
        if (!any(chosen)) continue;
        const vfloat weight = end->weight * square_root(maximum(odds_squared, vf(1)));
        /* Copies of a split packet have lower numbers. */
        const uint32_t number = 2 * (MAX_ROUND_STEPS * (probes->camera + 1) + i);
        UNROLL(1) for (uint32_t straight = 0; straight < 2; straight++) {
            const vmask lanes = straight ? both(chosen, is_first[i]) : chosen;
            if (any(lanes)) queue_probes(kernel, packet, end, lanes, weight, number + straight);
        }
    }
}

/* After a round's steps. */
CPU_NOINLINE void send_probes(Kernel kernel, Packet *packet) {
    const Model *model = kernel.model;
    Probes *probes = kernel.probes;
    const vmask had_collided = equal(packet->probed & HAS_COLLIDED, vu(HAS_COLLIDED));
    vmask is_first[MAX_ROUND_STEPS], has_scattered = no_lanes();
    Location at = packet->at; /* of the last collision */
    for (uint32_t i = 0; i < probes->hop_count; i++) {
        const HopEnd *end = &probes->hops[i];
        is_first[i] = except(end->scatters, either(had_collided, has_scattered));
        has_scattered = either(has_scattered, end->scatters);
        at.position = select_vector(end->scatters, end->position, at.position);
        if (GEOMETRY_HAS_CELLS) at.cell = select_uint(end->scatters, end->cell, at.cell);
    }
    const Vector last = from_anchor(geometry_of(model), &at, at.position);
    vuint probed = vu(HAS_COLLIDED);
    for (uint32_t i = 0; i < model->camera_count && any(has_scattered); i++) {
        const CameraModel *camera = MODEL_ARRAY(model, CameraModel, cameras) + i;
        if (!camera->has_probes) continue;
        if (probes->camera != i) run_all_probes(model, kernel.scorer, probes);
        probes->camera = i;
        const LensCone cone = lens_cone(model, camera, last, optics_at(model, packet).n);
        probed = probed | select_uint(is_in_cone(&cone, packet->direction), vu(camera_bit(i)), vu(0));
        choose_probes(kernel, packet, &cone, dot(last, cone.inward) - cone.offset, is_first);
    }
    packet->probed = select_uint(has_scattered, probed, packet->probed);
    probes->hop_count = 0;
}

#endif
