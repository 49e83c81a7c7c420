/* A mesh from MMC's text files, from HDF5, from arrays and from an earlier result. */
#include "h5/array.h"
#include "support/inputs.h"
#include "support/meshes.h"
#include "support/random.h"
#include "support/suite.h"
#include "support/summary.h"

#include <math.h>

#define assert_ok(call) ck_assert_msg(call, "%s", error.message)
#define COUNT(array) (int)(sizeof(array) / sizeof *(array))
#define SCENE                                                                                                \
    "units: mm\nphotons: 200\nmedia: {a: {mua: 0.1, mus: 1, n: 1}, b: {mua: 1, mus: 2, n: 1.4}}\n"           \
    "source: {type: pencil, position: [0.3, 0.2, 0]}\n"                                                      \
    "geometry: {type: mesh, labels: {1: a, 2: b}, %s}\n"
#define DAT "nodes: node_m.dat, elements: elem_m.dat"
#define NODES "1 5\n1 0 0 0\n2 1 0 0\n3 0 1 0\n4 0 0 1\n5 1 1 1.5\n"
#define ELEMENTS "1 2\n1 1 2 3 4 1\n2 2 3 4 5 2\n"

static TurbidError error;

typedef struct {
    char text[VOLUME_DIGEST_SIZE];
} Digest;

static Input *input_with(const char *keys) {
    char text[1000];
    snprintf(text, sizeof text, SCENE, keys);
    Input *input = input_parse(folder_path("s.yaml"), text, &error);
    assert_ok(input);
    return input;
}

/* Of the nodes, the elements and their tissues. Empty after a refusal. Frees the input. */
static Digest digest_of_input(Input *input) {
    Digest digest = {""};
    InputRuns runs;
    if (input_read(input, &runs, &error))
        memcpy(digest.text, runs.items->scene.geometry.digest, sizeof digest);
    runs_free(&runs);
    input_free(input);
    return digest;
}

static Digest digest_of(const char *keys) {
    const Digest digest = digest_of_input(input_with(keys));
    assert_ok(*digest.text);
    return digest;
}

static void assert_gives(Input *input, Digest wanted) {
    const Digest digest = digest_of_input(input);
    assert_ok(*digest.text);
    ck_assert_str_eq(digest.text, wanted.text);
}

static void assert_refused(Input *input, const char *cause) {
    ck_assert_msg(!*digest_of_input(input).text, "no refusal for '%s'", cause);
    ck_assert_int_eq(error.status, TURBID_BAD_INPUT);
    ck_assert_msg(strstr(error.message, cause), "'%s' lacks '%s'", error.message, cause);
}

static Digest digest_of_texts(const char *nodes, const char *elements) {
    folder_write("node_m.dat", nodes);
    folder_write("elem_m.dat", elements);
    return digest_of(DAT);
}

START_TEST(text_may_be_saved_in_any_way) {
    const Digest clean = digest_of_texts(NODES, ELEMENTS);
    const Digest typed =
        digest_of_texts("\xef\xbb\xbf"
                        "1\t5\r\n\r\n1\t -0.0E+00 0 0\r\n2 1. 0 0  \r\n3 0 +1 0\r\n4 0 0 1e0\r\n5 1 1 .15e1",
                        "\n4 2\r1 1.0 2 3 4 1\r7 2 3 4 5.000e+00 2\r\r\x1a");
    ck_assert_str_eq(typed.text, clean.text);
    folder_write("elem_m.dat", "1 2\n0 0 1 2 3 1\n1 1 2 3 4 2\n");
    assert_gives(input_with(DAT ", first_node: 0"), clean);
}
END_TEST

START_TEST(labels_are_1_by_default_and_outside_below_that) {
    const Digest ones = digest_of_texts(NODES, "1 2\n1 1 2 3 4 1\n2 2 3 4 5 1\n"),
                 outside = digest_of_texts(NODES, "1 2\n1 1 2 3 4 1\n2 2 3 4 5 0\n");
    ck_assert_str_ne(ones.text, outside.text);
    folder_write("elem_m.dat", "1 2\n1 1 2 3 4\n2 2 3 4 5\n");
    assert_gives(input_with(DAT), ones);
    folder_write("elem_m.dat", "1 2\n1 1 2 3 4 1\n2 2 3 4 5 -1\n");
    assert_gives(input_with(DAT), outside);
}
END_TEST

