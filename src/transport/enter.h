/* A photon between its source and its first step. At the surface its weight is split: the reflected share
 * counts as specular. */
#ifndef TURBID_TRANSPORT_ENTER_H
#define TURBID_TRANSPORT_ENTER_H

#include "transport/voids.h"

/* A photon's unit weight is shared between `weight` and `specular`; what is left of it misses. */
typedef struct {
    Location at;
    Vector direction;
    vfloat path, weight, specular;
    vuint source;
    vmask misses;
    vmask
        is_random; /* its way in took random numbers, so that of the next photon on the same ray may differ */
    vfloat brightness; /* as in a SourceRay; its sign is the photon's */
    Vector normal;     /* inwards, where it entered; only enter_diffusely reads it */
} Start;

/* The photons that one source is launching. */
typedef struct {
    Light light; /* as detectors see it before it enters */
    vmask lanes;
    const SourceModel *source;
    Stream *stream;
    Polarisation *polarisation; /* the light's, which changes on its way in */
    Scorer *scorer;
    bool is_trial; /* its light is not scored */
    bool evenly;   /* see emit */
} Launch;

INLINE bool is_watched(const Model *model, const Launch *launch) {
    return model->detects_in_flight && !launch->is_trial;
}

INLINE bool refracts_on_entry(const Model *model, const SourceModel *source) {
    return source->entry == ENTRY_ALWAYS_REFRACT ||
           (source->entry != ENTRY_DIRECT && !model->ignores_indices);
}

/* `ratio` is the index outside over that inside. */
INLINE Encounter entry_at(Vector direction, Vector normal, vfloat ratio) {
    return (Encounter){direction, normal, ratio, maximum(dot(direction, normal), vf(LEAST_COSINE))};
}

INLINE void refract_on_entry(const Model *model, const Launch *launch, Start *start, vmask lanes,
                             Encounter at) {
    const vfloat ratio = at.ratio;
    Fresnel split = fresnel(ratio, at.cosine);
    if (is_polarised(model)) {
        split.reflectance = polarised_reflectance(launch->polarisation, at);
        polarise_at_surface(launch->polarisation, at, no_lanes(), both(lanes, launch->lanes));
    }
    const vmask bends = except(lanes, equal(bits_of(ratio), bits_of(vf(1))));
    start->specular = masked(bends, split.reflectance);
    start->weight = start->weight - start->specular;
    start->direction =
        select_vector(both(bends, less(vf(0), start->weight)),
                      refracted(start->direction, at.normal, ratio, at.cosine, split), start->direction);
}

/* Goes on to the far face of a clear first layer. Its faces reflect r1 and r2, so with all reflections
 * between them a share (1 - r1) (1 - r2) / (1 - r1 r2) passes, as in MCML. */
INLINE void pass_window(const Model *model, const Launch *launch, Start *start, vmask lanes) {
    const GeometryModel *geometry = geometry_of(model);
    const vfloat n = region_value(model, REGION_N, start->at.region), r1 = start->specular,
                 entered = start->weight;
    update_tracker(geometry, &start->at);
    const vfloat distance = masked(
        lanes, distance_to_boundary(geometry, &start->at, lanes, start->direction, vf(INFINITY)).distance);
    start->at.position = add_scaled(start->at.position, start->direction, distance);
    start->path = mul_add(distance, n, start->path);
    const Surface surface = surface_at(geometry, &start->at, lanes, start->direction);
    leave_surface(geometry, &start->at, &surface, start->direction, no_lanes(), lanes);
    start->at.region = select_uint(lanes, surface.next_region, start->at.region);
    refract_on_entry(model, launch, start, lanes,
                     entry_at(start->direction, (Vector){vf(0), vf(0), vf(1)},
                              n / region_value(model, REGION_N, start->at.region)));
    const vfloat r2 = start->specular;
    start->weight = select_float(lanes, entered * (1.0f - r2) / mul_add(-r1, r2, vf(1)), entered);
    start->specular = select_float(lanes, 1.0f - start->weight, r1);
}

/* Shows the detectors the specular reflection of a ray that has come to the surface. */
INLINE void detect_specular(const Model *model, const Launch *launch, vfloat specular, Ray ray, Encounter at,
                            Polarisation *incident) {
    const Vector normal = at.normal;
    if (is_polarised(model)) polarise_at_surface(incident, at, launch->lanes, no_lanes());
    Light light = launch->light;
    light.polarisation = incident;
    light.weight = light.weight * specular;
    ray.direction = reflected(ray.direction, normal, dot(ray.direction, normal));
    detect_in_flight(model, launch->scorer, &light, both(launch->lanes, less(vf(0), specular)), &ray,
                     no_lanes(), ray.position);
}

/* For a geometry in which light that misses or is reflected never comes back. `start` holds the source's ray.
 */
