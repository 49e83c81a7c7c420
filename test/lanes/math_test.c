#include "lanes/bessel.h"
#include "lanes/math.h"
#include "lanes/random.h"
#include "scene/reach.h"
#include "support/suite.h"

#include <stdio.h>
#include <stdlib.h>

enum { UNIFORMS = 1 << 23 };

static float nth_uniform(uint32_t n) { return uniform(n << 9); }

static double exact_minus_log(double a) { return -log(a); }
static double exact_mean_decay(double t) { return -expm1(-t) / t; }
static double exact_log_ratio(double y) { return -log1p(-y) / y; }
static double exact_sin_pi(double h) { return sin(M_PI * h); }
static double exact_cos_pi(double h) { return cos(M_PI * h); }
static double exact_j0(double turns) { return j0(2 * M_PI * turns); }

static const struct {
    const char *name;
    float (*ours)(float);
    double (*exact)(double);
    float from, to;
    bool is_relative;
    double bound;
} POLYNOMIALS[] = {
    {"minus_log", minus_log, exact_minus_log, 0, 1, true, 4e-7},
    {"mean_decay", mean_decay, exact_mean_decay, 0, 0.5f, true, 2e-7},
    {"log_ratio", log_ratio, exact_log_ratio, 0, 0.39346934f, true, 1.5e-6},
    {"sin_pi", sin_pi, exact_sin_pi, -0.5f, 0.5f, false, 1e-6},
    {"cos_pi", cos_pi, exact_cos_pi, -0.5f, 0.5f, false, 2e-7},
    {"bessel_j0", bessel_j0, exact_j0, 0, 3, false, 1e-6},
};

START_TEST(polynomials_match_libm) {
    double worst = 0;
    for (uint32_t n = 0; n < UNIFORMS; n++) {
        const float a = POLYNOMIALS[_i].from + (POLYNOMIALS[_i].to - POLYNOMIALS[_i].from) * nth_uniform(n);
        const double exact = POLYNOMIALS[_i].exact(a);
        const double error =
            fabs(POLYNOMIALS[_i].ours(a) - exact) / (POLYNOMIALS[_i].is_relative ? exact : 1);
        if (error > worst || isnan(error)) worst = error;
    }
    if (getenv("SHOW_ERRORS")) fprintf(stderr, "%s: %.2g\n", POLYNOMIALS[_i].name, worst);
    ck_assert_msg(worst < POLYNOMIALS[_i].bound, "%s is off by %.2g", POLYNOMIALS[_i].name, worst);
}
END_TEST

START_TEST(the_bessel_function_holds_far_out) {
    ck_assert_float_eq(bessel_j0(0), 1);
    ck_assert_float_eq(bessel_j0(INFINITY), 0);
    for (uint32_t i = 0; i < 2000; i++) {
        const float turns = powf(1.01f, (float)i);
        ck_assert_double_eq_tol(bessel_j0(turns), exact_j0(turns),
                                (turns < 0x1p22f ? 1e-6 : 1) / sqrt((double)turns));
    }
}
END_TEST

START_TEST(uniforms_are_symmetric_and_never_0_or_1) {
    ck_assert_float_eq(uniform(0), 0x1p-24f);
    ck_assert_float_eq(uniform(UINT32_MAX), 1 - 0x1p-24f);
}
END_TEST

static double share_of_hops_beyond(double depth) {
    uint32_t count = 0;
    for (uint32_t n = 0; n < UNIFORMS; n++) count += minus_log(nth_uniform(n)) >= depth;
    return (double)count / UNIFORMS;
}

/* Too rare to sample, so this counts every draw. */
START_TEST(redrawn_hops_keep_the_exponential_tail) {
    const double longest = medium_longest_hop(&(Medium){.mus = 1}), depth = 15 * _i;
    const double chance = pow(share_of_hops_beyond(longest), floor(depth / longest)) *
                          share_of_hops_beyond(fmod(depth, longest));
    ck_assert_double_eq_tol(chance * exp(depth), 1, 1e-4);
}
END_TEST

SUITE(math) {
    tcase_add_loop_test(tests, polynomials_match_libm, 0, sizeof POLYNOMIALS / sizeof *POLYNOMIALS);
    tcase_add_test(tests, the_bessel_function_holds_far_out);
    tcase_add_test(tests, uniforms_are_symmetric_and_never_0_or_1);
    tcase_add_loop_test(tests, redrawn_hops_keep_the_exponential_tail, 1, 3);
}
