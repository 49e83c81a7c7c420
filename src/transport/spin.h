/* Scattering: new directions from old ones. */
#ifndef TURBID_TRANSPORT_SPIN_H
#define TURBID_TRANSPORT_SPIN_H

#include "lanes/math.h"
#include "lanes/random.h"

/* Samples the cosine of a deflection from Henyey and Greenstein's phase function, for a uniform xi. The usual
 * formula, (1 + g^2 - ((1 - g^2) / (1 - g + 2 g xi))^2) / (2 g), is rearranged to hold at g = 0 and be exact
 * at g = 1 and -1. */
INLINE vfloat henyey_greenstein(vfloat g, vfloat xi) {
    const vfloat isotropic = mul_add(xi, vf(2), vf(-1));
    const vfloat boosted = (isotropic + g) / mul_add(isotropic, g, vf(1));
    return mul_add(mul_add(-boosted, boosted, vf(1)), g * 0.5f, boosted);
}

/* Binary search: the first index from `low` to `high` whose word is above the selector. The words ascend. */
INLINE vuint upper_bound(const void *words, vuint low, vuint high, vuint selector) {
    while (any(less_uint(low, high))) {
        const vuint middle = (low + high) >> 1;
        const vmask is_later = except(less_uint(low, high), less_uint(selector, gather(words, middle)));
        low = select_uint(is_later, middle + 1, low);
        high = select_uint(is_later, high, middle);
    }
    return low;
}

INLINE vfloat sine_from(vfloat cosine) {
    return square_root(maximum(mul_add(-cosine, cosine, vf(1)), vf(0)));
}

/* A direction at the given angle from +z, with a uniform azimuth made of the top 24 bits drawn. */
INLINE Vector around_z(vfloat cosine, vuint drawn) {
    const vfloat sine = sine_from(cosine), half_turns = uniform(drawn) - 0.5f;
    return (Vector){flip_sign(cos_pi(half_turns), drawn << 23) * sine, sin_pi(half_turns) * sine, cosine};
}

/* The direction that is to `axis` as `turn` is to +z. It uses a Householder reflection, which has no special
 * case at the poles. An error in the length of `axis` shrinks on average, so directions need no
 * renormalising. */
INLINE Vector rotated(Vector axis, Vector turn) {
    const vfloat overlap = mul_add(turn.x, axis.x, turn.y * axis.y);
    const vfloat along = turn.z - overlap / (absolute(axis.z) + 1.0f);
    return (Vector){mul_add(along, axis.x, turn.x), mul_add(along, axis.y, turn.y),
                    mul_add(turn.z, axis.z, -flip_sign(overlap, bits_of(axis.z)))};
}

/* Turns `axis` within the plane across coordinate `normal`, by the deflection of `turn` and to the side that
 * its x gives. An axis that is out of the plane is projected into it first. */
INLINE Vector rotated_in_plane(Vector axis, Vector turn, uint32_t normal) {
    const vfloat a = normal == 0 ? axis.y : axis.x, b = normal == 2 ? axis.y : axis.z;
    const vfloat square = mul_add(a, a, b * b), length = square_root(square);
    const vmask has_projection = less(vf(0x1p-100f), square);
    /* Light along the normal has no direction in the plane to keep, and takes the turn's azimuth. */
    const vfloat sine = sine_from(turn.z), spread = square_root(mul_add(turn.x, turn.x, turn.y * turn.y));
    const vmask has_azimuth = less(vf(0), spread);
    const vfloat signed_sine = flip_sign(sine, bits_of(turn.x));
    const vfloat u = select_float(has_projection, mul_add(a, turn.z, -b * signed_sine) / length,
                                  select_float(has_azimuth, turn.x / spread, vf(1))),
                 v = select_float(has_projection, mul_add(a, signed_sine, b * turn.z) / length,
                                  select_float(has_azimuth, turn.y / spread, vf(0)));
    return normal == 0 ? (Vector){vf(0), u, v} : normal == 1 ? (Vector){u, vf(0), v} : (Vector){u, v, vf(0)};
}

#endif
