/* Reading MMC's .json and .inp, and running them. */
#include "support/command.h"
#include "support/inputs.h"
#include "support/meshes.h"
#include "support/simulate.h"
#include "support/suite.h"

#include <stdio.h>
#include <string.h>

#define COUNT(array) (int)(sizeof(array) / sizeof *(array))
#define OR(text, usual) ((text) ? (text) : (usual))
#define JDATA(type, size, data)                                                                              \
    "{'_ArrayType_': '" type "', '_ArraySize_': " size                                                       \
    ", '_ArrayZipType_': 'zlib', '_ArrayZipData_': '" data "'}"
/* A tetrahedron of tissue above z = 0, and one for the source below. */
#define NODE_LIST "'MeshNode': [[0, 0, 0], [4, 0, 0], [0, 4, 0], [0, 0, 4], [0, 0, -4]]"
#define ELEMENT_LIST(label) "'MeshElem': [[1, 2, 3, 4, 1], [1, 2, 3, 5, " label "]]"
#define MEDIA(outside) "'Media': [" outside ", {'mua': 0.5, 'mus': 2, 'g': 0.25, 'n': 1.5}]"
#define PENCIL "'Pos': [1, 1, 0], 'Dir': [0, 0, 1]"
#define GATE "'T0': 0, 'T1': 1e-9, 'Dt': 1e-9"

static TurbidError error, warning;

/* The parts of a file, with ' for ". Each has a line of its own. */
typedef struct {
    const char *session, *forward, *source, *mesh, *domain, *detectors;
    const char *wanted;
} Parts;

static void write_tables(void) {
    folder_write("node_m.dat", "1 5\n1 0 0 0\n2 4 0 0\n3 0 4 0\n4 0 0 4\n5 0 0 -4\n");
    folder_write("elem_m.dat", "1 2\n1 1 2 3 4 1\n2 1 2 3 5 -1\n");
    folder_write("prop_m.dat", "1 1\n1 0.5 2 0.25 1.5\n");
}

static const char *write_json(Parts parts) {
    char text[2000];
    snprintf(text, sizeof text,
             "{'Session': {%s},\n'Forward': {%s},\n'Optode': {'Source': {%s}, 'Detector': [%s]},\n"
             "'Mesh': {%s},\n'Domain': {%s}}\n",
             OR(parts.session, "'Photons': 100, 'RNGSeed': 7"), OR(parts.forward, GATE),
             OR(parts.source, PENCIL), OR(parts.detectors, ""),
             OR(parts.mesh, "'MeshID': 'm', 'InitElem': 99"), OR(parts.domain, ""));
    for (char *quote = strchr(text, '\''); quote; quote = strchr(quote, '\'')) *quote = '"';
    folder_write("in.json", text);
    return "in.json";
}

static const char *write_inp(const char *text) {
    folder_write("in.inp", text);
    return "in.inp";
}

/* The native scene, with the digest of its mesh. It lives until the test ends. */
static const char *translated(const char *name) {
    InputRuns runs;
    ck_assert_msg(runs_from_file(folder_path(name), (Settings){0}, &runs, &error), "%s", error.message);
    warning = runs.warning;
    char *text = scene_to_yaml(&runs.items->scene);
    runs_free(&runs);
    folder_write("native.yaml", text);
    free(text);
    return folder_read("native.yaml");
}

static void assert_refused(const char *name, const char *cause) {
    InputRuns runs;
    ck_assert_msg(!runs_from_file(folder_path(name), (Settings){0}, &runs, &error), "no refusal for '%s'",
                  cause);
    ck_assert_int_eq(error.status, TURBID_BAD_INPUT);
    ck_assert_msg(strstr(error.message, cause), "'%s' lacks '%s'", error.message, cause);
}

START_TEST(a_mesh_may_be_in_files_lists_or_arrays) {
    write_tables();
    const char *wanted = translated(write_json((Parts){0}));
    const char *listed = translated(
        write_json((Parts){.mesh = NODE_LIST ", " ELEMENT_LIST("-1"), .domain = MEDIA("[0, 0, 1, 1]")}));
    ck_assert_str_eq(listed, wanted);
    const char *zipped = translated(write_json(
        (Parts){.mesh = "'MeshID': 'm', 'MeshNode': " JDATA(
                    "single", "[5, 3]",
                    "eJxjYEAGDQ4MRPMbDgAARLwDgQ==") ", 'MeshElem': " JDATA("int32", "[2, 5]",
                                                                           "eJxjZGBgYAJiZiBmAWJGKIaJsQLxfyAAA"
                                                                           "Av2BBM=")}));
    ck_assert_str_eq(zipped, wanted);
    folder_write("shapes.json",
                 "{Session: {Photons: 100, RNGSeed: 7}, Forward: {T1: 1e-9, Dt: 1e-9}, Shapes: {MeshID: m},\n"
                 "Optode: {Source: {Pos: [1, 1, 0], Dir: [0, 0, 1]}}}");
    const char *in_shapes = translated("shapes.json");
    ck_assert_str_eq(in_shapes, wanted);
    ck_assert_str_eq(warning.message, "");
}
END_TEST