static const char *const BAD_TEXTS[][3] = {
    {"", ELEMENTS, "node_m.dat: it is empty"},
    {"0 0 0\n1 0 0\n", ELEMENTS, "line 1: expected MMC's header: 1 and the count of nodes"},
    {"1 400000000\n1 0 0 0\n", ELEMENTS, "line 1: the file is cut off"},
    {"1 2\n1 0 0 0\n2 0,5 0 0\n", ELEMENTS, "line 3: expected a number, not '0,5', which has a comma"},
    {"1 2\n1 0 0 0\n2 nan 0 0\n", ELEMENTS, "line 3: expected a number, not 'nan'"},
    {"1 2\n1 0 0 0\n3 1 0 0\n", ELEMENTS, "line 3: expected number 2, not 3"},
    {NODES "6 1 1 1\n", ELEMENTS, "line 7: more follows the header's 5 nodes"},
    {NODES, "1 3\n1 1 2 3 4 1\n2 2 3 4 5 2      \n", "line 3: the file is cut off after 2 of 3 elements"},
    {NODES, "1 2\n1 1 2 3 4 1\n2 2 3 4 5", "line 3: expected 6 numbers, not 5"},
    {NODES, "1 2\n1 1 2 3 4 1\n2 2 3 4 6 1\n", "line 3: element 2 has node 6, but the nodes go from 1 to 5"},
    {NODES, "1 1\n1 0 2 3 4 1\n", "element 1 has node 0,"},
    {NODES, "1 1\n1 -1 2 3 4 1\n", "element 1 has node -1,"},
    {NODES, "1 1\n1 1.5 2 3 4 1\n", "element 1 has node 1.5,"},
    {NODES, "1 1\n1 4294967297 2 3 4 1\n", "element 1 has node 4294967297,"},
    {NODES, "1 1\n1 1 2 3 4 65537\n", "element 1 has label 65537"},
    {NODES, "1 1\n1 1 2 3 4 1.5\n", "element 1 has label 1.5"},
    {NODES, "1 1\n1 1 2 3 4 3\n", "label 3, first in element 1, has no medium"},
    {NODES, "10 1\n1 1 2 3 4 1 2 3 4 5 5 1\n", "turbid lacks elements of 10 nodes"}};

START_TEST(bad_text_is_named_by_its_line) {
    for (int i = 0; i < COUNT(BAD_TEXTS); i++) {
        folder_write("node_m.dat", BAD_TEXTS[i][0]);
        folder_write("elem_m.dat", BAD_TEXTS[i][1]);
        assert_refused(input_with(DAT), BAD_TEXTS[i][2]);
    }
}
END_TEST

enum { MOST_ROWS = 200 };

typedef struct {
    uint64_t rows, columns;
    double values[MOST_ROWS * 5];
} Table;

static Table transposed(const Table *table) {
    Table turned = {.rows = table->columns, .columns = table->rows};
    for (uint64_t i = 0; i < table->rows * table->columns; i++)
        turned.values[i % table->columns * table->rows + i / table->columns] = table->values[i];
    return turned;
}

typedef enum { PLAIN, FORTRAN, MATLAB, STORAGES } Storage;

static void add_dataset(Container *file, const char *name, const Table *table, Storage storage) {
    const Table stored = storage == PLAIN ? *table : transposed(table);
    const Array array = array_create(file, file->root, name, TYPE_DOUBLE,
                                     (Shape){2, {stored.rows, stored.columns}}, storage == MATLAB);
    array_write(file, &array, (Range){0, stored.rows * stored.columns}, stored.values);
    if (storage == MATLAB) attribute_write(file, array.dataset, "MATLAB_class", TYPE_UINT8, &(uint8_t){1});
    release(file, array.dataset);
}

/* The tables are the nodes, the elements and the labels. One whose name is NULL is left out. */
static void write_hdf5(const char *const names[3], const Table tables[3], Storage storage) {
    remove(folder_path("m.h5"));
    Container file = container_create(folder_path("m.h5"));
    for (size_t i = 0; i < 3; i++)
        if (names[i]) add_dataset(&file, names[i], &tables[i], storage);
    ck_assert(container_close(&file));
}

