/* The directions in which light from a point in the tissue may come to a camera's lens. They are an estimate,
 * from the camera's map of the surface. What misses the cone is still counted, so a poor one adds noise and
 * no bias. */
#ifndef TURBID_TRANSPORT_LENS_CONE_H
#define TURBID_TRANSPORT_LENS_CONE_H

#include "transport/aperture.h"
#include "transport/fresnel.h"
#include "transport/spin.h"

typedef struct {
    vmask exists;
    Vector axis;    /* also where there is no cone, roughly the way to the lens */
    vfloat versine; /* 1 - cos of its half angle */
    Vector inward;  /* these three as in a SurfacePatch */
    vfloat offset, attenuation;
} LensCone;

/* `point` counts from the anchor, and `n` is the index there. */
NOINLINE LensCone lens_cone(const Model *model, const CameraModel *camera, Vector point, vfloat n) {
    const Vector from_lens = add_scaled(point, vector_of(camera->lens.position), vf(-1));
    const Vector seen = in_frame(&camera->lens, from_lens);
    const vfloat per_z = 1.0f / seen.z, middle = vf(0.5f * SURFACE_PATCHES);
    const vuint column = floor_index(mul_add(seen.x * per_z, vf(camera->patches_per_slope[0]), middle)),
                row = floor_index(mul_add(seen.y * per_z, vf(camera->patches_per_slope[1]), middle));
    const vmask is_mapped = both(less(vf(0), seen.z), both(less_uint(column, vu(SURFACE_PATCHES)),
                                                           less_uint(row, vu(SURFACE_PATCHES))));
    const vuint patch = select_uint(is_mapped, column * (uint32_t)SURFACE_PATCHES + row,
                                    vu(SURFACE_PATCHES * SURFACE_PATCHES));
    const float *quads = (const float *)(const void *)(model->arena.data + camera->patches);
    vfloat plane[4], rest[4];
    gather_quad(quads, patch * 2U, plane);
    gather_quad(quads, patch * 2U + 1U, rest);

    const Vector inward = {plane[0], plane[1], plane[2]};
    const vfloat per_distance = 1.0f / square_root(dot(from_lens, from_lens)), ratio = camera->n / n;
    const Vector sight = scaled(from_lens, per_distance);
    const vfloat cosine = dot(sight, inward);
    const Fresnel split = fresnel(ratio, maximum(cosine, vf(LEAST_COSINE)));
    const vmask gets_out = both(less(vf(0.05f), cosine), less(vf(0.05f), split.cosine));
    /* Refraction shifts a deep point to one side, by less than its depth times the sine of the angle of view.
     */
    const vfloat reach =
        mul_add(absolute(dot(point, inward) - plane[3]), sine_from(cosine), vf(1.03f * camera->aperture));
    const vfloat sine = minimum(mul_add(reach * per_distance, ratio, rest[1]), vf(0.7f));
    const Vector axis = select_vector(gets_out, refracted(sight, inward, ratio, cosine, split), sight);
    return (LensCone){both(gets_out, less(rest[1], vf(MOST_PATCH_BLUR))),
                      scaled(axis, vf(-1)),
                      sine * sine / (1.0f + sine_from(sine)),
                      inward,
                      plane[3],
                      rest[0]};
}

/* By the chord, which keeps its digits in a narrow cone. */
INLINE vmask is_in_cone(const LensCone *cone, Vector direction) {
    const Vector chord = add_scaled(direction, cone->axis, vf(-1));
    return both(cone->exists, less(dot(chord, chord), cone->versine + cone->versine));
}

#endif