INLINE void enter_directly(const Model *model, const Launch *launch, Start *start) {
    const SourceModel *source = launch->source;
    const Vector direction = start->direction;
    const Arrival arrival =
        locate(geometry_of(model), &source->site, launch->lanes, start->at.position, direction);
    const vfloat n = region_value(model, REGION_N, arrival.outer_region);
    if (is_watched(model, launch)) {
        /* The model may have moved the source up to the surface. */
        const Ray ray = {add_scaled(start->at.position, direction, -start->path / n), direction, vf(0), n};
        detect_in_flight(model, launch->scorer, &launch->light, both(launch->lanes, arrival.is_outside), &ray,
                         arrival.enters, arrival.point);
    }
    const vfloat path = maximum(mul_add(masked(arrival.enters, arrival.distance), n, start->path), vf(0));
    start->at = arrival.location;
    start->normal = select_vector(arrival.enters, arrival.normal, start->normal);
    start->path = source->vacuum_flight ? path / n : path;
    start->misses = except(arrival.is_outside, arrival.enters);
    start->weight = select_float(start->misses, vf(0), start->weight);
    if (!refracts_on_entry(model, source)) return;
    const Encounter at =
        entry_at(direction, arrival.normal, n / region_value(model, REGION_N, start->at.region));
    Polarisation incident;
    if (is_polarised(model)) incident = *launch->polarisation;
    refract_on_entry(model, launch, start, arrival.enters, at);
    if (GEOMETRY_IS_STACK && source->entry == ENTRY_WINDOW)
        pass_window(model, launch, start,
                    both(both(arrival.enters, less(vf(0), arrival.normal.z)), less(vf(0), start->weight)));
    if (is_watched(model, launch))
        detect_specular(model, launch, start->specular, (Ray){arrival.point, direction, path, n}, at,
                        &incident);
}

#if GEOMETRY_HAS_VOIDS
/* The weight is split with a reflection that gets away. One that would come to tissue again has to be
 * followed, so then the whole packet is reflected or enters, at random. Returns the lanes that are still
 * outside after the most turns. */
INLINE vmask refract_among_voids(const Model *model, const Launch *launch, Flight *flight, vmask lanes,
                                 Start *start) {
    for (uint32_t turn = 0; turn < MOST_TURNS_IN_FLIGHT && any(lanes); turn++) {
        const Incidence incidence = incidence_of(model, flight, launch->polarisation, true);
        const vfloat reflectance = incidence.fresnel.reflectance;
        const vmask reflects = both(lanes, less(vf(0), reflectance));
        Flight reflection = *flight;
        reflect_flight(geometry_of(model), &reflection, reflects);
        Flight trial = reflection;
        const vmask returns = fly_to_tissue(model, launch->scorer, NULL, &trial, NULL, reflects);
        const vmask turns = both(returns, less(uniform_in(returns, launch->stream), reflectance));
        const vmask enters = except(lanes, turns);
        start->is_random = either(start->is_random, returns);
        start->specular =
            select_float(enters, masked(except(reflects, returns), reflectance), start->specular);
        start->direction = select_vector(both(enters, less(start->specular, vf(1))),
                                         refracted_flight(flight, &incidence), start->direction);
        Polarisation mirrored;
        if (is_polarised(model)) {
            mirrored = *launch->polarisation;
            polarise_at_surface(&mirrored, flight_encounter(flight, &incidence), reflects, no_lanes());
            polarise_at_surface(launch->polarisation, flight_encounter(flight, &incidence), turns, enters);
        }
        if (is_watched(model, launch)) {
            Light light = launch->light;
            light.polarisation = &mirrored;
            light.weight = light.weight * select_float(turns, vf(1), start->specular);
            fly_to_tissue(model, launch->scorer, &light, &reflection, &mirrored,
                          either(turns, except(reflects, returns)));
        }
        lanes = turns;
        if (!any(lanes)) break;
        reflect_flight(geometry_of(model), flight, lanes);
        fly_to_tissue(model, launch->scorer, NULL, flight, launch->polarisation, lanes);
    }
    return lanes;
}

CPU_NOINLINE void enter_through_voids(const Model *model, const Launch *launch, Start *start) {
    const SourceModel *source = launch->source;
    const Ray ray = {start->at.position, start->direction, start->path, region_value(model, REGION_N, vu(0))};
    Flight flight = flight_from_source(geometry_of(model), &source->site, launch->lanes, ray);
    const vmask arrives = fly_to_tissue(model, launch->scorer, launch->is_trial ? NULL : &launch->light,
                                        &flight, launch->polarisation, launch->lanes);
    const vmask enters = both(arrives, less(vf(0), dot(flight.normal, flight.normal)));
    start->direction = flight.ray.direction;
    start->normal = flight.normal;
    if (refracts_on_entry(model, source)) {
        const vmask is_trapped = refract_among_voids(model, launch, &flight, enters, start);
        start->specular = select_float(is_trapped, vf(1), start->specular);
    }
    const vfloat path = maximum(select_float(enters, flight_path(&flight), start->path), vf(0));
    start->at = flight_location(geometry_of(model), &flight);
    start->path = source->vacuum_flight ? path / ray.n : path;
    start->misses = except(all_lanes(), arrives);
    start->weight = masked(arrives, start->weight - start->specular);
}
#endif

/* Takes a source's ray into the tissue. */
INLINE void enter(const Model *model, const Launch *launch, Start *start) {
#if GEOMETRY_HAS_VOIDS
    if (model->has_voids) {
        enter_through_voids(model, launch, start);
        return;
    }
#endif
    enter_directly(model, launch, start);
}

#endif