static const Parts MEANINGS[] = {
    {.wanted = "fluence:\n    quantity: fluence\n    grid: elements\n"},
    {.wanted = "n_outside: 1\n"},
    {.wanted = "fresnel: true\n  reentry: false"},
    {.wanted = "entry: direct"},
    {.source = "'Pos': [1, 1, -0.01], 'Dir': [0, 0, 1]", .wanted = "entry: refract"},
    {.session = "'DoSpecular': 1", .wanted = "entry: direct"},
    {.session = "'DoMismatch': 0", .wanted = "fresnel: false"},
    {.session = "'RNGSeed': 0", .wanted = "seed: 0\n"},
    {.session = "'OutputType': 'energy'", .wanted = "quantity: absorption\n    grid: elements"},
    {.session = "'RayTracer': 'grid'", .wanted = "z: {from: -4, to: 5, bins: 9}"},
    {.session = "'RayTracer': 'G'",
     .domain = "'Step': [3, 3, 3], 'LengthUnit': 0.5",
     .wanted = "z: {from: -2, to: 2.5, bins: 3}"},
    {.mesh = "'MeshID': 'm', 'LengthUnit': 0.5", .wanted = "to: [2, 2, 2]"},
    {.mesh = "'MeshID': 'm', 'LengthUnit': 0.5", .wanted = "position: [0.5, 0.5, 0]"},
    {.domain = "'LengthUnit': 0.5", .wanted = "label1: {mua: 0.5, mus: 2, g: 0.25, n: 1.5}"},
    {.forward = GATE ", 'N0': 1.25", .wanted = "n_outside: 1.25"},
    {.mesh = NODE_LIST ", " ELEMENT_LIST("1"),
     .domain = MEDIA("[0, 0, 1, 1.25]"),
     .wanted = "n_outside: 1\n"},
    {.forward = "'T0': 0, 'T1': 1e-9, 'Dt': 3e-10, 'Omega': 0",
     .wanted = "time: {from: 0, to: 0.9, bins: 3}"},
    {.forward = "'T0': 0, 'T1': 1e-9, 'Dt': 5e-9", .wanted = "time_limit: 1\n"},
    {.detectors = "{'Pos': [1, 2, 0], 'R': -0.5}", .wanted = "radius: 0.5"},
    {.source = PENCIL ", 'Type': 'gaussian', 'Param1': [1]", .wanted = "waist: 1.414213562373095"},
    {.source = PENCIL ", 'Type': 'slit', 'Param1': [1, 0, 0], 'Param2': [0.3, 0.2]",
     .wanted = "spread: collimated"},
    {.source =
         PENCIL ", 'Type': 'pattern', 'Param1': [1, 0, 0, 2], 'Param2': [0, 1, 0, 3], 'Pattern': " JDATA(
             "single", "[2, 3]", "eJxjYGiwZ2BgcAAiIG4A4gVAfMABAClDBCA="),
     .wanted = "[[1, 4], [2, 5], [3, 6]]"}};

START_TEST(keys_have_the_meaning_that_mmc_gives_them) {
    write_tables();
    for (int i = 0; i < COUNT(MEANINGS); i++) {
        const char *text = translated(write_json(MEANINGS[i]));
        ck_assert_msg(strstr(text, MEANINGS[i].wanted), "no '%s' in\n%s", MEANINGS[i].wanted, text);
        ck_assert(!strstr(text, "mask"));
    }
    translated(write_json((Parts){.session = "'Photon': 5"}));
    ck_assert(strstr(warning.message, "as they are by MMC: 'Photon' (line 1; did you mean 'Photons'?)"));
}
END_TEST

