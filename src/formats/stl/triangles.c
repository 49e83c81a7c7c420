/* What makes triangles a closed surface, wherever they come from. */
#include "base/hash.h"
#include "base/memory.h"
#include "base/text.h"
#include "formats/stl/stl.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* For each triangle: its line, and at most 12 slots of the table of edges. */
enum { SCRATCH_BYTES = sizeof(uint64_t) + 12 * sizeof(uint32_t) };

bool triangles_reserve(Triangles *triangles, uint64_t count, TurbidError *error) {
    if (count > MAX_TRIANGLES) return refuse(error, "a surface may have at most %d triangles", MAX_TRIANGLES);
    TRY(memory_check_input(count * (sizeof *triangles->corners + SCRATCH_BYTES), error));
    double(*corners)[3][3] = reallocarray(triangles->corners, count + 1, sizeof *corners);
    if (corners) triangles->corners = corners;
    return corners || fail(error, "out of memory for the surface");
}

static Text triangle_name(TriangleNumbers numbers, uint64_t triangle) {
    Text name = {0};
    if (numbers.lines)
        text_list(&name, "line %" PRIu64 ": triangle %" PRIu64, numbers.lines[triangle],
                  numbers.first + triangle);
    else
        text_list(&name, "triangle %" PRIu64, numbers.first + triangle);
    return name;
}

static bool check_coordinates(const Triangles *triangles, TriangleNumbers numbers, TurbidError *error) {
    for (uint64_t i = 0; i < 9 * triangles->count; i++) {
        double *coordinate = &triangles->corners[i / 9][i / 3 % 3][i % 3];
        *coordinate += 0.0; /* turns -0 into 0 */
        if (!(fabs(*coordinate) <= MAX_LENGTH))
            return refuse(error, "%s has %c = %g, but a coordinate must be from %g to %g",
                          triangle_name(numbers, i / 9).chars, "xyz"[i % 3], *coordinate, -MAX_LENGTH,
                          MAX_LENGTH);
    }
    return true;
}

static int compare_points(const double one[3], const double other[3]) {
    const size_t i = one[0] != other[0] ? 0 : one[1] != other[1] ? 1 : 2;
    return (one[i] > other[i]) - (one[i] < other[i]);
}

static bool has_equal_corners(const Triangles *triangles, uint64_t triangle) {
    double(*corners)[3] = triangles->corners[triangle];
    return !compare_points(corners[0], corners[1]) || !compare_points(corners[1], corners[2]) ||
           !compare_points(corners[2], corners[0]);
}

/* The same for either direction. */
typedef struct {
    double ends[2][3];
} Edge;

/* Edge 3 t + i starts at corner i of triangle t. */
static Edge edge_at(const Triangles *triangles, uint32_t number) {
    const double *from = triangles->corners[number / 3][number % 3],
                 *to = triangles->corners[number / 3][(number + 1) % 3];
    const bool is_rising = compare_points(from, to) < 0;
    Edge edge;
    memcpy(edge.ends[!is_rising], from, sizeof *edge.ends);
    memcpy(edge.ends[is_rising], to, sizeof *edge.ends);
    return edge;
}

static bool is_same_edge(Edge one, Edge other) {
    return !compare_points(one.ends[0], other.ends[0]) && !compare_points(one.ends[1], other.ends[1]);
}

/* A slot of the hash table holds 2 (n + 1) for the edge first seen as number n, plus 1 while an odd number of
 * triangles has it. */
static void count_edge(const Triangles *triangles, uint32_t number, uint32_t *slots, uint64_t mask) {
    const Edge edge = edge_at(triangles, number);
    uint64_t place = XXH3_64bits(&edge, sizeof edge) & mask;
    while (slots[place] && !is_same_edge(edge, edge_at(triangles, slots[place] / 2 - 1)))
        place = (place + 1) & mask;
    slots[place] = (slots[place] ? slots[place] : 2 * (number + 1)) ^ 1;
}

static bool check_closed(const Triangles *triangles, TriangleNumbers numbers, TurbidError *error) {
    uint64_t size = 1;
    while (size < 6 * triangles->count) size *= 2;
    uint32_t *slots = calloc(size, sizeof *slots), open = UINT32_MAX;
    if (!slots) return fail(error, "out of memory for the surface");
    for (uint32_t number = 0; number < 3 * triangles->count; number++)
        if (!has_equal_corners(triangles, number / 3)) count_edge(triangles, number, slots, size - 1);
    for (uint64_t i = 0; i < size; i++)
        if (slots[i] % 2 && slots[i] / 2 - 1 < open) open = slots[i] / 2 - 1;
    free(slots);
    if (open == UINT32_MAX) return true;
    const Edge edge = edge_at(triangles, open);
    return refuse(error,
                  "%s lacks a neighbour at its edge from [%.9g, %.9g, %.9g] to [%.9g, %.9g, %.9g], so the "
                  "surface is open",
                  triangle_name(numbers, open / 3).chars, edge.ends[0][0], edge.ends[0][1], edge.ends[0][2],
                  edge.ends[1][0], edge.ends[1][1], edge.ends[1][2]);
}

bool triangles_finish(Triangles *triangles, TriangleNumbers numbers, TurbidError *error) {
    TRY(check_coordinates(triangles, numbers, error));
    TRY(check_closed(triangles, numbers, error));
    uint64_t kept = 0;
    for (uint64_t i = 0; i < triangles->count; i++)
        if (!has_equal_corners(triangles, i))
            memmove(triangles->corners[kept++], triangles->corners[i], sizeof *triangles->corners);
    triangles->count = kept;
    return kept || refuse(error, "it has no triangle with three different corners");
}
