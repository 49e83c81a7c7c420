#include "analysis/figure/isolines.h"
#include "support/suite.h"

#include <math.h>
#include <stdlib.h>

enum { BINS = 40, CELLS = BINS * BINS };

/* exp(-r) on -10..10 has the circle r = -ln(level). A bright speck in a corner adds an island. Linear
 * interpolation of r over a bin h errs by at most h^2 / 8r. */
START_TEST(a_fading_spot_has_circles_that_carry_the_label) {
    const double radius = 2.1 + 0.7 * _i, width = 20.0 / BINS;
    double values[CELLS];
    for (size_t cell = 0; cell < CELLS; cell++) {
        const size_t column = cell % BINS, row = cell / BINS;
        values[cell] = exp(-hypot(((double)column + 0.5) * width - 10, ((double)row + 0.5) * width - 10));
    }
    values[BINS + 1] = 1;
    const FigureAxis axis = {.from = -10, .to = 10, .bins = BINS};
    const Figure map = {.across = axis, .up = axis, .values = values};
    Contour contour = {.level = exp(-radius)};
    ck_assert(isolines_trace(&map, &contour));
    ck_assert_uint_eq(contour.lines.count, contour.longest_count + 4);
    const double tolerance = width * width / (8 * (radius - width));
    double length = 0;
    for (size_t i = 0; i < contour.longest_count; i++) {
        const Segment *line = &contour.lines.segments[i];
        ck_assert_double_eq_tol(hypot(line->from[0], line->from[1]), radius, tolerance);
        length += hypot(line->to[0] - line->from[0], line->to[1] - line->from[1]);
    }
    ck_assert_double_eq_tol(length / (2 * M_PI), radius, 2 * tolerance);
    isolines_place_labels(&map, &contour, 1);
    ck_assert_double_eq_tol(hypot(contour.label_at[0], contour.label_at[1]), radius, tolerance);
    free(contour.lines.segments);
}
END_TEST

SUITE(isolines) { tcase_add_loop_test(tests, a_fading_spot_has_circles_that_carry_the_label, 0, 8); }
