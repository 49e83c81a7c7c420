/* One step of a packet, as in MCML: hop (move), drop (absorb) and spin (scatter). */
#ifndef TURBID_TRANSPORT_STEP_H
#define TURBID_TRANSPORT_STEP_H

#include "transport/deposit.h"
#include "transport/phase.h"
#include "transport/spin.h"

#include <math.h>

/* The random samples of one step. */
typedef struct {
    vfloat to_collision; /* -ln(xi) / mus */
    vfloat deposit_xi;   /* uniform: chooses where along the hop its deposit is placed */
    Vector turn;         /* the scattered direction of light that travels along +z */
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

/* A deposit's random numbers must be independent of the path so far, but may also decide the path to come. So
 * the deflection's number places the deposit too, and the azimuth's is its dither. */
INLINE Samples draw_samples(Kernel kernel, Packet *packet, Deposit *deposit) {
    const Optics optics = optics_at(kernel.model, packet);
    const vfloat for_length = uniform(draw(&packet->stream)), for_deflection = uniform(draw(&packet->stream));
    const vuint for_azimuth = draw(&packet->stream);
    deposit->dither = uniform(for_azimuth);
    const vfloat cosine =
        is_used(kernel, FEATURE_MIXED_PHASES)
            ? mixed_deflection(kernel.model, GEOMETRY_HAS_REGIONS ? packet->at.region : vu(1), optics.g,
                               for_deflection)
            : henyey_greenstein(optics.g, for_deflection);
    return (Samples){minus_log(for_length) * optics.free_path, for_deflection, around_z(cosine, for_azimuth)};
}

/* A hop ends at the collision, at a boundary, at the time limit, or at the medium's longest hop. Cutting it
 * short is exact, because the distance to a collision is exponential and so has no memory. */
INLINE Hop hop(Kernel kernel, const Packet *packet, vmask lanes, vfloat to_collision) {
    const Model *model = kernel.model;
    const Optics optics = optics_at(model, packet);
    vfloat longest = optics.longest_hop;
    vmask is_late = no_lanes();
    if (is_compiled(kernel, FEATURE_OPTICAL_PATH)) {
        const vfloat path_left = model->path_limit - packet->path.high - packet->path.low;
        const vfloat to_time_limit = maximum(path_left / optics.n, vf(0));
        if (hops_may_grow(kernel))
            longest = minimum(longest, maximum(packet->path.high, vf(model->first_hop)));
        is_late = at_most(to_time_limit, minimum(to_collision, longest));
        longest = minimum(longest, to_time_limit);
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

/* Continuous absorption, by Beer's law. Over a hop of length s the weight integrates to
 * track = w (1 - exp(-mua s)) / mua, and w falls by mua track. Both are deposited at one point, whose
 * distance x along the hop is sampled from exp(-mua x). */
INLINE void drop(Kernel kernel, Packet *packet, vfloat length, vfloat xi, Deposit *deposit) {
    const Optics optics = optics_at(kernel.model, packet);
    const vfloat effective_length = length * mean_decay(length * optics.mua);
    const vfloat track = packet->weight.high * effective_length, part = xi * effective_length;
    /* Absorption anywhere along a replayed hop dims the detected signal alike, so there x is uniform. */
    const bool is_replay = is_used(kernel, FEATURE_REPLAY);
    place_deposit(kernel, packet, is_replay ? xi * length : part * log_ratio(part * optics.mua), deposit);
    deposit->amounts[QUANTITY_FLUENCE] = is_replay ? packet->history.detected_weight * length : track;
    deposit->amounts[QUANTITY_ABSORPTION] = track * optics.mua;
    packet->weight = add_product(packet->weight, -track, optics.mua);
}

/* Moves the packet to the end of its hop. Returns the lanes that have come to a surface. */
INLINE vmask advance(Kernel kernel, Packet *packet, const Hop *taken) {
    packet->at.position = add_scaled(packet->at.position, packet->direction, taken->length);
    const vmask at_surface = pass_boundary(geometry_of(kernel.model), &packet->at, taken->moves,
                                           packet->direction, &taken->boundary);
    update_cell(kernel, packet);
    return at_surface;
}

INLINE void spin(Kernel kernel, Packet *packet, vmask lanes, Vector turn) {
    const uint32_t plane_normal = (uint32_t)kernel.model->scattering_plane - PLANE_YZ;
    const Vector scattered = is_used(kernel, FEATURE_PLANAR_SCATTERING)
                                 ? rotated_in_plane(packet->direction, turn, plane_normal)
                                 : rotated(packet->direction, turn);
    packet->direction = select_vector(lanes, scattered, packet->direction);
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
                      Deposit *deposit) {
    drop(kernel, packet, taken->length, samples->deposit_xi, deposit);
    const vmask at_surface = advance(kernel, packet, taken);
    spin(kernel, packet, taken->scatters, samples->turn);
    count_hop(kernel, packet, taken);
    return at_surface;
}

/* Where the distance to a surface is costly, a packet that would reach one stays where it is, until
 * last_step. */
INLINE void step(Kernel kernel, Packet *packet, Round *round, const Samples *samples, Deposit *deposit) {
    Hop taken = hop(kernel, packet, round->stepping, samples->to_collision);
    if (GEOMETRY_HAS_COSTLY_DISTANCE) {
        taken.moves = except(taken.moves, taken.boundary.is_met);
        taken.length = masked(taken.moves, taken.free_length);
        taken.runs_out_of_time = both(taken.moves, taken.is_late);
    }
    const vmask arrives = take_hop(kernel, packet, &taken, samples, deposit);
    (void)arrives; /* unused where the distance is costly */
    const vmask stops = GEOMETRY_HAS_COSTLY_DISTANCE ? taken.boundary.is_met : arrives;
    round->at_surface = either(round->at_surface, stops);
    round->stepping = except(except(taken.moves, stops), equal(packet->steps_left, vu(0)));
}

INLINE void last_step(Kernel kernel, Packet *packet, Round *round, const Samples *samples, Deposit *deposit) {
    if (!GEOMETRY_HAS_COSTLY_DISTANCE) {
        step(kernel, packet, round, samples, deposit);
        return;
    }
    /* A packet that has waited is known to reach the surface before it collides. */
    const Hop taken = hop(kernel, packet, either(round->stepping, round->at_surface),
                          select_float(round->at_surface, vf(INFINITY), samples->to_collision));
    round->at_surface = take_hop(kernel, packet, &taken, samples, deposit);
}

/* Takes a round's steps, and returns the lanes that end on a surface. One pass of the loop holds three things
 * that a processor can work on side by side: a step, the next one's samples, and adding the deposits of the
 * round before. */
INLINE vmask take_steps(Kernel kernel, Packet *restrict packet) {
    Deposit deposits[HELD_STEPS];
    const uint32_t last = kernel.model->round_steps - 1;
    Round round = {is_alive(packet), no_lanes()};
    Samples samples = draw_samples(kernel, packet, &deposits[0]);
    for (uint32_t i = 0; i < last; i++) {
        step(kernel, packet, &round, &samples, &deposits[HELD_STEPS > 1 ? i : 0]);
        if (HELD_STEPS == 1) score_deposits(kernel, packet, deposits);
        samples = draw_samples(kernel, packet, &deposits[HELD_STEPS > 1 ? i + 1 : 0]);
        scorer_release(kernel.scorer, kernel.model, i);
    }
    last_step(kernel, packet, &round, &samples, &deposits[HELD_STEPS > 1 ? last : 0]);
    scorer_release(kernel.scorer, kernel.model, last);
    score_deposits(kernel, packet, deposits);
    return round.at_surface;
}

#endif
