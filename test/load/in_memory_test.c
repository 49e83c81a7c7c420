/* Inputs that are built and changed in memory, with arrays in place of files. */
#include "load/input.h"
#include "rcwa/input.h"
#include "support/command.h"
#include "support/suite.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define assert_ok(call) ck_assert_msg(call, "%s", error.message)
#define COUNT(array) (int)(sizeof(array) / sizeof *(array))
#define VOXELS                                                                                               \
    "units: mm\nmedia: {a: {mua: 0.1, mus: 1}, b: {mua: 1, mus: 2}}\n"                                       \
    "geometry: {type: voxels, size: [2, 3, 4], spacing: 1, file: v.raw, labels: {1: a, 2: b}}\n"             \
    "source: {type: rectangle, position: [1, 1, 0], width: 1, height: 1}\n"

static TurbidError error;

static Input *parsed(const char *yaml) {
    Input *input = input_parse(folder_path("s.yaml"), yaml, &error);
    assert_ok(input);
    return input;
}

static bool set(Document *document, const char *setting) {
    return document_apply(document, (Settings){&setting, 1}, &error);
}

static Scene scene_of(Input *input) {
    InputRuns runs;
    assert_ok(input_read(input, &runs, &error));
    const Scene scene = runs.items->scene;
    runs.items->scene = (Scene){0};
    runs_free(&runs);
    return scene;
}

/* The text has the volume's digest. Frees both inputs. */
static void assert_same_scene(Input *one, Input *other) {
    Scene scenes[] = {scene_of(one), scene_of(other)};
    input_free(one);
    input_free(other);
    char *texts[] = {scene_to_yaml(&scenes[0]), scene_to_yaml(&scenes[1])};
    ck_assert_str_eq(texts[0], texts[1]);
    for (size_t i = 0; i < 2; i++) {
        free(texts[i]);
        scene_free(&scenes[i]);
    }
}

static uint8_t label_at(size_t x, size_t y, size_t z) { return (x + 2 * y * z) % 3 ? 2 : 1; }

static void write_labels(void) {
    char labels[2 * 3 * 4 + 1] = "";
    for (size_t i = 0; i + 1 < sizeof labels; i++) labels[i] = (char)label_at(i % 2, i / 2 % 3, i / 6);
    folder_write("v.raw", labels);
}

START_TEST(a_scene_is_built_from_nothing) {
    Input *input = input_create("built", &error);
    Document *document = input_document(input, 0);
    assert_ok(set(document, "units=cm"));
    assert_ok(set(document, "seed=18446744073709551615"));
    assert_ok(set(document, "media.null={mus: 1, g: 0.5, n: 2}"));
    assert_ok(set(document, "media.null.mua=0.30000000000000004"));
    assert_ok(set(document, "media.null.musp=3"));
    assert_ok(set(document, "media.null.n=null"));
    assert_ok(set(document, "geometry.type=infinite"));
    assert_ok(set(document, "geometry.medium='null'"));
    assert_ok(set(document, "source.type=pencil"));
    assert_ok(set(document, "source.position=[1, 2, 3]"));
    assert_ok(set(document, "sweep.media.null.mua=[1, 2]"));
    Input *copy = input_copy(input, &error);
    assert_ok(set(document, "sweep=null"));
#define BUILT                                                                                                \
    "units: cm\nseed: 18446744073709551615\nmedia: {'null': {mua: 0.30000000000000004, musp: 3, g: 0.5}}\n"  \
    "geometry: {type: infinite, medium: 'null'}\nsource: {type: pencil, position: [1, 2, 3]}\n"
    assert_same_scene(input, parsed(BUILT));
    assert_same_scene(copy, parsed(BUILT "sweep: {media.null.mua: [1, 2]}"));
}
END_TEST

START_TEST(a_refused_change_changes_nothing) {
    write_labels();
    Input *input = parsed(VOXELS);
    Document *document = input_document(input, 0);
    ck_assert(!set(document, "media.a={mua: "));
    ck_assert(!set(document, "media.c..mua=1"));
    ck_assert(!set(document, "units=\xb5m"));
    ck_assert(!document_set_array(document, "source.pattern", &(ArrayView){0}, &error));
    ck_assert(!set(document, "media.c=null"));
    ck_assert(!document_apply(document, (Settings){(const char *[]){"seed=5", "seed"}, 2}, &error));
    assert_same_scene(input, parsed(VOXELS));
}
END_TEST

