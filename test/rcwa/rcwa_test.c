#include "support/random.h"
#include "support/rcwa.h"

#include <complex.h>
#include <string.h>

#ifdef TURBID_LAPACK

/* The values come from grcwa; those in p light are extrapolated from 199 and 399 harmonics. */
START_TEST(glass_lines_match_another_solver) {
    static const struct {
        double polarization, within, reflected[5], transmitted[5];
    } known[] = {
        {90, 1e-5, {0, 0.007602, 0.004930, 0.019852, 0}, {0.049281, 0.292148, 0.188981, 0.418766, 0.018440}},
        {0, 1e-4, {0, 0.01174, 0.00493, 0.01160, 0}, {0.04084, 0.30229, 0.28010, 0.33675, 0.01175}}};
    Sample sample = lines();
    sample.grating.light.polarization = known[_i].polarization;
    const Answer answer = solve(sample);
    for (int32_t m = -2; m <= 2; m++) {
        ck_assert_double_eq_tol(ORDER(answer, m, 0).reflected, known[_i].reflected[m + 2], known[_i].within);
        ck_assert_double_eq_tol(ORDER(answer, m, 0).transmitted, known[_i].transmitted[m + 2],
                                known[_i].within);
        ck_assert_double_eq(ORDER(answer, m, 1).transmitted, 0);
    }
    ck_assert_double_eq_tol(lost(answer), 0, 1e-9);
}
END_TEST

/* Lalanne and Hugonin, J. Opt. Soc. Am. A 17, 1033 (2000), as other solvers' tests quote it: order 0 in p
 * light and order -1 in s light, with 21, 41 and 81 harmonics, and the exact value in p light. */
START_TEST(metal_lines_match_published_values) {
    static const double p[] = {0.84211, 0.84425, 0.84677}, s[] = {0.76227, 0.73857, 0.73485};
    Sample sample = lines();
    sample.grating.n_below = sample.shapes[0][0].n = METAL;
    sample.layers[0].thickness = 1;
    for (size_t i = 0; i < 3; i++) {
        sample.grating.orders = UINT64_C(10) << i;
        sample.grating.light = (PlaneWave){1, 30, 0, 90};
        ck_assert_double_eq_tol(ORDER(solve(sample), -1, 0).reflected, s[i], 1e-5);
        sample.grating.light.polarization = 0;
        ck_assert_double_eq_tol(ORDER(solve(sample), 0, 0).reflected, p[i], 1e-5);
    }
    sample.grating.orders = 80;
    ck_assert_double_eq_tol(ORDER(solve(sample), 0, 0).reflected, 0.84848, 1e-3);
}
END_TEST

/* Airy's sum for one film, lit from air. */
static Efficiency film(const Sample *sample, bool is_p) {
    const ComplexIndex media[] = {AIR, sample->layers[0].n, sample->grating.n_below};
    const PlaneWave light = sample->grating.light;
    double complex q[3], y[3];
    for (size_t i = 0; i < 3; i++) {
        const double complex n = media[i].n + I * media[i].k;
        q[i] = csqrt(n * n - pow(sin(light.theta * M_PI / 180), 2));
        y[i] = is_p ? n * n / q[i] : q[i];
    }
    const double complex top = (y[0] - y[1]) / (y[0] + y[1]), bottom = (y[1] - y[2]) / (y[1] + y[2]),
                         phase = cexp(2 * M_PI * I * q[1] * sample->layers[0].thickness / light.wavelength),
                         echoes = 1 + top * bottom * phase * phase;
    return (Efficiency){.reflected = pow(cabs((top + bottom * phase * phase) / echoes), 2),
                        .transmitted = pow(cabs((1 + top) * (1 + bottom) * phase / echoes), 2) * creal(y[2]) /
                                       creal(y[0])};
}

