/* The light that a detector in contact sends back into the tissue: the reverse of what it catches. The
 * source's ray only finds a point of the surface under the detector. There it gets a Lambertian direction,
 * and is refracted. */
#ifndef TURBID_TRANSPORT_DIFFUSE_ENTRY_H
#define TURBID_TRANSPORT_DIFFUSE_ENTRY_H

#include "transport/detect.h"
#include "transport/emit.h"
#include "transport/enter.h"

/* Bounds the weights where a ray only grazes a face or the detector, which little light does. */
#define LEAST_FACING 0.03f

/* A ray that heads straight for a random point of one of the listed faces, from a quarter of a voxel away. */
CPU_NOINLINE SourceRay ray_to_face(const Model *model, const Launch *launch) {
    const DiffuseEntry *entry = &launch->source->diffuse;
    const vuint face =
        minimum_uint(truncated(uniform_in(launch->lanes, launch->stream) * (float)entry->face_count),
                     vu(entry->face_count - 1));
    vfloat center[3], inward[3];
    for (uint32_t i = 0; i < 3; i++) {
        const vuint word = face * (uint32_t)FACE_WORDS + i;
        inward[i] = from_bits(gather(model->arena.data + entry->faces, word + (uint32_t)FACE_INWARD));
        const vfloat across =
            (uniform_in(launch->lanes, launch->stream) - 0.5f) * (1.0f - absolute(inward[i]));
        center[i] =
            mul_add(mul_add(inward[i], vf(-0.25f), across), vf(entry->spacing[i]),
                    from_bits(gather(model->arena.data + entry->faces, word + (uint32_t)FACE_CENTER)));
    }
    return (SourceRay){{center[0], center[1], center[2]}, {inward[0], inward[1], inward[2]}, vf(1)};
}

/* How far light that leaves so flies before it meets tissue again; only a staircase makes that matter. */
INLINE vfloat flight_after(const Model *model, const Launch *launch, const Exit *exit) {
#if GEOMETRY_HAS_VOIDS
    const float roughness = launch->source->diffuse.detector.roughness;
    if (!model->has_voids || roughness == 0) return vf(INFINITY);
    const Ray ray = {add_scaled(exit->ray.position, exit->normal, vf(roughness * 0x1p-8f)),
                     exit->ray.direction, vf(0), vf(1)};
    Flight flight = flight_from_source(geometry_of(model), &launch->source->site, exit->lanes, ray);
    const vmask returns = fly_to_tissue(model, launch->scorer, NULL, &flight, NULL, exit->lanes);
    return select_float(returns, flight_path(&flight), vf(INFINITY));
#else
    (void)model, (void)launch, (void)exit;
    return vf(INFINITY);
#endif
}

/* The lanes in which the detector would catch the start's light, if that ran the other way. */
INLINE vmask is_caught_in_reverse(const Model *model, const Launch *launch, const Start *start, vmask lanes,
                                  Vector normal) {
    const DiffuseEntry *entry = &launch->source->diffuse;
    Exit exit;
    memset(&exit, 0, sizeof exit);
    exit.lanes = lanes;
    exit.ray = (Ray){from_anchor(geometry_of(model), &start->at, start->at.position),
                     scaled(start->direction, vf(-1)), vf(0), vf(entry->n)};
    exit.normal = scaled(normal, vf(-1));
    exit.sine = sine_from(minimum(absolute(dot(start->direction, normal)), vf(1)));
    return both(lanes, is_detected_in_contact(&entry->detector, &exit, flight_after(model, launch, &exit)));
}

/* The weight makes up for how points are drawn: rays meet a surface in proportion to the cosine between the
 * two, and listed faces are drawn alike whatever their areas. */
CPU_NOINLINE void enter_diffusely(const Model *model, const Launch *launch, Start *start) {
    const DiffuseEntry *entry = &launch->source->diffuse;
    const vfloat facing = dot(start->direction, start->normal);
    vmask enters = both(launch->lanes, both(less(vf(0), start->weight), less(vf(0), facing)));
    const Vector normal = select_vector(enters, start->normal, start->direction);
    const Vector axis = vector_of(launch->source->direction);

    const vfloat sine = square_root(uniform_in(launch->lanes, launch->stream)) * entry->opening;
    const Vector turn = around_z(sine_from(sine), draw_in(launch->lanes, launch->stream));
    start->direction = rotated(entry->is_about_axis ? axis : normal, turn);
    const vfloat cosine = dot(start->direction, normal);
    enters = is_caught_in_reverse(model, launch, start, both(enters, less(vf(0), cosine)), normal);

    const Vector sides = {absolute(normal.x), absolute(normal.y), absolute(normal.z)};
    vfloat factor = entry->face_count ? dot(sides, vector_of(entry->face_areas))
                                      : 1.0f / maximum(facing, vf(LEAST_FACING));
    if (entry->is_about_axis)
        factor = factor * cosine / maximum(dot(start->direction, axis), vf(LEAST_FACING));
    start->weight = masked(enters, vf(1));
    start->path = vf(0);
    if (is_polarised(model))
        *launch->polarisation =
            select_polarisation(launch->lanes, unpolarised(start->direction), *launch->polarisation);
    if (!model->ignores_indices)
        refract_on_entry(
            model, launch, start, enters,
            entry_at(start->direction, normal,
                     entry->n / region_value(model, REGION_N, select_uint(enters, start->at.region, vu(1)))));
    start->weight = masked(enters, start->weight * factor);
}

#endif