START_TEST(a_change_that_the_sweep_overrides_is_refused) {
    write_labels();
    Input *input = parsed(VOXELS "sweep: {media.a.mua: [1, 2]}");
    assert_ok(set(input_document(input, 0), "media.a.mua=3"));
    ck_assert(!input_read(input, &(InputRuns){0}, &error));
    ck_assert_msg(strstr(error.message, "would override"), "%s", error.message);
    assert_ok(document_apply(input_document(input, 0),
                             (Settings){(const char *[]){"sweep.media.a.mua=[4]"}, 1}, &error));
    Scene scene = scene_of(input);
    ck_assert(scene.media[0].mua == 4);
    scene_free(&scene);
    input_free(input);
}
END_TEST

START_TEST(repeated_changes_do_not_pile_up) {
    Input *input = parsed(VOXELS);
    Document *document = input_document(input, 0);
    size_t nodes[10];
    for (int i = 0; i < COUNT(nodes); i++) {
        assert_ok(
            document_apply(document, (Settings){(const char *[]){"media.a={mua: 1, mus: 2}"}, 1}, &error));
        nodes[i] = document->tree.node_count + document->tree.atlas_node_count;
    }
    ck_assert_uint_eq(nodes[9], nodes[1]);
    input_free(input);
}
END_TEST

/* Puts a small whole number at a place that need not be aligned. */
static void put(ElementType type, uint8_t number, char *place) {
#define PUT(Type) memcpy(place, &(Type){(Type)number}, sizeof(Type))
    if (type <= ELEMENT_INT8)
        PUT(uint8_t);
    else if (type <= ELEMENT_INT16)
        PUT(uint16_t);
    else if (type <= ELEMENT_INT32)
        PUT(uint32_t);
    else if (type <= ELEMENT_INT64)
        PUT(uint64_t);
    else if (type == ELEMENT_FLOAT32)
        PUT(float);
    else
        PUT(double);
}

START_TEST(arrays_of_any_type_and_strides_give_what_files_give) {
    write_labels();
    folder_write("p.csv", "1,1,1,1\n1,2,2,1\n1,2,2,1\n");
    const float mua[] = {2, 2, 2, 2, 2, 2};
    FILE *file = fopen(folder_path("mua.raw"), "wbe");
    for (size_t z = 0; z < 4; z++) fwrite(mua, sizeof mua, 1, file);
    fclose(file);
    char bytes[24 * 9];
    const ArrayView labels = {bytes + 18, (ElementType)_i, 3, {2, 3, 4}, {27, -9, 54}};
    for (size_t i = 0; i < 24; i++) {
        const size_t x = i % 2, y = i / 2 % 3, z = i / 6;
        put(labels.type, label_at(x, y, z), bytes + 18 + 27 * x - 9 * y + 54 * z);
    }
    const ArrayView pattern = {labels.data, labels.type, 2, {3, 4}, {-9, 54}};
    const ArrayView twos = {bytes + 18 + 27, labels.type, 3, {2, 3, 4}, {0}};
    Input *arrays = parsed(VOXELS), *files = parsed(VOXELS);
    assert_ok(document_set_array(input_document(arrays, 0), "geometry.file", &labels, &error));
    assert_ok(document_set_array(input_document(arrays, 0), "geometry.mua_file", &twos, &error));
    assert_ok(document_set_array(input_document(arrays, 0), "source.pattern", &pattern, &error));
    memset(bytes, 0, sizeof bytes);
    const char *settings[] = {"geometry.mua_file=mua.raw", "source.pattern=p.csv"};
    assert_ok(document_apply(input_document(files, 0), (Settings){settings, 2}, &error));
    assert_same_scene(arrays, files);
}
END_TEST

