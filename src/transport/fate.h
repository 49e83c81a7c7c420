/* The rare events between rounds: surfaces, limits and roulette. */
#ifndef TURBID_TRANSPORT_FATE_H
#define TURBID_TRANSPORT_FATE_H

#include "geometry/cylinder/lanes.h"
#include "transport/cross_voxels.h"
#include "transport/fresnel.h"
#include "transport/leave.h"
#include "transport/spin.h"

INLINE void cross_cylinder(const Model *model, Sink *sink, Packet *packet, vmask lanes) {
    const CylinderModel *cylinder = &model->cylinder;
    /* Rounding can leave a photon that is heading inwards just outside; it goes on. */
    vmask leaves = both(lanes, less(vf(0), dot(from_axis(cylinder, packet->position), packet->direction)));
    const bool is_matched = cylinder->n_outside == model->medium.n;
    if (!is_matched || scores_exits(model)) {
        const Vector normal = cylinder_normal(cylinder, packet->position);
        const vfloat cosine = maximum(dot(packet->direction, normal), vf(0x1p-40f));
        const Fresnel surface = fresnel(vf(model->medium.n / cylinder->n_outside), cosine);
        const vmask reflects =
            is_matched ? no_lanes()
                       : both(leaves, less(uniform(draw_in(leaves, &packet->stream)), surface.reflectance));
        packet->direction =
            pick_vector(reflects, reflected(packet->direction, normal, cosine), packet->direction);
        leaves = except(leaves, reflects);
        const Vector bent =
            refracted(packet->direction, normal, vf(model->medium.n / cylinder->n_outside), cosine, surface);
        const Exit exit = {
            leaves,         {packet->position, bent, packet->path.high, vf(cylinder->n_outside)},
            normal,         sine_from(surface.cosine),
            surface.cosine, vu(0)};
        if (scores_exits(model) && any(leaves)) score_exit(model, sink, packet, &exit);
    }
    retire(model, sink, packet, leaves, TOTAL_ESCAPED);
}

INLINE void cross_layers(const Model *model, Features features, Sink *sink, Packet *packet, vmask lanes) {
    const Vector direction = packet->direction;
    const vmask rises = is_negative(direction.z);
    const vuint next =
        pick_bits(lanes, pick_bits(rises, packet->region - 1, packet->region + 1), packet->region);
    const vfloat n_next = of_region(model, REGION_N, next), ratio = packet->optics.n / n_next;
    const Fresnel surface = fresnel(ratio, maximum(absolute(direction.z), vf(0x1p-40f)));
    const vmask passes = except(lanes, less(uniform(draw_in(lanes, &packet->stream)), surface.reflectance));
    const Vector bent = {direction.x * ratio, direction.y * ratio,
                         flip_sign(surface.cosine, bits_of(direction.z))};
    packet->direction.z = pick(lanes, -direction.z, direction.z);
    packet->direction = pick_vector(passes, bent, packet->direction);
    packet->position.z = pick(lanes, pick(rises, packet->top, packet->bottom), packet->position.z);
    leave_region(model, sink, packet, passes);

    const vmask leaves = except(passes, below(next - 1, vu(model->region_count - 2)));
    if (scores_exits(model) && any(leaves)) {
        const Exit exit = {
            leaves,
            {from_anchor(model, features, packet, packet->position), bent, packet->path.high, n_next},
            {vf(0), vf(0), flip_sign(vf(1), bits_of(direction.z))},
            root(mul_add(bent.x, bent.x, bent.y * bent.y)),
            surface.cosine,
            vu(0)};
        score_exit(model, sink, packet, &exit);
    }
    book(sink, packet, leaves, pick_bits(rises, vu(TOTAL_REFLECTED), vu(TOTAL_TRANSMITTED)),
         packet->weight.high);
    retire(model, sink, packet, leaves, TOTAL_ESCAPED);

    const vmask enters = except(passes, leaves);
    packet->region = pick_bits(enters, next, packet->region);
    const vfloat face =
        pick(rises, of_region(model, REGION_BOTTOM, next), of_region(model, REGION_TOP, next));
    packet->position.z = pick(enters, face, packet->position.z);
}

INLINE void roulette(const Model *model, Features features, Sink *sink, Packet *packet, vmask lanes) {
    const vmask survives =
        both(lanes, less(uniform(draw_in(lanes, &packet->stream)), vf(model->roulette_survival)));
    const vmask dies = except(lanes, survives);
    const vfloat weight = only(survives, packet->weight.high / model->roulette_survival);
    if (has_regions(features)) book_region(sink, packet, lanes, (Compensated){weight, vf(0)});
    if (has_regions(features) && model->perturbation_count)
        end_in_perturbations(model, sink, packet, dies, false);
    retire(model, sink, packet, dies, TOTAL_ROULETTE);
    packet->gross_weight = packet->gross_weight + only(survives, weight - packet->weight.high);
    packet->weight = pick_compensated(survives, weight, packet->weight);
}

/* Ends a round. Afterwards a lane is dead, or ready to step once it has looked around. */
INLINE void settle(const Model *model, Features features, Sink *sink, Packet *packet, vmask at_surface) {
    if (LANES > 1 || any(at_surface)) {
        if (features.geometry == GEOMETRY_CYLINDER) cross_cylinder(model, sink, packet, at_surface);
        if (features.geometry == GEOMETRY_LAYERS) cross_layers(model, features, sink, packet, at_surface);
        if (features.geometry == GEOMETRY_VOXELS) cross_voxels(model, sink, packet, at_surface);
    }
    const vmask expires = both(is_alive(packet), equal(packet->steps_left, vu(0)));
    if (any(expires)) {
        if (has_regions(features)) leave_region(model, sink, packet, expires);
        if (has_regions(features) && model->perturbation_count)
            end_in_perturbations(model, sink, packet, expires, true);
        retire(model, sink, packet, expires, TOTAL_EXPIRED);
    }
    const vmask is_light = both(is_alive(packet), less(packet->weight.high, vf(model->roulette_threshold)));
    if (any(is_light)) roulette(model, features, sink, packet, is_light);
}

#endif
