/* STL files, and what makes their triangles a closed surface. */
#include "formats/stl/stl.h"
#include "load/files.h"
#include "support/command.h"
#include "support/random.h"
#include "support/suite.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define COUNT(array) (int)(sizeof(array) / sizeof *(array))

enum { FACES = 8, ROOM = 64 };

typedef struct {
    uint32_t count;
    float corners[ROOM][3][3];
} Polyhedron;

static TurbidError error;

/* Half of its triangles face inwards, and half of its zeros are negative. */
static Polyhedron octahedron(float radius) {
    Polyhedron solid = {.count = FACES};
    for (uint32_t face = 0; face < FACES; face++)
        for (uint32_t i = 0; i < 9; i++)
            solid.corners[face][i / 3][i % 3] =
                (i / 3 == i % 3 ? radius : 0) * (face >> i % 3 & 1 ? -1.F : 1.F);
    return solid;
}

static void write_binary(const Polyhedron *solid, const char *title) {
    FILE *file = fopen(folder_path("a.stl"), "wbe");
    fprintf(file, "%-80s", title);
    fwrite(&solid->count, sizeof solid->count, 1, file);
    for (size_t i = 0; i < solid->count; i++) {
        fwrite((const float[3]){NAN, NAN, NAN}, sizeof(float[3]), 1, file);
        fwrite(solid->corners[i], sizeof solid->corners[i], 1, file);
        fputs("\xff\x7f", file);
    }
    fclose(file);
}

/* Triangle n, counted from 1, starts on line 7 n - 5. */
static void write_ascii(const Polyhedron *solid, const char *start, const char *end) {
    FILE *file = fopen(folder_path("a.stl"), "wbe");
    fprintf(file, "%ssolid a name%s", start, end);
    for (size_t i = 0; i < solid->count; i++) {
        fprintf(file, " facet normal nan nan nan%s  OUTER LOOP%s", end, end);
        for (const float(*at)[3] = solid->corners[i]; at < solid->corners[i] + 3; at++)
            fprintf(file, "\tvertex %.17g %.17E\t%.17g%s", (double)(*at)[0], (double)(*at)[1],
                    (double)(*at)[2], end);
        fprintf(file, "  endloop%s endfacet%s", end, end);
    }
    fputs("endsolid", file);
    fclose(file);
}

static void assert_reads_as(const Polyhedron *solid) {
    Triangles triangles = {0};
    ck_assert_msg(stl_read(folder_path("a.stl"), &triangles, &error), "%s", error.message);
    ck_assert_uint_eq(triangles.count, solid->count);
    bool is_same = true;
    for (size_t i = 0; i < 9 * triangles.count; i++)
        is_same &=
            triangles.corners[i / 9][i / 3 % 3][i % 3] == (double)solid->corners[i / 9][i / 3 % 3][i % 3];
    ck_assert(is_same);
    free(triangles.corners);
}

static void assert_refused(const char *cause) {
    Triangles triangles = {0};
    ck_assert(!stl_read(folder_path("a.stl"), &triangles, &error) && error.status == TURBID_BAD_INPUT);
    ck_assert_msg(strstr(error.message, cause), "'%s' lacks '%s'", error.message, cause);
    free(triangles.corners);
}

START_TEST(every_form_gives_the_same_triangles) {
    const Polyhedron solid = octahedron(0.1F);
    write_binary(&solid, "a title");
    assert_reads_as(&solid);
    write_binary(&solid, "solid a\nfacet normal 0 0 1\n");
    assert_reads_as(&solid);
    static const char *const ENDS[] = {"\n", "\r\n", "\r", " \n\n"};
    for (int i = 0; i < COUNT(ENDS); i++) {
        write_ascii(&solid, i % 2 ? "\xef\xbb\xbf" : "", ENDS[i]);
        assert_reads_as(&solid);
    }
}
END_TEST

START_TEST(solids_may_share_faces_and_triangles_without_area_are_dropped) {
    Polyhedron twice = octahedron(2);
    memcpy(twice.corners[FACES], twice.corners[0], FACES * sizeof *twice.corners);
    twice.count = 2 * FACES;
    const Polyhedron once = octahedron(2);
    write_ascii(&once, "", "\n");
    char *text;
    ck_assert(asprintf(&text, "%s\n%s\n", folder_read("a.stl"), folder_read("a.stl")) > 0);
    folder_write("a.stl", text);
    free(text);
    assert_reads_as(&twice);
    Polyhedron padded = {FACES + 1, {{{1, 2, 3}, {4, 5, 6}, {1, 2, 3}}}};
    memcpy(padded.corners[1], once.corners[0], FACES * sizeof *once.corners);
    write_binary(&padded, "");
    assert_reads_as(&once);
}
END_TEST

START_TEST(any_moved_corner_or_missing_triangle_opens_the_surface) {
    TestRandom random = {.seed = 1};
    for (size_t trial = 0; trial < 50; trial++) {
        Polyhedron solid = octahedron((float)random_between(&random, 0.1, 100));
        const uint64_t face = random_below(&random, FACES);
        float *coordinate = &solid.corners[face][random_below(&random, 3)][random_below(&random, 3)];
        if (trial % 2)
            *coordinate = nextafterf(*coordinate, INFINITY);
        else
            memmove(solid.corners[face], solid.corners[--solid.count], sizeof *solid.corners);
        write_binary(&solid, "");
        assert_refused("so the surface is open");
    }
}
END_TEST