START_TEST(arrays_give_phase_functions_and_orders) {
    static const double PHASE[3][2] = {{0, 4}, {90, 1}, {180, 0.5}},
                        ORDERS[2][3] = {{-0.0, 0, 0.5}, {30, 90, 0.25}};
#define GRATING_SOURCE(phase, orders)                                                                        \
    "units: mm\nmedia: {a: {mua: 1, mus: 1" phase "}}\n"                                                     \
    "geometry: {type: layers, layers: [{medium: a, thickness: 1}]}\nsource: {type: grating" orders "}"
    Input *input = parsed(GRATING_SOURCE("", ""));
    Document *document = input_document(input, 0);
    assert_ok(document_set_array(document, "media.a.phase_table",
                                 &(ArrayView){PHASE, ELEMENT_FLOAT64, 2, {3, 2}, {16, 8}}, &error));
    assert_ok(document_set_array(document, "source.orders",
                                 &(ArrayView){ORDERS, ELEMENT_FLOAT64, 2, {2, 3}, {24, 8}}, &error));
    assert_same_scene(input, parsed(GRATING_SOURCE(", phase_table: [[0, 4], [90, 1], [180, 0.5]]",
                                                   ", orders: [[0, 0, 0.5], [30, 90, 0.25]]")));
}
END_TEST

static const double ONE = 1, HALF = 0.5, NEGATIVE = -1, VAST = 1e300, NOT_A_NUMBER = NAN;
#define FILLED(number, rank, ...)                                                                            \
    {                                                                                                        \
        &(number), ELEMENT_FLOAT64, rank, {__VA_ARGS__}, { 0 }                                               \
    }

static const struct {
    const char *key;
    ArrayView array;
    const char *cause;
} BAD_ARRAYS[] = {
    {"geometry.file", {NULL, ELEMENT_UINT8, 3, {2, 3, 4}, {0}}, "no data"},
    {"geometry.file", {&ONE, ELEMENT_TYPES, 3, {2, 3, 4}, {0}}, "element type"},
    {"geometry.file", {&ONE, ELEMENT_UINT8, 3, {2, 3, 4}, {INT64_MIN}}, "strides"},
    {"geometry.file", FILLED(ONE, 4, 2, 3, 4), "dimensions, not 4"},
    {"geometry.file", FILLED(ONE, 2, 2, 3), "3 dimensions"},
    {"geometry.file", FILLED(ONE, 3, 2, 0, 4), "empty"},
    {"geometry.file", FILLED(ONE, 3, UINT64_MAX, 2, UINT64_C(1) << 63), "elements"},
    {"geometry.file", FILLED(ONE, 3, 4, 3, 2), "the size is 2 x 3 x 4"},
    {"geometry.file", FILLED(HALF, 3, 2, 3, 4), "a whole number"},
    {"geometry.file", FILLED(NOT_A_NUMBER, 3, 2, 3, 4), "a whole number"},
    {"geometry.mua_file", FILLED(NEGATIVE, 3, 2, 3, 4), "geometry: mua is -1"},
    {"geometry.mus_file", FILLED(VAST, 3, 2, 3, 4), "geometry: mus is inf"},
    {"source.pattern", FILLED(ONE, 1, 4), "2 dimensions"},
    {"source.pattern", FILLED(NOT_A_NUMBER, 2, 2, 2), "row 1 has nan"},
    {"media.a.phase_table", FILLED(ONE, 2, 2, 1), "two columns"},
    {"media.a.mua", FILLED(ONE, 1, 1), "not a finite number"},
    {"sweep.file", FILLED(ONE, 2, 2, 2), "not an array"},
};

START_TEST(a_bad_array_is_refused_with_its_key) {
    write_labels();
    Input *input = parsed(VOXELS);
    const char *key = BAD_ARRAYS[_i].key;
    ck_assert(!document_set_array(input_document(input, 0), key, &BAD_ARRAYS[_i].array, &error) ||
              !input_read(input, &(InputRuns){0}, &error));
    ck_assert_int_eq(error.status, TURBID_BAD_INPUT);
    /* A map's values are judged with the labels, so that message names the whole geometry. */
    const char *cause = BAD_ARRAYS[_i].cause, *place = strstr(cause, "geometry: ") ? "s.yaml:3: " : key;
    ck_assert_msg(strstr(error.message, place) && strstr(error.message, cause), "%s", error.message);
    input_free(input);
}
END_TEST

