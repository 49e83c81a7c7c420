/* Minimax polynomials in place of libm, whose last bits differ between machines. */
#ifndef TURBID_LANES_MATH_H
#define TURBID_LANES_MATH_H

#include "lanes/lanes.h"

/* Polynomials are built of these pairs of terms, which a processor works on side by side. */
INLINE vfloat linear(vfloat x, float constant, float slope) { return mul_add(x, vf(slope), vf(constant)); }

/* -log(a), for a normal a > 0. */
INLINE vfloat minus_log(vfloat a) {
    const uint32_t root_half = 0x3f3504f3;
    const vuint shifted = bits_of(a) - root_half;
    const vfloat f = from_bits((shifted & 0x7fffff) + root_half) - 1.0f;
    const vfloat square = f * f;
    const vfloat high =
        mul_add(linear(f, -0.161805004f, 0.100823767f), square, linear(f, -0.199068829f, 0.172432244f));
    const vfloat low = mul_add(linear(f, -0.333347142f, 0.249712288f), f, vf(0.500003219f));
    const vfloat rest = mul_add(mul_add(high, square * f, low), square, -f);
    return mul_add(to_float((vint)shifted >> 23), vf(-0.693147181f), rest);
}

/* (1 - exp(-t)) / t, for t from 0 to 1/2. */
INLINE vfloat mean_decay(vfloat t) {
    const vfloat square = t * t;
    const vfloat high = mul_add(square, vf(0.00682357606f), linear(t, 0.166568115f, -0.0410579257f));
    return mul_add(high, square, linear(t, 1, -0.499995023f));
}

/* exp(-t), for t from 0; at least 2^-100. */
INLINE vfloat decay(vfloat t) {
    const vfloat halvings = minimum(t * 1.44269504f, vf(100));
    const vuint whole = truncated(halvings);
    const vfloat half_rest = (halvings - to_float((vint)whole)) * 0.346573590f;
    const vfloat factor = mul_add(-half_rest, mean_decay(half_rest), vf(1));
    return factor * factor * from_bits((127 - whole) << 23);
}

/* -log(1 - y) / y, for y from 0 to 1 - exp(-1/2). */
INLINE vfloat log_ratio(vfloat y) {
    const vfloat square = y * y;
    const vfloat high =
        mul_add(linear(y, -0.0102222804f, 0.55095917f), square, linear(y, 0.328970134f, 0.296776116f));
    return mul_add(high, square, linear(y, 1, 0.500129938f));
}

/* sin(pi h) and cos(pi h), for h from -1/2 to 1/2. */
INLINE vfloat sin_pi(vfloat h) {
    const vfloat square = h * h;
    vfloat q = mul_add(square, vf(-0.55463618f), vf(2.54189897f));
    q = mul_add(q, square, vf(-5.16714287f));
    return h * mul_add(q, square, vf(3.14158201f));
}

INLINE vfloat cos_pi(vfloat h) {
    const vfloat square = h * h;
    vfloat q = mul_add(square, vf(0.220080659f), vf(-1.33209383f));
    q = mul_add(q, square, vf(4.05845118f));
    q = mul_add(q, square, vf(-4.93479538f));
    return mul_add(q, square, vf(1));
}

typedef struct {
    vfloat cosine, sine;
} Phasor;

/* At an angle in whole turns. From 2^22 turns on, single precision holds no fraction of one. */
INLINE Phasor phasor(vfloat turns) {
    const vfloat bounded = maximum(minimum(turns, vf(0x1p22f)), vf(-0x1p22f));
    const vfloat part = bounded - (bounded + 0x1.8p23f - 0x1.8p23f), half_sine = sin_pi(part);
    return (Phasor){mul_add(half_sine * -2.0f, half_sine, vf(1)), half_sine * 2.0f * cos_pi(part)};
}

/* In radians, for t from 0 to 1. */
INLINE vfloat arc_tangent(vfloat t) {
    const vfloat square = t * t;
    vfloat q = linear(square, -0.0161657367f, 0.0028662257f);
    q = mul_add(mul_add(q, square, vf(0.0429096138f)), square, vf(-0.0752896400f));
    q = mul_add(mul_add(q, square, vf(0.1065626393f)), square, vf(-0.1420889944f));
    q = mul_add(mul_add(q, square, vf(0.1999355085f)), square, vf(-0.3333314528f));
    return t * mul_add(q, square, vf(1));
}

/* A running sum that keeps what rounding would lose: its value is high + low. Adding zero changes nothing. */
typedef struct {
    vfloat high, low;
} Compensated;

INLINE Compensated add_product(Compensated sum, vfloat a, vfloat b) {
    const vfloat addend = mul_add(a, b, sum.low), high = sum.high + addend;
    return (Compensated){high, addend - (high - sum.high)};
}

INLINE Compensated select_compensated(vmask mask, vfloat yes, Compensated no) {
    return (Compensated){select_float(mask, yes, no.high), select_float(mask, vf(0), no.low)};
}

typedef struct {
    vfloat x, y, z;
} Vector;

INLINE Vector vector_of(const float a[3]) { return (Vector){vf(a[0]), vf(a[1]), vf(a[2])}; }
INLINE vfloat dot(Vector a, Vector b) { return mul_add(a.x, b.x, mul_add(a.y, b.y, a.z * b.z)); }
INLINE Vector scaled(Vector a, vfloat factor) { return (Vector){a.x * factor, a.y * factor, a.z * factor}; }

INLINE Vector add_scaled(Vector from, Vector along, vfloat distance) {
    return (Vector){mul_add(along.x, distance, from.x), mul_add(along.y, distance, from.y),
                    mul_add(along.z, distance, from.z)};
}

INLINE Vector select_vector(vmask mask, Vector yes, Vector no) {
    return (Vector){select_float(mask, yes.x, no.x), select_float(mask, yes.y, no.y),
                    select_float(mask, yes.z, no.z)};
}

#define EACH_AXIS(axis) UNROLL(3) for (int32_t axis = 0; (axis) < 3; (axis)++)

INLINE vfloat component(Vector a, int32_t axis) {
    if (axis == 0) return a.x;
    return axis == 1 ? a.y : a.z;
}

INLINE void set_component(Vector *a, int32_t axis, vmask lanes, vfloat value) {
    if (axis == 0) a->x = select_float(lanes, value, a->x);
    if (axis == 1) a->y = select_float(lanes, value, a->y);
    if (axis == 2) a->z = select_float(lanes, value, a->z);
}

/* One lane of a Vector. */
typedef struct {
    float at[3];
} Triple;

INLINE Triple triple_of(const Vector *a, uint32_t lane) {
    return (Triple){{float_of(&a->x, lane), float_of(&a->y, lane), float_of(&a->z, lane)}};
}

INLINE float dot_of(const float a[3], const float b[3]) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

INLINE Triple moved(Triple from, const float along[3], float distance) {
    EACH_AXIS(axis) from.at[axis] += along[axis] * distance;
    return from;
}

/* For a vector whose length is already close to 1: one Newton step. */
INLINE Vector renormalised(Vector a) { return scaled(a, mul_add(dot(a, a), vf(-0.5f), vf(1.5f))); }

#endif