START_TEST(films_follow_airy) {
    TestRandom random = {.seed = 1};
    for (int32_t i = 0; i < 60; i++) {
        Sample sample = i % 2 ? lines() : cones(3);
        sample.layers[0] =
            (GratingLayer){.thickness = random_between(&random, 0, i % 3 ? 1 : 0.04),
                           .n = i % 3 ? (ComplexIndex){random_between(&random, 0.5, 3), 0} : METAL};
        if (i % 5 == 0) sample.grating.n_below.k = 2;
        const double angle = i % 4 < 2 ? 90.0 * (i % 4) : random_between(&random, 0, 180),
                     share = pow(cos(angle * M_PI / 180), 2);
        sample.grating.light = (PlaneWave){0.6, random_between(&random, 0, 89), i % 7 * 45.0, angle};
        const Answer answer = solve(sample);
        const Efficiency p = film(&sample, true), s = film(&sample, false);
        ck_assert_double_eq_tol(answer.total.reflected, share * p.reflected + (1 - share) * s.reflected,
                                1e-12);
        ck_assert_double_eq_tol(answer.total.transmitted, share * p.transmitted + (1 - share) * s.transmitted,
                                1e-12);
        ck_assert_uint_eq(answer.solved + answer.reused, 0);
    }
}
END_TEST

/* The first orders graze above, in two uniform layers and, in half of the cases, below. */
START_TEST(grazing_orders_are_the_limit_of_their_neighbours) {
    Sample sample = _i % 2 ? lines() : cones(2);
    sample.grating.light = (PlaneWave){sample.grating.period[0], 0, 0, 35};
    if (_i & 2) sample.grating.n_below = AIR;
    if (_i & 4) sample.shapes[0][0].center[0] = sample.shapes[0][0].center[1] = 0.1;
    sample.grating.layer_count = 4;
    sample.layers[2] = sample.layers[0];
    sample.shapes[2][0] = sample.shapes[0][0];
    sample.layers[1] = sample.layers[3] = (GratingLayer){.thickness = 0.7, .n = AIR};
    const Answer grazing = solve(sample);
    ck_assert_double_eq_tol(lost(grazing), 0, 1e-9);
    for (int32_t side = -1; side < 2; side += 2) {
        sample.grating.light.wavelength = sample.grating.period[0] * (1 + side * 1e-15);
        const Answer near = solve(sample);
        ck_assert_double_eq_tol(lost(near), 0, 1e-9);
        ck_assert_double_lt(difference(grazing, near), 1e-4);
    }
}
END_TEST

START_TEST(light_may_graze_in_a_gap_or_pass_a_blank_pattern) {
    Sample sample = lines();
    sample.grating.light = (PlaneWave){1, 0, 0, 40};
    sample.grating.n_below = sample.shapes[0][0].n = AIR;
    ck_assert_double_eq_tol(solve(sample).total.transmitted, 1, 1e-12);
    /* At the critical angle the field in the gap is linear in z, which gives T in closed form. */
    sample.grating.n_above = sample.grating.n_below = (ComplexIndex){2, 0};
    sample.grating.light = (PlaneWave){1, 30, 0, 90};
    ck_assert_double_eq_tol(solve(sample).total.transmitted, 1 / (1 + 3 * M_PI * M_PI / 4), 1e-12);
}
END_TEST

START_TEST(thick_layers_are_stable) {
    Sample sample = _i % 2 ? lines() : cones(2);
    sample.grating.light = (PlaneWave){0.633, 20, _i & 2 ? 25 : 0, 45};
    sample.shapes[0][0].center[0] = 0.07;
    sample.layers[0].thickness = 5000;
    const Answer whole = solve(sample);
    ck_assert_double_eq_tol(lost(whole), 0, 1e-9);
    sample.layers[0].n = sample.shapes[0][0].n = METAL;
    sample.shapes[0][0].n.n = 1;
    ck_assert_double_eq(solve(sample).total.transmitted, 0);
}
END_TEST

/* A staircase that thickens towards +x bends light that way. */
START_TEST(a_blazed_grating_favours_the_thick_side) {
    Sample sample = lines();
    sample.grating = (Grating){.period = {10, 0},
                               .n_above = AIR,
                               .n_below = GLASS,
                               .layer_count = 3,
                               .light = {0.5, 0, 0, 90},
                               .orders = 40};
    for (size_t i = 0; i < 3; i++) {
        const double width = 2.5 * (double)(i + 1);
        sample.layers[i] = (GratingLayer){.thickness = 0.25, .n = AIR, .shape_count = 1};
        sample.shapes[i][0] =
            (Motif){.type = MOTIF_LINE, .center = {5 - width / 2}, .width = width, .n = GLASS};
    }
    /* Scalar theory gives four steps 8 / pi^2 of what the surface passes. */
    ck_assert_double_eq_tol(ORDER(solve(sample), 1, 0).transmitted, 0.96 * 8 / (M_PI * M_PI), 0.05);
}
END_TEST

