/* Tables of numbers, as people and spreadsheets save them. */
#include "load/input.h"
#include "support/command.h"
#include "support/inputs.h"
#include "support/scenes.h"
#include "support/suite.h"

#include <stdio.h>
#include <string.h>

#define START INFINITE("mua: 1, mus: 1")
#define PATTERN "source: {type: rectangle, edge_1: [1, 0, 0], edge_2: [0, 1, 0], pattern: t.csv}\n"
#define ORDERS "source: {type: grating, orders: t.csv}\n"

/* Returns the message of a refusal, or "". */
static const char *read_with(const char *yaml, const char *table, Scene *scene) {
    static TurbidError error;
    folder_write("s.yaml", yaml);
    folder_write("t.csv", table);
    return scene_from_file(folder_path("s.yaml"), (Settings){0}, scene, &error) ? "" : error.message;
}

static void assert_table(const NumberTable *table, size_t rows, size_t columns, const double *values) {
    ck_assert(table && table->rows == rows && table->columns == columns);
    for (size_t i = 0; i < rows * columns; i++) ck_assert_double_eq(table->values[i], values[i]);
}

static const char *const ORDER_FILES[][2] = {
    {"-20.5 90 0.25\n0 0 0.5\n", ""},
    {"Power,Phi (deg),Theta (deg)\n0.25,90,-20.5\n0.5,0,0\n", ""},
    {"phi\ttheta\tefficiency\n90\t\u221220,5\t0,25\n0\t0\t0,5\n", ""},
    {"Etched by 10 %, in rad\n,theta,phi,power,notes\n,deg,deg,-\n,-20.5,90,0.25,a; b\n,0,0,0.5\n", ""},
    {",power,theta,phi\n0,0.25,-20.5,90\n1,0.5,0,0\n", ""},
    {"\tpower\ttheta\tphi\n0\t0.25\t-20.5\t90\n1\t0.5\t0\t0\n", ""},
    {"theta (rad),phi (rad),power\n0.3,0,0.5\n", "degrees"},
    {"theta,phi,power\ndeg,deg,%\n0,0,0.5\n", "shares of 1"},
};

START_TEST(orders_follow_their_header) {
    Scene scene;
    const char *message = read_with(START ORDERS, ORDER_FILES[_i][0], &scene), *wanted = ORDER_FILES[_i][1];
    ck_assert_msg(*wanted ? strstr(message, wanted) != NULL : !*message, "'%s'", message);
    if (!*wanted) assert_table(&scene.sources->orders, 2, 3, (const double[]){-20.5, 90, 0.25, 0, 0, 0.5});
    scene_free(&scene);
}
END_TEST

static const char *const GROUPED_FILES[][2] = {
    {"\"1,234,567.5\",0.5\n", ""},       {"1.234.567,5;0,5\n", ""},
    {"1\u00a0234\u202f567,5;0,5\n", ""}, {"\"1,23.5\",0.5\n", "has a comma"},
    {"\"1,234\",0.5\n", "has a comma"},  {"1,234.5;1,500\n", "use one mark"},
    {"1.234,5;1.500\n", "use one mark"},
};

START_TEST(grouped_digits_are_read_where_they_have_one_meaning) {
    Scene scene;
    const char *message = read_with(START PATTERN, GROUPED_FILES[_i][0], &scene),
               *wanted = GROUPED_FILES[_i][1];
    ck_assert_msg(*wanted ? strstr(message, wanted) != NULL : !*message, "'%s'", message);
    if (!*wanted) assert_table(&scene.sources->pattern, 1, 2, (const double[]){1234567.5, 0.5});
    scene_free(&scene);
}
END_TEST

/* Every combination of separator, line end, quoting and title. */
START_TEST(any_dialect_gives_the_same_numbers) {
    static const char *const SEPARATORS[] = {",", ", ", ";", "\t", "  ", " \t"}, *const ENDS[] = {
                                                                                     "\n", "\r\n", "\r"};
    static const double VALUES[] = {0.5, 0, 12, 3e-5, 7.25, 1};
    for (size_t dialect = 0; dialect < 72; dialect++) {
        const char *separator = SEPARATORS[dialect % 6], *end = ENDS[dialect / 6 % 3],
                   *quote = dialect / 18 % 2 ? "\"" : "";
        char text[256];
        int32_t used = snprintf(text, sizeof text, "%s%s", dialect / 36 ? "\"My\" mask" : "", end);
        for (size_t i = 0; i < 6; i++)
            used += snprintf(text + used, sizeof text - (size_t)used, "%s%g%s%s", quote, VALUES[i], quote,
                             i % 3 == 2 ? end : separator);
        Scene scene;
        ck_assert_str_eq(read_with(START PATTERN, text, &scene), "");
        assert_table(&scene.sources->pattern, 2, 3, VALUES);
        scene_free(&scene);
    }
}
END_TEST

