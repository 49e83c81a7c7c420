/* The Bessel function J0, from correctly rounded operations. The polynomials are least-squares fits at
 * Chebyshev's nodes. */
#ifndef TURBID_LANES_BESSEL_H
#define TURBID_LANES_BESSEL_H

#include "lanes/math.h"

/* J0(2 pi t), for t from 0 to 1/2. */
INLINE vfloat bessel_near(vfloat t) {
    const vfloat square = t * t;
    vfloat q = linear(square, -6.4109664f, 1.49895597f);
    q = mul_add(q, square, vf(16.4582043f));
    q = mul_add(q, square, vf(-26.7040329f));
    q = mul_add(q, square, vf(24.3522263f));
    q = mul_add(q, square, vf(-9.86960411f));
    return mul_add(q, square, vf(1));
}

/* The distance from the nearest whole number, with its sign, for t up to 2^22. */
INLINE vfloat part_of_turn(vfloat t) { return t - (t + 0x1.8p23f - 0x1.8p23f); }

/* J0(2 pi t) = modulus cos(2 pi (t - 1/8 + lead)) / sqrt(t), for t from 1/2. Whole turns are taken off
 * exactly, before anything is added. */
INLINE vfloat bessel_far(vfloat t) {
    const vfloat inverse = vf(1) / t, square = inverse * inverse;
    vfloat modulus = linear(square, -1.69047564e-06f, 1.00738184e-07f);
    modulus = mul_add(modulus, square, vf(2.00493323e-05f));
    modulus = mul_add(modulus, square, vf(-0.00050351955f));
    modulus = mul_add(modulus, square, vf(0.318309873f));
    vfloat lead = linear(square, 3.04703121e-07f, -1.84882438e-08f);
    lead = mul_add(lead, square, vf(-2.99226645e-06f));
    lead = mul_add(lead, square, vf(4.15473332e-05f));
    lead = mul_add(lead, square, vf(-0.00316625158f));
    const vfloat phase = part_of_turn(minimum(t, vf(0x1p22f))) + mul_add(lead, inverse, vf(-0.125f));
    return modulus * square_root(inverse) * sin_pi(linear(absolute(part_of_turn(phase)), 0.5f, -2));
}

/* J0(2 pi t), for t from 0, within 1e-6. */
INLINE vfloat bessel_j0(vfloat turns) {
    const vfloat border = vf(0.5f);
    return select_float(less(turns, border), bessel_near(minimum(turns, border)),
                        bessel_far(maximum(turns, border)));
}

#endif
