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

INLINE void cross_surface(Kernel kernel, Packet *packet, vmask lanes) {
    const Model *model = kernel.model;
    const GeometryModel *geometry = geometry_of(model);
    const Vector incident = packet->direction;
    const Surface surface = surface_at(geometry, &packet->at, lanes, incident);
    if (!GEOMETRY_HAS_REGIONS && surface.is_matched && !scores_exits(model)) { /* no direction is needed */
        end_packet(kernel, packet, surface.crosses, TOTAL_ESCAPED);
        return;
    }

    const vfloat n_next = region_value(model, REGION_N, surface.next_region);
    const vfloat ratio = select_float(surface.has_fresnel, optics_at(model, packet).n / n_next, vf(1));
    const vfloat cosine = maximum(incident_cosine(&surface, incident), vf(LEAST_COSINE));
    const Fresnel split = fresnel(ratio, cosine);
    vmask reflects = surface.is_mirror;
    if (!surface.is_matched) {
        reflects = either(reflects, both(surface.crosses, less(uniform_in(surface.crosses, &packet->stream),
                                                               split.reflectance)));
        packet->direction = reflected_at(&surface, incident, reflects, cosine);
    }
    const vmask passes = except(surface.crosses, reflects);
    const vmask enters =
        GEOMETRY_HAS_REGIONS ? both(passes, is_inner_region(model, surface.next_region)) : no_lanes();
    const Vector beyond = refracted_at(&surface, incident, ratio, cosine, split);

    leave_region(kernel, packet, passes);
    leave_surface(geometry, &packet->at, &surface, incident, reflects, enters);
    if (GEOMETRY_HAS_REGIONS) {
        packet->direction = select_vector(enters, beyond, packet->direction);
        packet->at.region = select_uint(enters, surface.next_region, packet->at.region);
    }

    vmask escapes = except(passes, enters);
    if ((scores_exits(model) || (GEOMETRY_HAS_VOIDS && model->has_voids)) && any(escapes)) {
        const Ray ray = {surface_point(geometry, &packet->at, &surface, incident), beyond, packet->path.high,
                         n_next};
        const Exit exit = exit_at(&surface, escapes, ray, split, packet->at.region);
        escapes = leave_tissue(kernel, packet, &exit);
    }
    if (GEOMETRY_IS_STACK)
        score_share(model, kernel.scorer, packet, 0, escapes, side_total(incident), packet->weight.high);
    end_packet(kernel, packet, escapes, TOTAL_ESCAPED);
}

#endif
