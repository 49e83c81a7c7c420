/* Hop, drop, spin. A photon's life is a series of rounds with a fixed count of steps. One that meets a
 * surface waits for the end of the round, so that steps need no code for rare events. Rounds count from the
 * photon's launch on every back end, so its history does not depend on its neighbours. */
#ifndef TURBID_TRANSPORT_STEP_H
#define TURBID_TRANSPORT_STEP_H

#include "geometry/cylinder/lanes.h"
#include "transport/phase.h"
#include "transport/score.h"

#include <math.h>

/* What chance decides about a step. */
typedef struct {
    vfloat to_collision, place;
    Vector turn;
} Chances;

typedef struct {
    vmask going; /* may take the next step */
    vmask at_surface;
} Progress;

typedef struct {
    vfloat length;
    vmask moves, scatters, meets_surface, runs_out_of_time;
    Face face; /* of a voxel; `meets_surface` then says whether the hop ends on it */
} Hop;

/* The distance to a curved surface is costly, so only the last step of a round goes there. */
INLINE bool waits_at_surfaces(Features features) { return features.geometry == GEOMETRY_CYLINDER; }

INLINE Chances draw_chances(const Model *model, Features features, Packet *packet, vfloat *dither) {
    const Optics optics = optics_at(model, features, packet);
    Stream *stream = &packet->stream;
    const vfloat for_length = uniform(draw(stream)), for_deflection = uniform(draw(stream));
    const vuint for_azimuth = draw(stream);
    /* A deposit needs chances that are independent of the path so far, not of the path to come. */
    *dither = uniform(for_azimuth);
    return (Chances){minus_log(for_length) * optics.free_path, for_deflection,
                     around_z(deflection(model, features, packet, optics.g, for_deflection), for_azimuth)};
}

INLINE Hop hop(const Model *model, Features features, const Packet *packet, vmask moves, bool is_last,
               vfloat to_collision) {
    const Optics optics = optics_at(model, features, packet);
    vfloat longest = optics.longest_hop;
    vmask is_late = no_lanes();
    if (is_timed(features)) {
        const vfloat path_left = model->path_limit - packet->path.high - packet->path.low;
        const vfloat to_limit = maximum(path_left / optics.n, vf(0));
        if (may_grow(features)) longest = minimum(longest, maximum(packet->path.high, vf(model->first_hop)));
        is_late = at_most(to_limit, minimum(to_collision, longest));
        longest = minimum(longest, to_limit);
    }
    vfloat length = minimum(to_collision, longest);
    vmask meets = no_lanes();
    if (features.geometry == GEOMETRY_CYLINDER) {
        const Vector end = moved(packet->position, packet->direction, length);
        meets = both(moves, less(vf(0), cylinder_excess(&model->cylinder, end)));
        if (is_last) {
            const vfloat to_surface =
                cylinder_exit_distance(&model->cylinder, packet->position, packet->direction);
            length = pick(meets, minimum(maximum(to_surface, vf(0)), length), length);
        }
    }
    if (features.geometry == GEOMETRY_LAYERS) {
        const vfloat cosine = packet->direction.z,
                     side = pick(is_negative(cosine), packet->top, packet->bottom);
        /* NaN for a ray that runs along the face, which then does not meet it. */
        const vfloat to_surface = maximum(vf(0), (side - packet->position.z) / cosine);
        meets = both(moves, less(to_surface, length));
        length = minimum(to_surface, length);
    }
    Face face = {length, {meets, meets, meets}};
    if (features.geometry == GEOMETRY_VOXELS) {
        face = next_face(&model->voxels, packet->position, packet->direction, length);
        meets = both(moves, either(face.across[0], either(face.across[1], face.across[2])));
        length = face.distance;
    }
    const vmask is_clear = except(moves, meets);
    if (waits_at_surfaces(features) && !is_last) moves = is_clear;
    return (Hop){only(moves, length),
                 moves,
                 both(is_clear, less(to_collision, longest)),
                 meets,
                 both(both(moves, is_late), at_most(longest, length)),
                 face};
}

