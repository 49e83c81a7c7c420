/* Scattering: new directions from old ones. */
#ifndef TURBID_TRANSPORT_SPIN_H
#define TURBID_TRANSPORT_SPIN_H

#include "lanes/math.h"
#include "lanes/random.h"

/* The cosine of the deflection, in a form that holds at g = 0 and is exact at g = 1 and -1. */
INLINE vfloat henyey_greenstein(vfloat g, vfloat chance) {
    const vfloat isotropic = mul_add(chance, vf(2), vf(-1));
    const vfloat boosted = (isotropic + g) / mul_add(isotropic, g, vf(1));
    return mul_add(mul_add(-boosted, boosted, vf(1)), g * 0.5f, boosted);
}

/* The first index from `low` to `high` whose word is above the ticket. The words ascend. */
INLINE vuint first_above(const void *words, vuint low, vuint high, vuint ticket) {
    while (any(below(low, high))) {
        const vuint middle = (low + high) >> 1;
        const vmask is_later = except(below(low, high), below(ticket, gather(words, middle)));
        low = pick_bits(is_later, middle + 1, low);
        high = pick_bits(is_later, high, middle);
    }
    return low;
}

INLINE vfloat sine_from(vfloat cosine) { return root(maximum(mul_add(-cosine, cosine, vf(1)), vf(0))); }

/* A direction at the given angle from +z, with a uniform azimuth made of the top 24 bits drawn. */
INLINE Vector around_z(vfloat cosine, vuint drawn) {
    const vfloat sine = sine_from(cosine), half_turns = uniform(drawn) - 0.5f;
    return (Vector){flip_sign(cos_pi(half_turns), drawn << 23) * sine, sin_pi(half_turns) * sine, cosine};
}

/* Carries `turn`, which is relative to +z, over to `axis` by a reflection, which has no special case at the
 * poles. An error in the length of `axis` shrinks on average, so directions need no renormalising. */
INLINE Vector turned(Vector axis, Vector turn) {
    const vfloat overlap = mul_add(turn.x, axis.x, turn.y * axis.y);
    const vfloat along = turn.z - overlap / (absolute(axis.z) + 1.0f);
    return (Vector){mul_add(along, axis.x, turn.x), mul_add(along, axis.y, turn.y),
                    mul_add(turn.z, axis.z, -flip_sign(overlap, bits_of(axis.z)))};
}

/* Turns `axis` within the plane across coordinate `normal`, by the deflection of `turn` and to the side that
 * its x gives. An axis that is out of the plane is projected into it first. */
INLINE Vector turned_in_plane(Vector axis, Vector turn, uint32_t normal) {
    const vfloat a = normal == 0 ? axis.y : axis.x, b = normal == 2 ? axis.y : axis.z;
    const vfloat square = mul_add(a, a, b * b), length = root(square);
    const vmask has_projection = less(vf(0x1p-100f), square);
    /* Light along the normal has no direction in the plane to keep, and takes the turn's azimuth. */
    const vfloat sine = sine_from(turn.z), spread = root(mul_add(turn.x, turn.x, turn.y * turn.y));
    const vmask has_azimuth = less(vf(0), spread);
    const vfloat signed_sine = flip_sign(sine, bits_of(turn.x));
    const vfloat u = pick(has_projection, mul_add(a, turn.z, -b * signed_sine) / length,
                          pick(has_azimuth, turn.x / spread, vf(1))),
                 v = pick(has_projection, mul_add(a, signed_sine, b * turn.z) / length,
                          pick(has_azimuth, turn.y / spread, vf(0)));
    return normal == 0 ? (Vector){vf(0), u, v} : normal == 1 ? (Vector){u, vf(0), v} : (Vector){u, v, vf(0)};
}

#endif
