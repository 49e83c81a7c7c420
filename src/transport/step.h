/* One step of a packet, as in MCML: hop (move), drop (absorb) and spin (scatter). */
#ifndef TURBID_TRANSPORT_STEP_H
#define TURBID_TRANSPORT_STEP_H

#include "transport/deposit.h"
#include "transport/excitation.h"
#include "transport/polarimeter.h"
#include "transport/polarised_spin.h"

#include <math.h>

/* The random samples of one step. */
typedef struct {
    vfloat to_collision; /* -ln(xi) / mus */
    vfloat deposit_xi;   /* uniform: chooses where along the hop its deposits are placed */
    vfloat dither;
    Vector turn; /* the scattered direction of light that travels along +z */
} Samples;

/* Which lanes do what, within a round. */
typedef struct {
    vmask stepping, at_surface;
} Round;

typedef struct {
    vfloat length;      /* 0 in a lane that does not move */
    vfloat free_length; /* what it would be without boundaries */
    vmask moves, scatters, runs_out_of_time;
    vmask is_late; /* it would run out of time without boundaries */
    Boundary boundary;
} Hop;

/* Samples the cosine of a deflection, for a uniform xi. Polarised light ignores it: see polarised_spin. */
INLINE vfloat deflection(Kernel kernel, const Packet *packet, vfloat xi) {
    const vfloat g = optics_in(kernel, packet).g;
    if (!is_used(kernel, FEATURE_MIXED_PHASES) || keeps_polarisation(kernel)) return henyey_greenstein(g, xi);
    return mixed_deflection(kernel.model, row_in(kernel, packet), g, xi);
}

/* A deposit's random numbers must be independent of the path so far, but may also decide the path to come. So
 * the deflection's number places the deposits too, and the azimuth's is their dither. */
INLINE Samples draw_samples(Kernel kernel, Packet *packet) {
    const Optics optics = optics_in(kernel, packet);
    const vfloat for_length = uniform(draw(&packet->stream)), for_deflection = uniform(draw(&packet->stream));
    const vuint for_azimuth = draw(&packet->stream);
    const vfloat cosine = deflection(kernel, packet, for_deflection);
    return (Samples){minus_log(for_length) * optics.free_path, for_deflection, uniform(for_azimuth),
                     around_z(cosine, for_azimuth)};
}

/* After a hop of that length. The margin is far wider than rounding. */
INLINE vmask is_near_time_limit(const Model *model, const Packet *packet, vfloat length) {
    return at_most(vf(model->path_limit * 0.9999f),
                   mul_add(length, optics_at(model, packet).n, packet->path.high));
}

/* A hop ends at the collision, at a boundary, at the time limit, or at the medium's longest hop. Cutting it
 * short is exact, because the distance to a collision is exponential and so has no memory. */
INLINE Hop hop(Kernel kernel, const Packet *packet, vmask lanes, vfloat to_collision) {
    const Model *model = kernel.model;
    const Optics optics = optics_in(kernel, packet);
    vfloat longest = optics.longest_hop;
    vmask is_late = no_lanes();
    if (hops_may_grow(kernel)) longest = minimum(longest, maximum(packet->path.high, vf(model->first_hop)));
    const vmask may_be_late =
        is_compiled(kernel, FEATURE_OPTICAL_PATH)
            ? both(lanes, is_near_time_limit(model, packet, minimum(to_collision, longest)))
            : no_lanes();
    if (__builtin_expect(any(may_be_late), 0)) {
        const vfloat path_left = model->path_limit - packet->path.high - packet->path.low;
        const vfloat to_time_limit = maximum(path_left / optics.n, vf(0));
        is_late = both(may_be_late, at_most(to_time_limit, minimum(to_collision, longest)));
        longest = select_float(may_be_late, minimum(longest, to_time_limit), longest);
    }
    const vfloat free_length = minimum(to_collision, longest);
    Boundary boundary =
        distance_to_boundary(geometry_of(model), &packet->at, lanes, packet->direction, free_length);
    boundary.is_met = both(lanes, boundary.is_met);
    return (Hop){masked(lanes, boundary.distance),
                 free_length,
                 lanes,
                 both(except(lanes, boundary.is_met), less(to_collision, longest)),
                 both(both(lanes, is_late), at_most(longest, boundary.distance)),
                 both(is_late, at_most(longest, free_length)),
                 boundary};
}

/* Over a length s the weight w integrates to w times this: (1 - exp(-mua s)) / mua. */
INLINE vfloat effective_length(vfloat length, vfloat mua) { return length * mean_decay(length * mua); }

/* Cuts the hop into equal parts. Each deposits its integral of the weight at one point, whose distance x
 * along the part is sampled from exp(-mua x). `effective` is the effective length of the whole hop. */