START_TEST(a_first_row_of_missing_numbers_is_no_header) {
    Scene scene;
    ck_assert_ptr_nonnull(strstr(read_with(START PATTERN, "NaN,NaN\n1,2\n", &scene), "t.csv:1: 'NaN'"));
    ck_assert_ptr_nonnull(strstr(read_with(START PATTERN, "#N/A,#N/A\n1,2\n", &scene), "t.csv:1: '#N/A'"));
}
END_TEST

static const char *const INDEXED_FILES[][2] = {
    {"\"\",\"V1\",\"V2\"\n\"1\",1,3\n\"2\",2,5\n", ""},
    {"\"V1\" \"V2\"\n\"1\" 1 3\n\"2\" 2 5\n", ""},
    {",0,1\n0,1,3\n1,2,5\n", ""},
    {"\t0\t1\n0\t1\t3\n1\t2\t5\n", ""},
    {"\tMask\n\t1\t3\n\t2\t5\n", ""},
    {"a,b\n1,3\n2,5\n", ""},
    {",a,b\n,1,3\n,2,5\n", ""},
    {",a,b\n1,1,3\n7,2,5\n", "t.csv:2: column 1 has no heading"},
};

START_TEST(an_index_is_no_column_of_pixels) {
    Scene scene;
    const char *message = read_with(START PATTERN, INDEXED_FILES[_i][0], &scene),
               *wanted = INDEXED_FILES[_i][1];
    ck_assert_msg(*wanted ? strstr(message, wanted) != NULL : !*message, "'%s'", message);
    if (!*wanted) assert_table(&scene.sources->pattern, 2, 2, (const double[]){1, 3, 2, 5});
    scene_free(&scene);
}
END_TEST

static const char *const PHASE_FILES[][2] = {
    {"Scattering angle\n0 9\n90 1\n180 2\n", ""},
    {"deg,angle_pdf\n0,9\n90,1\n180,2\n", ""},
    {"p,angle\n9,0\n1,90\n2,180\n", ""},
    {",p,angle\n0,9,0\n1,1,90\n2,2,180\n", ""},
    {",p\n0,9\n90,1\n180,2\n", ""},
    {"angle,p,notes\n0,9,\"a\" b\n90,1,\"\n120,1,\"\n180,2,x\n", "t.csv:3: the quotation mark in column 3"},
};

START_TEST(a_phase_table_keeps_its_rows_and_columns) {
    Scene scene;
    const char *message = read_with(INFINITE("mua: 1, mus: 1, phase_table: t.csv") "source: {type: pencil}\n",
                                    PHASE_FILES[_i][0], &scene),
               *wanted = PHASE_FILES[_i][1];
    ck_assert_msg(*wanted ? strstr(message, wanted) != NULL : !*message, "'%s'", message);
    if (!*wanted) assert_table(&scene.media->phase_table, 3, 2, (const double[]){0, 9, 90, 1, 180, 2});
    scene_free(&scene);
}
END_TEST

SUITE(table_file) {
    tcase_add_loop_test(tests, an_index_is_no_column_of_pixels, 0,
                        sizeof INDEXED_FILES / sizeof *INDEXED_FILES);
    tcase_add_loop_test(tests, a_phase_table_keeps_its_rows_and_columns, 0,
                        sizeof PHASE_FILES / sizeof *PHASE_FILES);
    tcase_add_test(tests, a_first_row_of_missing_numbers_is_no_header);
    tcase_add_loop_test(tests, orders_follow_their_header, 0, sizeof ORDER_FILES / sizeof *ORDER_FILES);
    tcase_add_loop_test(tests, grouped_digits_are_read_where_they_have_one_meaning, 0,
                        sizeof GROUPED_FILES / sizeof *GROUPED_FILES);
    tcase_add_test(tests, any_dialect_gives_the_same_numbers);
}
