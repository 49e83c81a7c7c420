/* The Stokes vectors of transmitted orders. */
#include "support/rcwa.h"

#include <complex.h>

#ifdef TURBID_LAPACK

static void assert_fields(const double *polarization, double complex x, double complex y, double tolerance) {
    const double power = creal(conj(x) * x + conj(y) * y);
    ck_assert_double_eq_tol(polarization[0], creal(conj(x) * x - conj(y) * y) / power, tolerance);
    ck_assert_double_eq_tol(polarization[1], 2 * creal(conj(x) * y) / power, tolerance);
    ck_assert_double_eq_tol(polarization[2], 2 * cimag(conj(x) * y) / power, tolerance);
}

/* Fresnel's t_p / t_s is 1 / cos(incidence - refraction). */
START_TEST(a_flat_interface_follows_fresnel) {
    Sample sample = lines();
    sample.layers[0] = (GratingLayer){.thickness = 0.2, .n = AIR};
    sample.grating.light = (PlaneWave){0.6, 60, 45.0 * _i, 30};
    const Answer answer = solve(sample);
    const double bend = M_PI / 3 - asin(sin(M_PI / 3) / 1.5);
    assert_fields(ORDER(answer, 0, 0).polarization, cos(M_PI / 6) / cos(bend), sin(M_PI / 6), 1e-12);
}

/* Airy's sum for a film between air and glass, at normal incidence. */
static double complex through_film(double n, double waves) {
    const double top = (1 - n) / (1 + n), bottom = (n - 1.5) / (n + 1.5);
    const double complex phase = cexp(2 * M_PI * I * n * waves);
    return (1 + top) * (1 + bottom) * phase / (1 + top * bottom * phase * phase);
}

/* Fine lines are a film with the mean permittivity along them, which is y, and the harmonic mean across. So y
 * lags, and V is positive. The means are wrong by the order of period / wavelength, which is 1/600. */
START_TEST(fine_lines_retard_as_a_birefringent_film) {
    Sample sample = lines();
    sample.grating.period[0] = 0.001;
    sample.shapes[0][0].width = 0.0005;
    sample.grating.light = (PlaneWave){0.6, 0, 30.0 * _i, 45 - 30.0 * _i};
    const Answer answer = solve(sample);
    const double across = sqrt(2 / (1 + 1 / 2.25)), along = sqrt((1 + 2.25) / 2);
    assert_fields(ORDER(answer, 0, 0).polarization, through_film(across, 0.5 / 0.6),
                  through_film(along, 0.5 / 0.6), 1.0 / 600);
    ck_assert_double_gt(ORDER(answer, 0, 0).polarization[2], 0.4);
}

/* A slight tilt breaks the mirrors, by which the solver otherwise splits its work. */
START_TEST(mirrors_keep_the_phases_of_orders) {
    Sample sample = _i % 2 ? lines() : cones(2);
    sample.layers[0].slices = 1;
    sample.grating.light = (PlaneWave){0.4, _i / 2 ? 20 : 0, _i / 4 ? 90 : 0, 35};
    const Answer mirrored = solve(sample);
    sample.grating.light.theta += 1e-6;
    sample.grating.light.phi += 1e-6;
    const Answer tilted = solve(sample);
    size_t compared = 0;
    for (size_t i = 0; i < (size_t)SIDE * SIDE; i++) {
        const Efficiency one = mirrored.orders[i / SIDE][i % SIDE], other = tilted.orders[i / SIDE][i % SIDE];
        compared += one.transmitted > 1e-6;
        for (size_t j = 0; j < 3 && one.transmitted > 1e-6; j++)
            ck_assert_double_eq_tol(one.polarization[j], other.polarization[j], 1e-4);
    }
    ck_assert_uint_ge(compared, 5);
}

SUITE(order_polarization) {
    tcase_add_loop_test(tests, a_flat_interface_follows_fresnel, 0, 5);
    tcase_add_loop_test(tests, fine_lines_retard_as_a_birefringent_film, 0, 4);
    tcase_add_loop_test(tests, mirrors_keep_the_phases_of_orders, 0, 6);
}

#else
START_TEST(it_needs_openblas) { skip_test("turbid was built without OpenBLAS"); }

SUITE(order_polarization) { tcase_add_test(tests, it_needs_openblas); }
#endif
