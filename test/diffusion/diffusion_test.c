#include "diffusion/diffusion.h"
#include "support/random.h"
#include "support/simulate.h"
#include "support/suite.h"

#include <stdlib.h>

static size_t index_along(const Diffusion *grid, size_t cell, size_t axis) {
    return cell / grid->strides[axis] % grid->cells[axis];
}

/* In a rod with unit conductances and a sink s in each cell, u falls by a factor f a cell: f + 1 / f = 2 + s.
 */
START_TEST(dim_cells_are_as_accurate_as_bright_ones) {
    enum { LENGTH = 60, CELLS = LENGTH * 4 * 4 };
    size_t cells[3] = {4, 4, 4};
    cells[_i] = LENGTH;
    Diffusion rod;
    ck_assert(diffusion_create(&rod, cells));
    double field[CELLS];
    for (size_t cell = 0; cell < CELLS; cell++) {
        rod.sinks[cell] = 0.5;
        for (size_t axis = 0; axis < 3; axis++)
            rod.conductances[axis][cell] = index_along(&rod, cell, axis) + 1 < cells[axis];
        field[cell] = index_along(&rod, cell, (size_t)_i) == 0;
    }
    diffusion_prepare(&rod, NULL);
    diffusion_solve(&rod, field, field);
    for (size_t i = 0; i <= 40; i++) assert_close(field[i * rod.strides[_i]], ldexp(1, -(int)i), 0.02);
    diffusion_free(&rod);
}
END_TEST

static void link_cells(const double *field, size_t a, size_t b, double conductance, double *sources) {
    sources[a] += conductance * (field[a] - field[b]);
    sources[b] += conductance * (field[b] - field[a]);
}

/* The sources are worked out from a field that is chosen first. */
START_TEST(it_solves_random_equations_with_periodic_walls) {
    TestRandom random = {.seed = (uint64_t)_i};
    size_t cells[3];
    for (size_t axis = 0; axis < 3; axis++) cells[axis] = 1 + random_below(&random, 7);
    Diffusion grid;
    ck_assert(diffusion_create(&grid, cells));
    double exact[343], sources[343] = {0}, found[343];
    for (size_t cell = 0; cell < grid.count; cell++) exact[cell] = random_between(&random, 1, 1.1);
    for (size_t cell = 0; cell < grid.count; cell++) {
        grid.sinks[cell] = random_between(&random, 1, 3);
        sources[cell] += grid.sinks[cell] * exact[cell];
        for (size_t axis = 0; axis < 3; axis++) {
            const size_t at = index_along(&grid, cell, axis), stride = grid.strides[axis];
            const bool is_last = at + 1 == cells[axis];
            const double conductance = random_between(&random, 0, 1.5);
            (is_last ? grid.wraps : grid.conductances)[axis][cell] = conductance;
            link_cells(exact, cell, is_last ? cell - at * stride : cell + stride, conductance, sources);
        }
    }
    diffusion_prepare(&grid, NULL);
    diffusion_solve(&grid, sources, found);
    for (size_t cell = 0; cell < grid.count; cell++) assert_close(found[cell], exact[cell], 0.005);
    diffusion_free(&grid);
}
END_TEST

SUITE(diffusion) {
    tcase_add_loop_test(tests, dim_cells_are_as_accurate_as_bright_ones, 0, 3);
    tcase_add_loop_test(tests, it_solves_random_equations_with_periodic_walls, 0, 10);
}