/* Weight decays along the hop by Beer's law, and the point that is scored follows that decay. */
INLINE void drop(const Model *model, Features features, Packet *packet, vfloat length, vfloat chance,
                 Deposit *deposit) {
    const Optics optics = optics_at(model, features, packet);
    const vfloat mua = optics.mua;
    const vfloat effective_length = length * mean_decay(length * mua);
    const vfloat track = packet->weight.high * effective_length, share = chance * effective_length;
    /* Absorption anywhere along a replayed hop dims the signal alike. */
    const vfloat distance = is_replay(model, features) ? chance * length : share * log_ratio(share * mua);
    const Vector point =
        from_anchor(model, features, packet, moved(packet->position, packet->direction, distance));
    if (features.level == LEVEL_RICH) deposit->coordinates[AXIS_SOURCE] = to_float((vint)packet->source);
    if (features.level >= LEVEL_TIMED)
        deposit->coordinates[AXIS_TIME] = mul_add(distance, optics.n, packet->path.high);
    if (features.geometry == GEOMETRY_VOXELS) deposit->voxel = packet->voxel;
    if (features.geometry != GEOMETRY_VOXELS || features.level == LEVEL_RICH)
        EACH_AXIS(axis) deposit->coordinates[AXIS_X + axis] = component(point, axis);
    deposit->amounts[QUANTITY_FLUENCE] = is_replay(model, features) ? packet->caught_weight * length : track;
    if (features.level == LEVEL_RICH) deposit->coordinates[AXIS_DETECTOR] = packet->detector;
    deposit->amounts[QUANTITY_ABSORPTION] = track * mua;
    packet->weight = add_product(packet->weight, -track, mua);
}

/* Returns the lanes that come to another region. */
INLINE vmask enter_next_voxel(const Model *model, Features features, Packet *packet, const Hop *taken) {
    const vuint stride =
        pass_face(&model->voxels, &taken->face, taken->moves, packet->direction, &packet->position);
    packet->voxel = packet->voxel + stride;
    packet->stride = pick_bits(taken->moves, stride, packet->stride);
    look_into_voxel(model, features, packet);
    return except(taken->moves, equal(tissue_at(model, packet->voxel), packet->region));
}

INLINE void step(const Model *model, Features features, Packet *packet, Progress *progress, bool is_last,
                 const Chances *chances, Deposit *deposit) {
    /* A photon that has waited is known to reach the surface before it collides. */
    const bool ends_waiting = is_last && waits_at_surfaces(features);
    const Hop taken = ends_waiting
                          ? hop(model, features, packet, either(progress->going, progress->at_surface), true,
                                pick(progress->at_surface, vf(INFINITY), chances->to_collision))
                          : hop(model, features, packet, progress->going, false, chances->to_collision);
    drop(model, features, packet, taken.length, chances->place, deposit);
    packet->position = moved(packet->position, packet->direction, taken.length);
    const vmask stops = features.geometry == GEOMETRY_VOXELS
                            ? enter_next_voxel(model, features, packet, &taken)
                            : taken.meets_surface;
    packet->direction = pick_vector(
        taken.scatters, scattered(model, features, packet->direction, chances->turn), packet->direction);
    packet->steps_left = pick_bits(taken.moves, packet->steps_left - 1, packet->steps_left);
    if (is_timed(features)) {
        packet->path = add_product(packet->path, taken.length, optics_at(model, features, packet).n);
        packet->steps_left = pick_bits(taken.runs_out_of_time, vu(0), packet->steps_left);
    }
    progress->going = except(except(taken.moves, stops), equal(packet->steps_left, vu(0)));
    progress->at_surface = ends_waiting ? stops : either(progress->at_surface, stops);
}

/* Returns the lanes that end on a surface. One pass of the loop holds three things that a processor can work
 * on side by side: a step, the next one's chances, and adding the deposits of an earlier round. */
INLINE vmask take_steps(const Model *model, Features features, Sink *sink, Packet *restrict packet) {
    Deposit deposits[HELD_STEPS];
    const uint32_t last = model->round_steps - 1;
    Progress progress = {is_alive(packet), no_lanes()};
    Chances next = draw_chances(model, features, packet, &deposits[0].dither);
    for (uint32_t i = 0; i < last; i++) {
        step(model, features, packet, &progress, false, &next, &deposits[HELD_STEPS > 1 ? i : 0]);
        if (HELD_STEPS == 1) score_hops(model, features, sink, packet, deposits);
        next = draw_chances(model, features, packet, &deposits[HELD_STEPS > 1 ? i + 1 : 0].dither);
        sink_release(sink, model, i);
    }
    step(model, features, packet, &progress, true, &next, &deposits[HELD_STEPS > 1 ? last : 0]);
    sink_release(sink, model, last);
    score_hops(model, features, sink, packet, deposits);
    return progress.at_surface;
}

#endif