INLINE void deposit_along(Kernel kernel, const Packet *packet, vfloat length, vfloat effective,
                          const Samples *samples, Deposit *deposits) {
    const Model *model = kernel.model;
    const uint32_t parts = kernel.hop_deposits;
    /* Absorption anywhere along a replayed hop dims the detected signal alike, so there x is uniform. */
    const bool is_replay = is_used(kernel, FEATURE_REPLAY);
    const vfloat mua = is_replay ? vf(0) : optics_in(kernel, packet).mua;
    if (is_replay) effective = length;
    if (parts > 1) {
        length = length * (1.0f / MAX_HOP_DEPOSITS);
        effective = effective_length(length, mua);
    }
    const vfloat reached = samples->deposit_xi * effective;
    vfloat distance = reached * log_ratio(reached * mua),
           amount = (is_replay ? packet->history.detected_weight : packet->weight.high) * effective;
    for (uint32_t part = 0; part < parts; part++) {
        Deposit *deposit = &deposits[HELD_STEPS > 1 ? part : 0];
        place_deposit(kernel, packet, distance, deposit);
        deposit->amounts[QUANTITY_FLUENCE] = amount;
        deposit->amounts[QUANTITY_ABSORPTION] = amount * mua;
        deposit->dither = samples->dither;
        if (keeps_polarisation(kernel) && model->first_polarised_tally < model->end_polarised_tally)
            score_polarised_deposit(model, kernel.scorer, deposit,
                                    (Seen){packet->polarisation, packet->direction, packet->history.number},
                                    packet->history.sign, packet->at.region, packet->band,
                                    packet->history.rois);
        if (HELD_STEPS == 1) score_deposits(kernel, packet, deposit);
        distance = distance + length;
        amount = amount * mul_add(-mua, effective, vf(1));
    }
}

/* Continuous absorption, by Beer's law: the weight falls by mua times its integral over the hop. */
INLINE void drop(Kernel kernel, Packet *packet, vfloat length, const Samples *samples, Deposit *deposits) {
    const vfloat mua = optics_in(kernel, packet).mua, effective = effective_length(length, mua);
    if (!GEOMETRY_HAS_VOXELS || kernel.model->scores_paths)
        deposit_along(kernel, packet, length, effective, samples, deposits);
    if (is_used(kernel, FEATURE_FLUORESCENCE)) excite(kernel.model, packet, effective, samples->deposit_xi);
    packet->weight = add_product(packet->weight, -(packet->weight.high * effective), mua);
}

/* Moves the packet to the end of its hop. Returns the lanes that have come to a surface. */
INLINE vmask advance(Kernel kernel, Packet *packet, const Hop *taken) {
    packet->at.position = add_scaled(packet->at.position, packet->direction, taken->length);
    const vmask at_surface = pass_boundary(geometry_of(kernel.model), &packet->at, taken->moves,
                                           packet->direction, &taken->boundary);
    update_cell(kernel, packet);
    return at_surface;
}

/* Every lane draws, whether or not any scatters. */
INLINE Scattered polarised_spin(Kernel kernel, Packet *packet, vmask lanes, const Samples *samples) {
    SpinSamples own;
    own.for_deflection = samples->deposit_xi;
    own.for_knot = uniform(draw(&packet->stream));
    own.for_side = uniform(draw(&packet->stream));
    own.for_azimuth = draw(&packet->stream);
    if (!any(lanes)) return (Scattered){packet->direction, vf(1)};
    return scatter_polarised(kernel.model, packet->polarisation, packet->direction, row_in(kernel, packet),
                             optics_in(kernel, packet).g, lanes, own);
}

INLINE Scattered plain_spin(Kernel kernel, Vector direction, Vector turn) {
    const uint32_t plane_normal = (uint32_t)kernel.model->scattering_plane - PLANE_YZ;
    return (Scattered){is_used(kernel, FEATURE_PLANAR_SCATTERING)
                           ? rotated_in_plane(direction, turn, plane_normal)
                           : rotated(direction, turn),
                       turn.z};
}

INLINE void spin(Kernel kernel, Packet *packet, vmask lanes, const Samples *samples) {
    const Scattered scattered = keeps_polarisation(kernel)
                                    ? polarised_spin(kernel, packet, lanes, samples)
                                    : plain_spin(kernel, packet->direction, samples->turn);
    packet->direction = select_vector(lanes, scattered.direction, packet->direction);
    if (!is_used(kernel, FEATURE_COLLISIONS)) return;
    packet->scatterings = select_uint(lanes, packet->scatterings + 1, packet->scatterings);
    packet->momentum = packet->momentum + masked(lanes, 1.0f - scattered.cosine);
}

/* Counts the hop against the limits of steps and of time. */
INLINE void count_hop(Kernel kernel, Packet *packet, const Hop *taken) {
    packet->steps_left = decrement(taken->moves, packet->steps_left);
    if (!is_compiled(kernel, FEATURE_OPTICAL_PATH)) return;
    packet->path = add_product(packet->path, taken->length, optics_at(kernel.model, packet).n);
    packet->steps_left = select_uint(taken->runs_out_of_time, vu(0), packet->steps_left);
}