static const Parts REFUSALS[] = {
    {.session = "'DoMismatch': 3",
     .wanted = "in.json:1: Session.DoMismatch: turbid lacks a mesh whose surface"},
    {.session = "'DoDCS': true", .wanted = "momentum transfer"},
    {.session = "'DebugFlag': 'TM'", .wanted = "trajectories"},
    {.session = "'OutputType': 'jacobian'", .wanted = "turbid lacks the output 'jacobian'"},
    {.session = "'RayTracer': 'x'", .wanted = "no ray tracer 'x'"},
    {.session = "'RayTracer': 'g'",
     .domain = "'Step': [0]",
     .wanted = "Domain.Step: expected a length above 0"},
    {.forward = GATE ", 'Omega': 1e8", .wanted = "in.json:2: Forward.Omega: turbid lacks"},
    {.forward = "'T0': 1e-9, 'T1': 1e-9, 'Dt': 1e-9", .wanted = "there is no time gate"},
    {.source = PENCIL ", 'Type': 'line'", .wanted = "turbid lacks MMC's line"},
    {.source = PENCIL ", 'Type': 'ring'", .wanted = "turbid lacks 'ring'"},
    {.source = "'Pos': [[1, 1, 0], [2, 1, 0]], 'Dir': [0, 0, 1]", .wanted = "several sources"},
    {.source = "'Pos': [1, 1, 0], 'Dir': [0, 0, 1, '_NaN_']", .wanted = "finite focal length"},
    {.mesh = "'MeshID': 'other'", .wanted = "node_other.dat: No such file"},
    {.mesh = "'InitElem': 1", .wanted = "the key 'MeshID' is missing"},
    {.mesh = "'MeshID': 'm', 'MeshROI': [[1]]", .wanted = "implicit shapes"},
    {.mesh = "'MeshID': 'm', 'LengthUnit': 0.5",
     .domain = MEDIA("[0, 0, 1, 1]"),
     .wanted = "MMC ignores this and takes 1 mm"},
    {.mesh = NODE_LIST, .wanted = "the key 'MeshElem' is missing"},
    {.mesh = NODE_LIST ", " ELEMENT_LIST("0"), .wanted = "give the media in Domain.Media"},
    {.mesh = NODE_LIST ", " ELEMENT_LIST("-2"), .wanted = "wide-field detector"},
    {.mesh = NODE_LIST ", 'MeshElem': [[1, 2, 3, 6, 1]]",
     .wanted = "in.json:4: Mesh.MeshElem: element 1 has node 6"},
    {.mesh = NODE_LIST ", 'MeshElem': [[1, 2, 3, 4]]", .wanted = "expected exactly 5 numbers"},
    {.mesh = NODE_LIST ", " ELEMENT_LIST("2"),
     .domain = MEDIA("[0, 0, 1, 1]"),
     .wanted = "label 2, first in element 2"},
    {.domain = MEDIA("[0, 0, 1, 1.33]"), .wanted = "but Forward.N0 = 1 around the mesh"},
    {.domain = MEDIA("[0.1, 0, 1, 1]"), .wanted = "their mua and mus must be 0"}};

START_TEST(what_turbid_lacks_is_refused_by_name) {
    write_tables();
    for (int i = 0; i < COUNT(REFUSALS); i++) assert_refused(write_json(REFUSALS[i]), REFUSALS[i].wanted);
    folder_write("prop_m.dat", "1 1\n\n1 -0.5 2 0.25 1.5\n");
    assert_refused(write_json((Parts){0}), "prop_m.dat:3: media.label1.mua");
    folder_write("prop_m.dat", "1 2\n0 0 0 1 1\n1 0.5 2 0.25 1.5\n");
    assert_refused("in.json", "line 2: the first medium is that of label 1, not 0");
    folder_write("roi_m.dat", "");
    assert_refused("in.json", "roi_m.dat");
}
END_TEST

#define INP "100 # photons\n7\n1 1 0\n0 0 1\n0 1e-9 1e-9\nm\n-1\n"

START_TEST(an_inp_file_means_what_the_same_json_does) {
    write_tables();
    const char *json = translated(
        write_json((Parts){.source = "'Pos': [1, 1, 0], 'Dir': [0, 0, 1, 5], 'Type': 'planar', 'Param1': [1, "
                                     "0, 0], 'Param2': [0, 2, 0]",
                           .detectors = "{'Pos': [1, 2, 0], 'R': 0.5}, {'Pos': [2, 1, 0], 'R': 0.25}"}));
    const char *inp = translated(
        write_inp("\xef\xbb\xbf"
                  "1e2 photons, not 5\r\n7\r\n\r\n1\t1\t0 # mm\r\n0. 0. 1. 5\r\n0 1e-9 1.E-09\r\nm\r\n3\r\n"
                  "2 0.5\r\n1 2 0\r\n2 1 0 0.25\r\nPlanar # type\r\n1 0 0 0\r\n0 2 0 0"));
    ck_assert_str_eq(inp, json);
    json = translated(write_json((Parts){0}));
    inp = translated(write_inp(INP "0 1\n"));
    ck_assert_str_eq(inp, json);
    FILE *file = fopen(folder_path("two.pat"), "wbe");
    fwrite((const float[]){1, 2, 3, 4}, sizeof(float), 4, file);
    fclose(file);
    inp = translated(write_inp(INP "0 1\npattern\n1 0 0 2\n0 1 0 1\ntwo.pat 2\nnotes\n"));
    ck_assert_msg(strstr(inp, "separate_sources: true") && strstr(inp, "[[1, 3]]") && strstr(inp, "[[2, 4]]"),
                  "%s", inp);
    ck_assert(strstr(warning.message, "all from line 13 on"));
}
END_TEST