/* With Laurent's rule alone, these differ by over 3e-3. */
START_TEST(pillars_converge_within_a_few_orders) {
    Sample sample = cones(3);
    sample.grating.light.theta = 0;
    sample.shapes[0][0] = (Motif){.type = MOTIF_DISK, .radius = 0.15, .n = {2, 0}};
    const double rough = solve(sample).total.reflected;
    sample.grating.orders = 7;
    ck_assert_double_eq_tol(rough, solve(sample).total.reflected, 5e-4);
}
END_TEST

START_TEST(equal_slices_are_solved_once) {
    Sample sample = cones(2);
    sample.grating.layer_count = 3;
    sample.layers[2] = sample.layers[1] = sample.layers[0];
    sample.shapes[2][0] = sample.shapes[0][0];
    sample.shapes[1][0] = (Motif){.type = MOTIF_DISK, .radius = 0.22, .n = GLASS};
    const Answer answer = solve_with(sample, NULL, 3);
    ck_assert_uint_eq(answer.solved, 7 + 1);
    ck_assert_uint_eq(answer.reused, 7 + 6);
    sample.shapes[2][0].top_radius += 1e-14;
    ck_assert_double_lt(difference(answer, solve(sample)), 1e-10);
}
END_TEST

#else

START_TEST(it_needs_openblas) { skip_test("turbid was built without OpenBLAS"); }
END_TEST

START_TEST(a_build_without_lapack_says_so) {
    TurbidError error;
    ck_assert(!solver_open(&error));
    ck_assert_ptr_nonnull(strstr(error.message, "liblapacke-dev"));
}
END_TEST

#endif

START_TEST(memory_is_counted_without_overflow) {
    Motif disk = {.type = MOTIF_DISK, .radius = 0.2, .n = {1.5, 0}};
    GratingLayer layer = {.thickness = 1, .n = {1, 0}, .slices = 1, .shapes = &disk, .shape_count = 1};
    Grating grating = {.period = {1, 1},
                       .n_above = {1, 0},
                       .layers = &layer,
                       .layer_count = 1,
                       .light = {0.6, 10, 20, 0},
                       .orders = 10};
    const uint64_t matrix = UINT64_C(882) * 882 * 16;
    ck_assert_uint_gt(solver_bytes(&grating, 1), 8 * matrix);
    ck_assert_uint_lt(solver_bytes(&grating, 1), 24 * matrix);
    ck_assert_uint_eq(solver_bytes(&grating, 64), solver_bytes(&grating, 1));
    grating.orders = UINT64_MAX;
    ck_assert_uint_eq(solver_bytes(&grating, 1), UINT64_MAX);
}
END_TEST

SUITE(rcwa) {
    tcase_add_test(tests, memory_is_counted_without_overflow);
#ifdef TURBID_LAPACK
    tcase_add_loop_test(tests, glass_lines_match_another_solver, 0, 2);
    tcase_add_test(tests, metal_lines_match_published_values);
    tcase_add_test(tests, films_follow_airy);
    tcase_add_loop_test(tests, grazing_orders_are_the_limit_of_their_neighbours, 0, 8);
    tcase_add_test(tests, light_may_graze_in_a_gap_or_pass_a_blank_pattern);
    tcase_add_loop_test(tests, thick_layers_are_stable, 0, 4);
    tcase_add_test(tests, a_blazed_grating_favours_the_thick_side);
    tcase_add_test(tests, pillars_converge_within_a_few_orders);
    tcase_add_test(tests, equal_slices_are_solved_once);
#else
    tcase_add_test(tests, it_needs_openblas);
    tcase_add_test(tests, a_build_without_lapack_says_so);
#endif
}