/* Carries out a hop, and returns the lanes that have come to a surface. */
INLINE vmask take_hop(Kernel kernel, Packet *packet, const Hop *taken, const Samples *samples,
                      Deposit *deposits) {
    drop(kernel, packet, taken->length, samples, deposits);
    const vmask at_surface = advance(kernel, packet, taken);
    count_hop(kernel, packet, taken);
    if (sends_probes(kernel))
        kernel.probes->hops[kernel.probes->hop_count++] =
            (HopEnd){packet->at.position, packet->direction,  taken->length,
                     packet->weight.high, packet->path.high,  samples->dither,
                     packet->at.cell,     packet->steps_left, taken->scatters};
    spin(kernel, packet, taken->scatters, samples);
    return at_surface;
}

/* Where the distance to a surface is costly, a packet that would reach one stays where it is, until
 * last_step. */
INLINE void step(Kernel kernel, Packet *packet, Round *round, const Samples *samples, Deposit *deposits) {
    Hop taken = hop(kernel, packet, round->stepping, samples->to_collision);
    if (GEOMETRY_HAS_COSTLY_DISTANCE) {
        taken.moves = except(taken.moves, taken.boundary.is_met);
        taken.length = masked(taken.moves, taken.free_length);
        taken.runs_out_of_time = both(taken.moves, taken.is_late);
    }
    const vmask arrives = take_hop(kernel, packet, &taken, samples, deposits);
    (void)arrives; /* unused where the distance is costly */
    const vmask stops = GEOMETRY_HAS_COSTLY_DISTANCE ? taken.boundary.is_met : arrives;
    round->at_surface = either(round->at_surface, stops);
    round->stepping = except(except(taken.moves, stops), equal(packet->steps_left, vu(0)));
}

INLINE void last_step(Kernel kernel, Packet *packet, Round *round, const Samples *samples,
                      Deposit *deposits) {
    if (!GEOMETRY_HAS_COSTLY_DISTANCE) {
        step(kernel, packet, round, samples, deposits);
        return;
    }
    /* A packet that has waited is known to reach the surface before it collides. */
    const Hop taken = hop(kernel, packet, either(round->stepping, round->at_surface),
                          select_float(round->at_surface, vf(INFINITY), samples->to_collision));
    round->at_surface = take_hop(kernel, packet, &taken, samples, deposits);
}

/* Takes a round's steps, and returns the lanes that end on a surface. One pass of the loop holds three things
 * that a processor can work on side by side: a step, the next one's samples, and adding the deposits of the
 * round before. */
INLINE vmask run_steps(Kernel kernel, Packet *restrict packet, Deposit *restrict next) {
    const Model *model = kernel.model;
    Round round = {is_alive(packet), no_lanes()};
    /* A single lane gains nothing from that order, and one copy of the step compiles in half the time. */
    if (LANES == 1 && !GEOMETRY_HAS_COSTLY_DISTANCE) {
        for (uint32_t i = 0; i < model->round_steps; i++) {
            const Samples samples = draw_samples(kernel, packet);
            step(kernel, packet, &round, &samples, next + (HELD_STEPS > 1 ? i * kernel.hop_deposits : 0));
            scorer_release(kernel.scorer, model, i, kernel.hop_deposits);
        }
        return round.at_surface;
    }
    Samples samples = draw_samples(kernel, packet);
    for (uint32_t i = 1; i < model->round_steps; i++) {
        step(kernel, packet, &round, &samples, next);
        if (HELD_STEPS > 1) next += kernel.hop_deposits;
        samples = draw_samples(kernel, packet);
        scorer_release(kernel.scorer, model, i - 1, kernel.hop_deposits);
    }
    last_step(kernel, packet, &round, &samples, next);
    scorer_release(kernel.scorer, model, model->round_steps - 1, kernel.hop_deposits);
    return round.at_surface;
}

/* The same without collisions, and with a constant count of deposits. */
INLINE Kernel quick_kernel(Kernel kernel, uint32_t hop_deposits) {
    return (Kernel){kernel.model, kernel.scorer, kernel.compiled & ~(Features)FEATURE_COLLISIONS,
                    hop_deposits, NULL};
}

/* The quick kernels have a loop of their own for each count of deposits, and one that counts collisions. */
INLINE vmask take_steps(Kernel kernel, Packet *restrict packet) {
    Deposit deposits[HELD_DEPOSITS];
    vmask at_surface;
    if (HELD_STEPS == 1 || kernel.compiled == ALL_FEATURES || is_used(kernel, FEATURE_COLLISIONS))
        at_surface = run_steps(kernel, packet, deposits);
    else if (kernel.hop_deposits == 1)
        at_surface = run_steps(quick_kernel(kernel, 1), packet, deposits);
    else
        at_surface = run_steps(quick_kernel(kernel, MAX_HOP_DEPOSITS), packet, deposits);
    if (HELD_STEPS > 1) score_deposits(kernel, packet, deposits);
    carry_roi_scores(kernel.model, packet->history.rois);
    return at_surface;
}

#endif
