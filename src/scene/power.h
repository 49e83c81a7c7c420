/* Logarithms and powers by their series, since libm's last bits differ between machines. */
#ifndef TURBID_SCENE_POWER_H
#define TURBID_SCENE_POWER_H

#include <math.h>
#include <stdint.h>

/* Of a positive number: ln m = 2 artanh((m - 1) / (m + 1)), with m near 1. */
static inline double series_log(double x) {
    int exponent;
    (void)frexp(x * M_SQRT1_2, &exponent);
    const double mantissa = ldexp(x, -exponent), ratio = (mantissa - 1) / (mantissa + 1);
    double sum = 0;
    for (uint32_t term = 13; term--;) sum = 1.0 / (2 * term + 1) + sum * ratio * ratio;
    return 2 * ratio * sum + exponent * M_LN2;
}

/* Of a positive base, where the result is within the range of a double. */
static inline double series_power(double base, double power) {
    const double logarithm = power * series_log(base), twos = round(logarithm / M_LN2);
    const double rest = logarithm - twos * M_LN2;
    double sum = 1;
    for (uint32_t term = 16; term; term--) sum = 1 + sum * rest / term;
    return ldexp(sum, (int)twos);
}

#endif
