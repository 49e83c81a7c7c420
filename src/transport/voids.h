/* Light in the voids of a geometry: holes, gaps and the air around a body. It flies straight, detectors may
 * see it, and it may come to tissue again. */
#ifndef TURBID_TRANSPORT_VOIDS_H
#define TURBID_TRANSPORT_VOIDS_H

#include "transport/escape.h"
#include "transport/fresnel.h"
#include "transport/spin.h"

#if GEOMETRY_HAS_VOIDS
/* Between mirrors, or held by total reflection, light could fly for ever. It expires after so many turns. */
enum { MOST_TURNS_IN_FLIGHT = 1 << 12 };

/* Mirror walls lie across the axes. */
INLINE void polarise_at_walls(Polarisation *light, Vector before, Vector after, vmask lanes) {
    EACH_AXIS(axis) {
        Vector normal = {vf(0), vf(0), vf(0)};
        set_component(&normal, axis, all_lanes(), vf(1));
        polarise_at_mirror(light, normal,
                           both(lanes, less(component(before, axis) * component(after, axis), vf(0))));
    }
}

/* Flies on past walls, and returns the lanes that come to tissue. A lane that does not, and is not gone, has
 * run out of turns. Detectors see the light unless `light` is NULL, and mirrors change its `polarisation`
 * unless that is. */
NOINLINE vmask fly_to_tissue(const Model *model, Scorer *scorer, const Light *light, Flight *flight,
                             Polarisation *polarisation, vmask lanes) {
    const GeometryModel *geometry = geometry_of(model);
    vmask arrives = no_lanes();
    for (uint32_t turn = 0; turn < MOST_TURNS_IN_FLIGHT && any(lanes); turn++) {
        fly_straight(geometry, flight, lanes);
        const Ray ray = flight->ray;
        const Vector end = flight_point(geometry, flight);
        const vmask turned = turn_at_walls(geometry, flight, lanes);
        if (light && model->detects_in_flight)
            detect_in_flight(model, scorer, light, lanes, &ray, except(lanes, flight->is_gone), end);
        if (is_polarised(model) && polarisation)
            polarise_at_walls(polarisation, ray.direction, flight->ray.direction, turned);
        arrives = either(arrives, except(lanes, either(flight->is_gone, turned)));
        lanes = turned;
    }
    return arrives;
}

/* The surface of the tissue that a flight has come to. */
typedef struct {
    Location at;
    vfloat ratio, cosine;
    Fresnel fresnel; /* for the light's polarisation */
} Incidence;

INLINE Encounter flight_encounter(const Flight *flight, const Incidence *incidence) {
    return (Encounter){flight->ray.direction, flight->normal, incidence->ratio, incidence->cosine};
}

INLINE Incidence incidence_of(const Model *model, const Flight *flight, const Polarisation *polarisation,
                              bool refracts) {
    const Location at = flight_location(geometry_of(model), flight);
    const vfloat ratio = refracts ? flight->ray.n / region_value(model, REGION_N, at.region) : vf(1);
    const vfloat cosine = maximum(dot(flight->ray.direction, flight->normal), vf(LEAST_COSINE));
    Incidence incidence = {at, ratio, cosine, fresnel(ratio, cosine)};
    if (is_polarised(model))
        incidence.fresnel.reflectance =
            polarised_reflectance(polarisation, flight_encounter(flight, &incidence));
    return incidence;
}

INLINE Vector refracted_flight(const Flight *flight, const Incidence *incidence) {
    return refracted(flight->ray.direction, flight->normal, incidence->ratio, incidence->cosine,
                     incidence->fresnel);
}

INLINE void reenter(Packet *packet, vmask lanes, const Flight *flight, const Incidence *incidence) {
    move_to(&packet->at, lanes, &incidence->at);
    packet->direction = select_vector(lanes, refracted_flight(flight, incidence), packet->direction);
    packet->path = select_compensated(lanes, flight_path(flight), packet->path);
    packet->region_path = select_float(lanes, packet->path.high, packet->region_path);
}

/* Follows packets from where they left the tissue, and returns the lanes that escape. Each other is in tissue
 * again, or is trapped outside and has no steps left. */
CPU_NOINLINE vmask fly_from_exit(const Model *model, Scorer *scorer, Packet *packet, Exit exit) {
    /* The packet keeps the polarisation with which it last left a surface. */
    Polarisation flying;
    if (is_polarised(model)) flying = *packet->polarisation;
    Light light = light_of(model, packet);
    Flight flight = flight_from_surface(geometry_of(model), &packet->at, exit.ray, exit.normal);
    vmask lanes = exit.lanes, escapes = no_lanes(), is_outside = exit.lanes;
    for (uint32_t turn = 0; turn < MOST_TURNS_IN_FLIGHT && any(lanes); turn++) {
        light.polarisation = &flying;
        const vmask arrives = fly_to_tissue(model, scorer, &light, &flight, &flying, lanes),
                    is_gone = both(lanes, flight.is_gone);
        if (!turn && model->detector_count) {
            const vfloat distance = (flight_path(&flight) - exit.ray.path) / exit.ray.n;
            light.polarisation = packet->polarisation;
            detect_in_contact(model, scorer, &light, &exit, select_float(is_gone, vf(INFINITY), distance));
        }
        if (scores_escapes(model) && any(is_gone)) score_escape(model, scorer, packet, is_gone, &exit);
        escapes = either(escapes, is_gone);
        if (!any(arrives)) break;
        light.probed = vu(0); /* a probe ends where it comes to tissue again */
        const Incidence incidence = incidence_of(model, &flight, &flying, !model->ignores_indices);
        lanes = both(arrives, less(uniform_in(arrives, &packet->stream), incidence.fresnel.reflectance));
        if (is_polarised(model)) {
            polarise_at_surface(&flying, flight_encounter(&flight, &incidence), lanes,
                                except(arrives, lanes));
            *packet->polarisation = select_polarisation(arrives, flying, *packet->polarisation);
        }
        reenter(packet, except(arrives, lanes), &flight, &incidence);
        is_outside = except(is_outside, except(arrives, lanes));
        reflect_flight(geometry_of(model), &flight, lanes);
        exit = (Exit){lanes,
                      flight.ray,
                      flight.normal,
                      sine_from(incidence.cosine),
                      incidence.cosine,
                      incidence.at.cell,
                      incidence.at.region};
    }
    packet->steps_left = select_uint(except(is_outside, escapes), vu(0), packet->steps_left);
    return escapes;
}
#endif

#endif