static Input *input_of_arrays(const char *keys, const Table tables[3], size_t count) {
    static const char *const KEYS[] = {"geometry.nodes", "geometry.elements", "geometry.element_labels"};
    Input *input = input_with(keys);
    for (size_t i = 0; i < count; i++) {
        const Table *table = &tables[i];
        const ArrayView view = {table->values,
                                ELEMENT_FLOAT64,
                                table->columns == 1 ? 1 : 2,
                                {table->rows, table->columns},
                                {(int64_t)table->columns * 8, 8}};
        assert_ok(document_set_array(input_document(input, 0), KEYS[i], &view, &error));
    }
    return input;
}

static uint16_t two_layers(const double point[3]) { return point[2] < 1 ? 1 : 2; }

static void fill_tables(const Image *image, double first, uint64_t columns, Table tables[3]) {
    const Mesh *mesh = &image->mesh;
    tables[0] = (Table){.rows = mesh->node_count, .columns = 3};
    tables[1] = (Table){.rows = mesh->element_count, .columns = columns};
    tables[2] = (Table){.rows = mesh->element_count, .columns = 1};
    memcpy(tables[0].values, mesh->nodes, mesh->node_count * sizeof *mesh->nodes);
    for (uint64_t row = 0; row < mesh->element_count; row++) {
        tables[2].values[row] = image->labels[row];
        for (uint64_t i = 0; i < columns; i++)
            tables[1].values[row * columns + i] = i < 4 ? first + mesh->elements[row][i] : image->labels[row];
    }
}

START_TEST(every_form_of_a_mesh_gives_the_same) {
    static const char *const NAMES[][3] = {
        {"nodes", "elements", "labels"}, {"node", "elem", "elemprop"}, {"p", "t", "r"}};
    TestRandom random = {.seed = 1};
    for (uint64_t trial = 0; trial < 4 * (uint64_t)STORAGES; trial++) {
        const uint32_t across = 1 + (uint32_t)random_below(&random, 3);
        Image image = box_mesh(&(BoxMesh){{across, 2, 3}, 1, 0.1, trial, two_layers});
        mesh_write_dat(&image, "m");
        const Digest wanted = digest_of(DAT);
        const bool has_fifth = trial % 2;
        Table tables[3];
        fill_tables(&image, (double)(trial / 2 % 2), 4 + has_fifth, tables);
        image_free(&image);
        assert_gives(input_of_arrays("", tables, has_fifth ? 2 : 3), wanted);
        const Storage storage = (Storage)(trial / 4);
        write_hdf5(NAMES[has_fifth], tables, storage);
        assert_gives(input_with("file: m.h5"), wanted);
        assert_gives(input_with("nodes: node_m.dat, elements: m.h5"), wanted);
        write_hdf5(NAMES[2], tables, storage);
        assert_gives(
            input_with("file: m.h5, nodes_dataset: p, elements_dataset: t, element_labels_dataset: r"),
            wanted);
        assert_gives(input_with(DAT ", element_labels: m.h5, element_labels_dataset: r"), wanted);
    }
}
END_TEST

#define SIX_NODES                                                                                            \
    {                                                                                                        \
        6, 3, { 9, 9, 9, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1, 7, 7, 7 }                                       \
    }

START_TEST(a_key_settles_what_the_indices_leave_open) {
    const Table tables[3] = {SIX_NODES, {1, 4, {1, 2, 3, 4}}},
                from_one[3] = {SIX_NODES, {1, 4, {2, 3, 4, 5}}};
    assert_refused(input_of_arrays("", tables, 2), "may count from 0 or from 1; say which with 'first_node'");
    const Digest wanted = digest_of_input(input_of_arrays("first_node: 0", tables, 2));
    assert_gives(input_of_arrays("first_node: 1", from_one, 2), wanted);
    assert_refused(input_of_arrays("first_node: 2", tables, 2), "geometry.first_node: expected 0 or 1");
}
END_TEST