static const char *const BAD_INPS[][2] = {
    {"", "in.inp:1: expected the count of photons, but the file ends"},
    {"100 000\n", "in.inp:1: expected the count of photons, not '100 000'"},
    {"100\n7\n1,5 1 0\n", "in.inp:3: expected the source's x, y and z, not '1,5 1 0', which has a comma"},
    {INP "2 1\n1 1 0\n", "expected a detector's x, y and z, and perhaps its radius, but the file ends"},
    {INP "1 1\n1 1 0\n2 1 0\n", "in.inp:10: expected the type of the source, not a number"},
    {INP "1200 1\n", "not a whole number from 1 to 256"},
    {INP "0 1\ndisc\n1 0 0 0\n", "in.inp:9: Optode.Source.Type: turbid lacks 'disc'; did you mean 'disk'?"},
    {INP "1 0\n1 1 0\npencil\n0 0 0 0\n0 0 0 0\n4 0 0 4\n0 4 0 4\n",
     "in.inp:9: turbid lacks MMC's wide-field"}};

START_TEST(a_bad_inp_file_is_named_by_its_line) {
    write_tables();
    for (int i = 0; i < COUNT(BAD_INPS); i++) assert_refused(write_inp(BAD_INPS[i][0]), BAD_INPS[i][1]);
}
END_TEST

/* Its stored scene runs on the same files. */
static const Simulation *simulate_input(const char *name) {
    const char *text = translated(name), *rest = strstr(text, "geometry:\n") + strlen("geometry:\n");
    return simulate("%.*s  nodes: %s\n  elements: %s\n%s", (int)(rest - text), text,
                    folder_path("node_m.dat"), folder_path("elem_m.dat"), rest);
}

/* MMC 2025.10 with 2e6 photons, for a cube of 60 mm in 6 tetrahedra. */
START_TEST(a_cube_absorbs_what_it_does_in_mmc) {
    mesh_keys(&(BoxMesh){{1, 1, 1}, .side = 60}, "m");
    folder_write("prop_m.dat", "1 1\n1 0.005 1 0.01 1.37\n");
    const Simulation *run =
        simulate_input(write_inp("50000\n1\n30.1 30.2 0\n0 0 1\n0 5e-9 5e-9\nm\n1\n0 1\n"));
    assert_agrees_with(simulated_total(run, "absorbed"), ((Estimate){0.27228, 0.00023}));
}
END_TEST

/* MMC's skinvessel has flat elements outside, and its sphshells a sliver that rounding has turned over. Here
 * two pyramids share a square base, which each splits along another diagonal, and the sliver joins the two.
 */
START_TEST(light_crosses_a_sliver_whichever_way_it_is_turned) {
    char nodes[200];
    snprintf(nodes, sizeof nodes, "1 6\n1 1 0 %g\n2 0 1 0\n3 -1 0 0\n4 0 -1 0\n5 0 0 1\n6 0 0 -1\n",
             _i ? 1e-9 : -1e-9);
    folder_write("node_m.dat", nodes);
    folder_write("elem_m.dat",
                 "1 6\n1 1 3 2 5 1\n2 1 3 4 5 1\n3 2 4 1 6 1\n4 2 4 3 6 1\n5 1 2 3 4 1\n6 2 4 5 6 0\n");
    folder_write("prop_m.dat", "1 1\n1 1 0 0 1\n");
    const Simulation *run = simulate_input(write_inp("10\n1\n0.1 0.2 -2\n0 0 1\n0 1e-9 1e-9\nm\n1\n0 1\n"));
    assert_close(simulated_total(run, "escaped").mean, exp(-1.4), 1e-4);
}
END_TEST

SUITE(mmc) {
    tcase_add_test(tests, a_mesh_may_be_in_files_lists_or_arrays);
    tcase_add_test(tests, keys_have_the_meaning_that_mmc_gives_them);
    tcase_add_test(tests, what_turbid_lacks_is_refused_by_name);
    tcase_add_test(tests, an_inp_file_means_what_the_same_json_does);
    tcase_add_test(tests, a_bad_inp_file_is_named_by_its_line);
    tcase_add_test(tests, a_cube_absorbs_what_it_does_in_mmc);
    tcase_add_loop_test(tests, light_crosses_a_sliver_whichever_way_it_is_turned, 0, 2);
}
