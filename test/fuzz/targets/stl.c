/* An STL file, binary or ASCII. */
#include "formats/stl/stl.h"
#include "fuzz/checks.h"

#include <math.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    sandbox_write("named", bytes, size);
    Triangles triangles = {0};
    TurbidError error;
    if (stl_read(sandbox_path("named").text, &triangles, &error)) {
        demand(triangles.count && triangles.count % 2 == 0, "a closed surface has an even count of triangles",
               "");
        for (uint64_t i = 0; i < 9 * triangles.count; i++)
            demand(fabs(triangles.corners[i / 9][i / 3 % 3][i % 3]) <= MAX_LENGTH, "a corner is out of range",
                   "");
    } else
        check_refusal(&error);
    free(triangles.corners);
    return 0;
}
