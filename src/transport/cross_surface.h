/* A packet at a surface, in any geometry: it is reflected with Fresnel's probability, and otherwise
 * refracted. */
#ifndef TURBID_TRANSPORT_CROSS_SURFACE_H
#define TURBID_TRANSPORT_CROSS_SURFACE_H

#include "transport/normals.h"
#include "transport/voids.h"

/* For light that has passed a surface to the outside. Returns the lanes that do not come back. */
INLINE vmask leave_tissue(Kernel kernel, Packet *packet, const Exit *exit) {
#if GEOMETRY_HAS_VOIDS
    if (kernel.model->has_voids) return fly_from_exit(kernel.model, kernel.scorer, packet, *exit);
#endif
    score_exit(kernel.model, kernel.scorer, packet, exit);
    return exit->lanes;
}

/* Light at a surface, and how Fresnel's law splits it. */
typedef struct {
    Surface surface;
    Vector incident;
    vfloat n_next, ratio, cosine; /* as in normals.h */
    Fresnel split;
} Incident;

INLINE Incident incident_on(const Model *model, const Packet *packet, const Surface *surface) {
    const vfloat n_next = region_value(model, REGION_N, surface->next_region);
    const vfloat ratio = select_float(surface->has_fresnel, optics_at(model, packet).n / n_next, vf(1));
    const vfloat cosine = maximum(incident_cosine(surface, packet->direction), vf(LEAST_COSINE));
    return (Incident){*surface, packet->direction, n_next, ratio, cosine, fresnel(ratio, cosine)};
}

INLINE Encounter encounter_of(const Incident *light) {
    return (Encounter){light->incident, normal_at(&light->surface, light->incident), light->ratio,
                       light->cosine};
}

INLINE Vector refracted_direction(const Incident *light) {
    return refracted_at(&light->surface, light->incident, light->ratio, light->cosine, light->split);
}

/* Moves the packet to the side that it goes on in. Returns the lanes that pass to the outside. */
INLINE vmask pass_surface(const Model *model, Packet *packet, const Incident *light, vmask reflects,
                          vmask passes) {
    const Surface *surface = &light->surface;
    const vmask enters =
        GEOMETRY_HAS_REGIONS ? both(passes, is_inner_region(model, surface->next_region)) : no_lanes();
    leave_surface(geometry_of(model), &packet->at, surface, light->incident, reflects, enters);
    if (GEOMETRY_HAS_REGIONS) {
        packet->direction = select_vector(enters, refracted_direction(light), packet->direction);
        packet->at.region = select_uint(enters, surface->next_region, packet->at.region);
    }
    return except(passes, enters);
}

INLINE Exit exit_through(const Model *model, const Packet *packet, const Incident *light, vmask lanes) {
    const Ray ray = {surface_point(geometry_of(model), &packet->at, &light->surface, light->incident),
                     refracted_direction(light), packet->path.high, light->n_next};
    return exit_at(&light->surface, lanes, ray, light->split, packet->at.region);
}

INLINE void cross_surface(Kernel kernel, Packet *packet, vmask lanes) {
    const Model *model = kernel.model;
    const Surface surface = surface_at(geometry_of(model), &packet->at, lanes, packet->direction);
    if (!GEOMETRY_HAS_REGIONS && surface.is_matched && !scores_exits(model)) { /* no direction is needed */
        end_packet(kernel, packet, surface.crosses, TOTAL_ESCAPED);
        return;
    }

    const Incident light = incident_on(model, packet, &surface);
    vmask reflects = surface.is_mirror;
    if (!surface.is_matched) {
        const bool polarises = keeps_polarisation(kernel) && any(lanes);
        const vfloat reflectance = polarises
                                       ? polarised_reflectance(packet->polarisation, encounter_of(&light))
                                       : light.split.reflectance;
        const vmask turns =
            both(surface.crosses, less(uniform_in(surface.crosses, &packet->stream), reflectance));
        if (polarises) {
            const vmask meets = except(surface.crosses, surface.is_mirror);
            polarise_at_surface(packet->polarisation, encounter_of(&light), both(meets, turns),
                                except(meets, turns));
            polarise_at_mirror(packet->polarisation, encounter_of(&light).normal, surface.is_mirror);
        }
        reflects = either(reflects, turns);
        packet->direction = reflected_at(&surface, light.incident, reflects, light.cosine);
    }
    const vmask passes = except(surface.crosses, reflects);
    leave_region(kernel, packet, passes);
    const vmask leaves = pass_surface(model, packet, &light, reflects, passes);

    vmask escapes = leaves;
    if ((scores_exits(model) || (GEOMETRY_HAS_VOIDS && model->has_voids)) && any(leaves)) {
        const Exit exit = exit_through(model, packet, &light, leaves);
        escapes = leave_tissue(kernel, packet, &exit);
    }
    if (sends_probes(kernel)) /* a probe follows neither a reflection nor light that comes back */
        packet->probed = select_uint(either(reflects, leaves), vu(0),
                                     select_uint(lanes, packet->probed & ~HAS_COLLIDED, packet->probed));
    if (GEOMETRY_IS_STACK)
        score_share(model, kernel.scorer, packet, 0, escapes, side_total(light.incident),
                    packet->weight.high);
    end_packet(kernel, packet, escapes, TOTAL_ESCAPED);
}

#endif