START_TEST(the_volume_is_read_again_only_when_its_keys_change) {
    write_labels();
    Input *first = parsed(VOXELS);
    Scene before = scene_of(first);
    Input *input = input_copy(first, &error);
    input_free(first);
    ck_assert_int_eq(remove(folder_path("v.raw")), 0);
    static const char *const CHANGES[] = {"media.a.mua=3", "geometry.spacing=2", "geometry.walls=mirror",
                                          "sweep.seed=[1, 2]"};
    for (int i = 0; i < COUNT(CHANGES); i++) {
        assert_ok(document_apply(input_document(input, 0), (Settings){&CHANGES[i], 1}, &error));
        InputRuns runs;
        assert_ok(input_read(input, &runs, &error));
        const Scene *scene = &runs.items->scene;
        ck_assert_ptr_eq(scene->geometry.volume, before.geometry.volume);
        ck_assert(scene->media[0].mua == 3 && scene->geometry.spacing[2] == (i ? 2 : 1));
        ck_assert_str_eq(runs.items->files.paths[0], folder_path("v.raw"));
        runs_free(&runs);
    }
    assert_ok(set(input_document(input, 0), "geometry.labels.2=a"));
    ck_assert(!input_read(input, &(InputRuns){0}, &error) && strstr(error.message, "cannot read"));
    input_free(input);
    scene_free(&before);
}
END_TEST

START_TEST(a_foreign_file_is_changed_in_turbids_keys) {
    write_labels();
    folder_write(
        "in.json",
        "{Forward: {T0: 0, T1: 1e-9, Dt: 1e-9}, Optode: {Source: {Pos: [1, 1, 0], Dir: [0, 0, 1]}},\n"
        "Domain: {Media: [[0, 0, 1, 1], [0.5, 1, 0, 1.5], [1, 1, 0, 1]], OriginType: 1, Dim: [2, 3, 4], "
        "VolumeFile: v.raw}}");
    const char *path = folder_path("in.json"), *setting = "media.label1.mua=2";
    Input *input = input_open(path, (Settings){0}, &error);
    assert_ok(input);
    Input *copy = input_copy(input, &error);
    input_free(input);
    assert_ok(set(input_document(copy, 0), "media.label1.mua=2"));
    assert_same_scene(copy, input_open(path, (Settings){&setting, 1}, &error));
}
END_TEST

START_TEST(a_grating_is_swept_in_memory) {
    Input *input = parsed("units: um\ngrating: {period: 1}\nlight: {wavelength: 0.6, polarization: s}");
    ck_assert(input_is_grating(input));
    assert_ok(set(input_document(input, 0), "sweep.light.theta=[5, 7]"));
    GratingInput *gratings = grating_input_create(input_document(input, 0), &error);
    input_free(input);
    Grating grating;
    assert_ok(gratings && grating_input_point(gratings, 1, &grating, &error));
    ck_assert(grating.light.theta == 7);
    grating_free(&grating);
    grating_input_free(gratings);
}
END_TEST

SUITE(in_memory) {
    tcase_add_test(tests, a_scene_is_built_from_nothing);
    tcase_add_test(tests, a_refused_change_changes_nothing);
    tcase_add_test(tests, a_change_that_the_sweep_overrides_is_refused);
    tcase_add_test(tests, repeated_changes_do_not_pile_up);
    tcase_add_loop_test(tests, arrays_of_any_type_and_strides_give_what_files_give, 0, ELEMENT_TYPES);
    tcase_add_test(tests, arrays_give_phase_functions_and_orders);
    tcase_add_loop_test(tests, a_bad_array_is_refused_with_its_key, 0, COUNT(BAD_ARRAYS));
    tcase_add_test(tests, the_volume_is_read_again_only_when_its_keys_change);
    tcase_add_test(tests, a_foreign_file_is_changed_in_turbids_keys);
    tcase_add_test(tests, a_grating_is_swept_in_memory);
}