START_TEST(a_fault_is_named_by_its_triangle) {
    Polyhedron solid = octahedron(1);
    solid.count--; /* the first neighbour of the last is the fourth */
    write_binary(&solid, "");
    assert_refused("triangle 4 lacks a neighbour at its edge from [-1, 0, 0] to [0, -1, 0]");
    write_ascii(&solid, "", "\r\n");
    assert_refused("line 23: triangle 4 lacks");
    solid.corners[2][1][1] = NAN;
    write_binary(&solid, "");
    assert_refused("triangle 3 has y = nan");
    write_ascii(&solid, "", "\n");
    assert_refused("line 19: expected a number, not 'NAN'");
    solid.corners[2][1][1] = 2e9F;
    write_ascii(&solid, "", "\n");
    assert_refused("line 16: triangle 3 has y = 2e+09");
    write_binary(&(Polyhedron){0}, "");
    assert_refused("it has no triangle");
}
END_TEST

START_TEST(a_file_that_is_cut_anywhere_is_refused) {
    const Polyhedron solid = octahedron(1);
    write_ascii(&solid, "", "\n");
    const off_t size = _i ? 84 + 50 * FACES : (off_t)strlen(folder_read("a.stl"));
    if (_i) write_binary(&solid, "solid");
    for (off_t left = size - 1; left >= 0; left -= 7) {
        ck_assert(truncate(folder_path("a.stl"), left) == 0);
        assert_refused(_i && left >= 84 ? "it is cut off: a binary STL of 8 triangles has 484 bytes" : "");
    }
}
END_TEST

START_TEST(too_many_triangles_are_refused_unread) {
    FILE *file = fopen(folder_path("a.stl"), "wbe");
    fprintf(file, "%80s", "");
    fwrite(&(uint32_t){MAX_TRIANGLES + 1}, sizeof(uint32_t), 1, file);
    fclose(file);
    ck_assert(truncate(folder_path("a.stl"), 84 + (off_t)50 * (MAX_TRIANGLES + 1)) == 0);
    assert_refused("at most 10000000 triangles");
}
END_TEST

static const char *const BAD_TEXTS[][2] = {
    {"", "it is empty"},
    {"ply\nformat ascii 1.0\n", "line 1: expected 'solid', not 'ply'"},
    {"solid\nfacet\nouter loop\nvertex 0,5 0 0\n", "line 4: expected a number, not '0,5', which has a comma"},
    {"solid\nfacet\nouter loop\nvertex 0 0\n", "line 4: a vertex has 3 numbers, not 2"},
    {"solid\nfacet\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 1 1 0\nvertex 0 1 0\n",
     "line 7: expected 'endloop', not 'vertex'"},
    {"solid\nfacet\n", "line 2: it is cut off; expected 'outer loop'"}};

START_TEST(bad_text_is_named_by_its_line) {
    for (int i = 0; i < COUNT(BAD_TEXTS); i++) {
        folder_write("a.stl", BAD_TEXTS[i][0]);
        assert_refused(BAD_TEXTS[i][1]);
    }
}
END_TEST

static bool read_as_array(const Polyhedron *solid, uint64_t corners, Triangles *triangles) {
    const ArrayView view = {solid->corners, ELEMENT_FLOAT32, 3, {solid->count, corners, 3}, {36, 12, 4}};
    const Node name = {NODE_TEXT, {.name = "scene"}, .array = number_array_create(&view, &error)};
    free(triangles->corners);
    const bool ok = surface_file_read(&(Reader){.error = &error}, &name, triangles);
    number_array_release(name.array);
    return ok;
}

START_TEST(an_array_counts_its_triangles_from_0) {
    Polyhedron solid = octahedron(2);
    Triangles triangles = {0};
    ck_assert(read_as_array(&solid, 3, &triangles) && triangles.count == FACES);
    ck_assert_double_eq(triangles.corners[FACES - 1][1][1], -2);
    solid.count--;
    ck_assert(!read_as_array(&solid, 3, &triangles) && strstr(error.message, "triangle 3 lacks a neighbour"));
    ck_assert(!read_as_array(&solid, 2, &triangles) && strstr(error.message, "the shape (n, 3, 3)"));
    free(triangles.corners);
}
END_TEST

SUITE(stl) {
    tcase_add_test(tests, an_array_counts_its_triangles_from_0);
    tcase_add_test(tests, every_form_gives_the_same_triangles);
    tcase_add_test(tests, solids_may_share_faces_and_triangles_without_area_are_dropped);
    tcase_add_test(tests, any_moved_corner_or_missing_triangle_opens_the_surface);
    tcase_add_test(tests, a_fault_is_named_by_its_triangle);
    tcase_add_loop_test(tests, a_file_that_is_cut_anywhere_is_refused, 0, 2);
    tcase_add_test(tests, too_many_triangles_are_refused_unread);
    tcase_add_test(tests, bad_text_is_named_by_its_line);
}
