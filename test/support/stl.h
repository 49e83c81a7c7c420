/* Writes closed surfaces for tests, as ASCII STL files in the test's folder. */
#ifndef TURBID_TEST_STL_H
#define TURBID_TEST_STL_H

#include "support/command.h"

#include <check.h>
#include <stdbool.h>
#include <stdio.h>

/* The point of a surface at (i, j), each from 0 to a count. Where the surface closes it must repeat itself
 * exactly. */
typedef void (*SurfacePoints)(int32_t i, int32_t j, double point[3]);

/* Two triangles for each cell of the grid. Returns the file's path. */
static inline const char *stl_write(const char *name, int32_t rows, int32_t columns, SurfacePoints point_at) {
    static const int32_t CORNERS[6][2] = {{0, 0}, {1, 0}, {1, 1}, {0, 0}, {1, 1}, {0, 1}};
    FILE *file = fopen(folder_path(name), "we");
    ck_assert_ptr_nonnull(file);
    fputs("solid test\n", file);
    for (int32_t corner = 0; corner < 6 * rows * columns; corner++) {
        double point[3];
        point_at(corner / 6 / columns + CORNERS[corner % 6][0], corner / 6 % columns + CORNERS[corner % 6][1],
                 point);
        fprintf(file, "%svertex %.17g %.17g %.17g\n%s", corner % 3 ? "" : "facet normal 0 0 0\nouter loop\n",
                point[0], point[1], point[2], corner % 3 == 2 ? "endloop\nendfacet\n" : "");
    }
    fputs("endsolid test\n", file);
    ck_assert_int_eq(fclose(file), 0);
    return folder_path(name);
}

#endif
