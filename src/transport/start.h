/* A photon between its source and its first step. */
#ifndef TURBID_TRANSPORT_START_H
#define TURBID_TRANSPORT_START_H

#include "transport/detect.h"
#include "transport/fresnel.h"

/* A photon's unit weight is shared between `weight` and `specular`; what is left of it misses. */
typedef struct {
    Vector position, direction;
    vfloat path, weight, specular;
    vuint source, region, voxel;
    vmask misses;
    vmask is_drawn;    /* chance had a part in its way in, so the next photon's may differ */
    vfloat brightness; /* as in a Ray; its sign is the photon's */
} Start;

/* The photons that one source is launching. Detectors may catch their light before it enters. */
typedef struct {
    Light light;
    vmask lanes;
    const SourceModel *source;
    Stream *stream;
    Sink *sink;
    bool is_trial; /* its light is not scored */
    bool evenly;   /* see emit */
} Launch;

INLINE bool is_watched(const Model *model, const Launch *launch) {
    return model->catches_in_flight && !launch->is_trial;
}

/* `ratio` is the index outside over that inside. */
INLINE void refract_on_entry(Start *start, vmask lanes, Vector normal, vfloat ratio) {
    const vfloat cosine = maximum(dot(start->direction, normal), vf(0x1p-40f));
    const Fresnel surface = fresnel(ratio, cosine);
    const vmask bends = except(lanes, equal(bits_of(ratio), bits_of(vf(1))));
    start->specular = only(bends, surface.reflectance);
    start->weight = start->weight - start->specular;
    start->direction =
        pick_vector(both(bends, less(vf(0), start->weight)),
                    refracted(start->direction, normal, ratio, cosine, surface), start->direction);
}

/* Moves the lanes that enter by `distance`, through a medium of index `n`; the others outside miss. Returns
 * the ray at the surface. */
INLINE Beamline fly_in(const Model *model, const Launch *launch, Start *start, vmask is_outside, vmask enters,
                       vfloat distance, vfloat n) {
    if (is_watched(model, launch)) {
        /* The model may have moved the source up to the surface. */
        const Beamline ray = {moved(start->position, start->direction, -start->path / n), start->direction,
                              vf(0), n};
        catch_in_flight(model, launch->sink, &launch->light, both(launch->lanes, is_outside), &ray, enters,
                        moved(start->position, start->direction, distance));
    }
    start->misses = except(is_outside, enters);
    start->weight = pick(start->misses, vf(0), start->weight);
    start->position = moved(start->position, start->direction, only(enters, distance));
    start->path = maximum(mul_add(only(enters, distance), n, start->path), vf(0));
    const Beamline arrival = {start->position, start->direction, start->path, n};
    if (launch->source->vacuum_flight) start->path = start->path / n;
    return arrival;
}

INLINE Light specular_light(const Launch *launch, const Start *start) {
    Light light = launch->light;
    light.weight = light.weight * start->specular;
    return light;
}

/* For a surface from which nothing stands in the way. `ray` is the one that came to it. */
INLINE void catch_specular(const Model *model, const Launch *launch, const Start *start, Beamline ray,
                           Vector normal) {
    if (!is_watched(model, launch)) return;
    const Light light = specular_light(launch, start);
    ray.direction = reflected(ray.direction, normal, dot(ray.direction, normal));
    catch_in_flight(model, launch->sink, &light, both(launch->lanes, less(vf(0), start->specular)), &ray,
                    no_lanes(), ray.position);
}

#endif