static const struct {
    Table tables[3];
    const char *cause;
} BAD_TABLES[] = {
    {{SIX_NODES, {2, 4, {1, 2, 3, 6, 0, 1, 2, 3}}}, "element 1 has node 0 and element 0 has node 6"},
    {{SIX_NODES, {2, 4, {0, 1, 2, 3, 1, 2, 3, 7}}}, "element 1 has node 7, but the nodes go from 0 to 5"},
    {{SIX_NODES, {2, 4, {1, 2, 3, 6, 1, 2, 3, -1}}}, "element 2 has node -1, but the nodes go from 1 to 6"},
    {{SIX_NODES, {1, 4, {0, 1, 2, NAN}}}, "element 0 has node nan"},
    {{SIX_NODES, {1, 3, {0, 1, 2}}}, "its shape is 1 x 3, but it must have a row of 4 nodes"},
    {{SIX_NODES, {1, 4, {0, 1, 2, 3}}, {2, 1, {1, 1}}}, "it must list a label for each of 1 elements"},
    {{SIX_NODES, {1, 4, {0, 1, 2, 3}}, {1, 1, {0.5}}}, "element 0 has label 0.5"},
    {{{4, 4, {1, 0, 0, 0, 2, 1, 0, 0, 3, 0, 1, 0, 4, 0, 0, 1}}, {1, 4, {0, 1, 2, 3}}},
     "its first column numbers the nodes"}};

START_TEST(bad_tables_are_named_by_their_element) {
    for (int i = 0; i < COUNT(BAD_TABLES); i++) {
        const Table *tables = BAD_TABLES[i].tables;
        assert_refused(input_of_arrays("", tables, tables[2].rows ? 3 : 2), BAD_TABLES[i].cause);
        write_hdf5((const char *[]){"node", "elem", tables[2].rows ? "labels" : NULL}, tables, MATLAB);
        assert_refused(input_with("file: m.h5"), BAD_TABLES[i].cause);
    }
}
END_TEST

START_TEST(missing_and_conflicting_parts_are_named) {
    const Table tables[3] = {SIX_NODES, {1, 5, {0, 1, 2, 3, 1}}, {1, 1, {2}}};
    write_hdf5((const char *[]){"nodes", "elements", "labels"}, tables, PLAIN);
    assert_refused(input_with("file: m.h5"), "element 0 has label 2 here, but 1 in its fifth column");
    assert_refused(input_with("nodes: m.h5"),
                   "the key 'elements', or a 'file' with the whole mesh, is missing");
    assert_refused(input_with("file: m.h5, nodes_dataset: p"), "it has no dataset 'p'");
    write_hdf5((const char *[]){"nodes", "t", NULL}, tables, PLAIN);
    assert_refused(input_with("file: m.h5"), "name another with 'elements_dataset'");
    folder_write("node_m.dat", NODES);
    assert_refused(input_with("file: node_m.dat"), "it is not an HDF5 file");
    assert_refused(input_with(DAT), "elem_m.dat: No such file");
    assert_refused(input_of_arrays("nodes_dataset: p", tables, 2),
                   "'nodes' is an array, which has no datasets");
}
END_TEST

START_TEST(a_result_runs_again_and_no_output_replaces_a_mesh) {
    char text[1000];
    snprintf(text, sizeof text, SCENE, DAT);
    folder_write("s.yaml", text);
    folder_write("node_m.dat", NODES);
    folder_write("elem_m.dat", "1 2\n1 2 1 3 4 1\n2 2 3 4 5 2\n");
    const Command first = succeeded(command_run(TURBID " run s.yaml --json"));
    const Command again = succeeded(command_run(TURBID " check s.yaml >stored.yaml && rm *.dat && " TURBID
                                                       " run stored.yaml --set geometry.file=s.h5 --json"));
    ck_assert(same_digest(first, again));
    assert_stopped(command_run(TURBID " run stored.yaml --set geometry.file=s.h5 -o s.h5 --force"), 2,
                   "s.h5");
    Input *input = input_with("file: s.h5");
    assert_ok(document_apply(input_document(input, 0), (Settings){(const char *[]){"units=cm"}, 1}, &error));
    assert_refused(input, "it is a result in mm");
}
END_TEST

SUITE(mesh_file) {
    tcase_add_test(tests, text_may_be_saved_in_any_way);
    tcase_add_test(tests, labels_are_1_by_default_and_outside_below_that);
    tcase_add_test(tests, bad_text_is_named_by_its_line);
    tcase_add_test(tests, every_form_of_a_mesh_gives_the_same);
    tcase_add_test(tests, a_key_settles_what_the_indices_leave_open);
    tcase_add_test(tests, bad_tables_are_named_by_their_element);
    tcase_add_test(tests, missing_and_conflicting_parts_are_named);
    tcase_add_test(tests, a_result_runs_again_and_no_output_replaces_a_mesh);
}
