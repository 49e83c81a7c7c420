/* Reading MCX's JSON, running it, and the .mc2 files that come of it. */
#include "load/input.h"
#include "support/inputs.h"
#include "support/suite.h"
#include "support/summary.h"

#include <math.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define RUN TURBID " run in.json --json --quiet -n 200 --seed 1 "
#define GRID "[{'Grid': {'Tag': 1, 'Size': [3, 2, 2]}}]"
#define PENCIL "'Pos': [1.5, 0.5, 0], 'Dir': [0, 0, 1]"
#define ARRAY(type, data)                                                                                    \
    "{'_ArrayType_': 'uint8', '_ArraySize_': [3, 2, 2], '_ArrayZipType_': '" type                            \
    "', '_ArrayZipData_': '" data "'}"
#define SHAPE(shape) "[{'Grid': {'Tag': 1, 'Size': [3, 2, 2]}}, {" shape "}]"
/* The second is that of MCX's example polarized/onelayer.json. */
#define SPHERES                                                                                              \
    "'OriginType': 1, 'MieScatter': [[0.1, 1, 0.001, 1.59, 1.33], {'mua': 0, 'radius': 1.015, 'rho': "       \
    "1.152e-4, 'nsph': 1.59, 'nmed': 1.33}]"
#define OR(text, usual) ((text) ? (text) : (usual))

/* The parts of a file, with ' for ". Each has a line of its own. */
typedef struct {
    const char *session, *forward, *source, *domain, *shapes;
    const char *wanted;
} Parts;

static void write_input(Parts parts) {
    char text[2000];
    snprintf(text, sizeof text,
             "{'Session': {%s},\n'Forward': {%s},\n'Optode': {'Source': {%s}},\n"
             "'Domain': {'Media': [[0, 0, 1, 1], [0.5, 0, 1, 1.5], [1, 2, 0, 1.5]], 'LengthUnit': 0.5, %s},\n"
             "'Shapes': %s}\n",
             OR(parts.session, ""), OR(parts.forward, "'T0': 0, 'T1': 1e-9, 'Dt': 1e-9"),
             OR(parts.source, PENCIL), OR(parts.domain, "'OriginType': 1"), OR(parts.shapes, GRID));
    for (char *quote = strchr(text, '\''); quote; quote = strchr(quote, '\'')) *quote = '"';
    folder_write("in.json", text);
}

static float *read_mc2(size_t count) {
    succeeded(command_run(TURBID " export in.h5 fluence -o in.mc2"));
    float *values = calloc(count + 1, sizeof *values);
    FILE *file = fopen(folder_path("in.mc2"), "rb");
    ck_assert(values && file);
    ck_assert_uint_eq(fread(values, sizeof *values, count + 1, file), count);
    fclose(file);
    return values;
}

/* From MCX-CL, with 1e6 photons or more. Fluence is integrated over x and y, and `rounding` is half its last
 * digit. */
static const struct {
    const char *name;
    double absorbed, photons, fluence[4], rounding[4];
} REFERENCES[] = {
    {"cube60", 0.1770, 3e6, {3.361, 2.349, 0.659, 0.0894}, {5e-4, 5e-4, 5e-4, 5e-5}},
    {"cube60b", 0.2723, 3e6, {5.997, 3.525, 0.991, 0.136}, {5e-4, 5e-4, 5e-4, 5e-4}},
    {"shells", 0.5163, 1e6, {4.454, 1.565, 0.356, 0.0226}, {5e-4, 5e-4, 5e-4, 5e-5}},
    {"vessel", 0.3979, 1e6, {0.292, 0.316, 0.372, 1.664}, {5e-4, 5e-4, 5e-4, 5e-4}},
};

/* A tally along z alone has the errors of whole planes, which the sum of a volume's would not give. */
START_TEST(results_agree_with_mcx) {
    static const size_t DEPTHS[] = {0, 5, 15, 30};
    const bool is_vessel = _i == 3;
    const double photons = 40000, errors = 4 * sqrt(1 + photons / REFERENCES[_i].photons);
    const char *summary =
        succeeded(command_run(TURBID " run " SOURCE_FILE(
                                  "bench/mcx/%s.json") " -o in.h5 --json --quiet -n %.0f "
                                                       "--set 'tallies.fluence={quantity: fluence, "
                                                       "z: {from: 0, to: %g, bins: 40}}' && " TURBID
                                                       " export in.h5 -o z.csv",
                              REFERENCES[_i].name, photons, is_vessel ? 0.2 : 40))
            .out;
    ck_assert_double_eq_tol(json_balance(summary, "absorbed"), REFERENCES[_i].absorbed,
                            errors * json_number(json_after(summary, "absorbed"), "stderr"));
    for (size_t i = 0; i < COUNT(DEPTHS); i++) {
        char *rest;
        const double mean =
            strtod(succeeded(command_run("sed -n '%zus/^[^,]*,//p' z.csv", DEPTHS[i] + 2)).out, &rest);
        ck_assert_double_eq_tol(mean, REFERENCES[_i].fluence[i],
                                errors * strtod(rest + 1, NULL) + REFERENCES[_i].rounding[i]);
    }
}
END_TEST

/* The labels of the 3 x 2 x 2 voxels, with x slowest. */
static const Parts VOLUMES[] = {
    {.shapes = ARRAY("zlib", "eJxjZGRkZGJiBAMAAGkADw=="), .wanted = "111122111111"},
    {.shapes = ARRAY("gzip", "H4sIAAAAAAACA2NkZGRkYmIEAwB5yqMtDAAAAA=="), .wanted = "111122111111"},
    {.shapes = ARRAY("lzma", "XQAQAAD//////////wAA6H0OAaFuyP///2FoAAA="), .wanted = "111122111111"},
    {.shapes = ARRAY("lzip", "TFpJUAAMAADofQ4BoW7I////YWgAAHnKoy0MAAAAAAAAAA=="), .wanted = "111122111111"},
    {.shapes = "{'_ArrayType_': 'uint8', '_ArraySize_': [3, 2, 2], '_ArrayOrder_': 'c', '_ArrayData_': "
               "[1,2,1,1,1,1,0,1,1,1,1,1]}",
     .wanted = "101121111111"},
    {.shapes = ARRAY("base64", "AQEBAQICAQEBAQEB"), .wanted = "111122111111"},
    {.shapes = "{'_ArrayType_': 'int32', '_ArraySize_': [3, 2, 2], '_ArrayData_': [0,1,1,1,2,2,1,1,1,1,1,1]}",
     .wanted = "011122111111"},
    {.domain = "'Dim': [3, 2, 2], 'VolumeFile': 'v.bin'", .shapes = "[]", .wanted = "111121111111"},
    {.domain = "'Dim': [3, 2, 2], 'VolumeFile': 's.json'", .shapes = "[]", .wanted = "020202020202"},
    {.shapes = SHAPE("'Sphere': {'Tag': 2, 'O': [0.5, 0.5, 0.5], 'R': 1}"), .wanted = "222121111111"},
    {.shapes = SHAPE("'Box': {'Tag': 2, 'O': [0.5, 0, 0], 'Size': [1, 1, 1]}"), .wanted = "211121111111"},
    {.domain = "'OriginType': 0",
     .shapes = SHAPE("'Box': {'O': [2, 1, 1], 'Size': [1, 1, 2]}"),
     .wanted = "111100111111"},
    {.shapes = SHAPE("'Subgrid': {'Tag': 2, 'O': [2, 2, 2], 'Size': [1, 0, 0]}"), .wanted = "111111121112"},
    {.shapes = SHAPE("'Cylinder': {'Tag': 2, 'C0': [0.5, 0.5, 0.5], 'C1': [1.5, 0.5, 0.5], 'R': 1}"),
     .wanted = "222122211111"},
    {.shapes = SHAPE("'UpperSpace': {'Tag': 2, 'Coef': [1, -1, 0, 0]}"), .wanted = "111122112222"},
    {.shapes = SHAPE("'XSlabs': {'Tag': 2, 'Bound': [2, 2]}"), .wanted = "111122221111"},
    {.shapes = SHAPE("'XLayers': [[1, 1, 0], [3, 9, 2]]"), .wanted = "000011112222"},
};

static void write_volume(Parts parts) {
    folder_write("v.bin", "\1\2\1\1\1\1\1\1\1\1\1\1");
    folder_write("s.json", "{\"Shapes\": [{\"ZLayers\": [2, 2, 2]}]}");
    write_input(parts);
}

START_TEST(voxels_get_the_labels_that_mcx_gives_them) {
    write_volume(VOLUMES[_i]);
    Scene scene;
    TurbidError error;
    ck_assert_msg(scene_from_file(folder_path("in.json"), (Settings){0}, &scene, &error), "%s",
                  error.message);
    char labels[13] = "";
    for (size_t i = 0; i < 12; i++) labels[i] = (char)('0' + scene.geometry.volume->tissues[i]);
    ck_assert_str_eq(labels, VOLUMES[_i].wanted);
    scene_free(&scene);
}
END_TEST

/* The result carries the volume, so its scene runs without the input and the files that it named. */
static void assert_repeatable(Command first) {
    succeeded(command_run("rm -f *.json *.bin && /usr/bin/python3 -c "
                          "\"import h5py; print(h5py.File('in.h5')['scene'][0].decode())\" >stored.yaml"));
    ck_assert(same_digest(first, command_run(TURBID " run stored.yaml --json --set geometry.file=in.h5")));
}

START_TEST(a_stored_scene_repeats_the_run) {
    write_volume(VOLUMES[_i]);
    assert_repeatable(command_run(RUN));
}
END_TEST

#define FLAT "'Pos': [0, 0, 0], 'Dir': [0, 0, 1], 'Param1': [2, 0, 0, 2], "
#define TWO "'Pos': [[1, 1, 0], [2, 1, 0, 3]], 'Dir': [[0, 0, 1], [0, 0, 1]]"

/* Part of the native scene, on one line. */
static const Parts MEANINGS[] = {
    {.forward = "'T0': 0, 'T1': 1e-9, 'Dt': 3e-10", .wanted = "time: {from: 0, to: 0.9, bins: 3}"},
    {.session = "'BCFlags': 'acm_c'",
     .wanted = "x_min: absorbing, x_max: open, y_min: periodic, y_max: periodic, z_min: mirror"},
    {.session = "'DoMismatch': 0", .wanted = "fresnel: false"},
    {.session = "'BCFlags': '______000001'",
     .wanted = "bc_z_max: {position: [0.75, 0.5, 1], direction: [0, 0, -1], width: 1.5, height: 1,"},
    {.source = PENCIL ", 'WaveLength': 500",
     .domain = SPHERES,
     .wanted = "label1: {mua: 0.1, density: 0.001, mie: {radius: 1, n: 1.59}, n: 1.33}"},
    /* The Media give it a musp of 2. */
    {.source = PENCIL ", 'WaveLength': 632.8",
     .domain = SPHERES,
     .wanted = "label2: mua 0, mus 21.7609, g 0.908092,"},
    {.source = PENCIL ", 'WaveLength': 500, 'IQUV': [1, 0.6, 0, 0.8]",
     .domain = SPHERES,
     .wanted = "stokes: [1, 0.6, 0, -0.8]"},
    {.source = "'Pos': [1, 0.5, 0], 'Dir': [0, 0.6, 0.8], 'WaveLength': 500, 'IQUV': [1, 1, 0, 0], 'Type': "
               "'planar', 'Param1': [1, 0, 0], 'Param2': [0, 1, 0]",
     .domain = SPHERES,
     .wanted = "x_axis: [0, 0.8, -0.6]"},
    {.wanted = "reentry: false"},
    {.session = "'minenergy': 0.01", .wanted = "threshold: 0.01"},
    {.domain = "'OriginType': 0", .wanted = "position: [0.25, -0.25, -0.5]"},
    {.source = FLAT "'Param2': [0, 1], 'Type': 'planar'", .wanted = "position: [0.5, 0.25, 0]"},
    {.source = FLAT "'Param2': [0, 1, 0, 3.25], 'Type': 'fourier'", .wanted = "cycles_1: 2, cycles_2: 3"},
    {.source = FLAT "'Param2': [1, 2], 'Type': 'fourierx2d'", .wanted = "edge_2: [0, 1, 0]"},
    {.source =
         FLAT "'Param2': [0, 1, 0, 1], 'Type': 'pattern', 'SrcNum': 2, 'Pattern': {'Data': [1, 2, 3, 4]}",
     .wanted = "pattern: [[2, 4]]"},
    {.source = FLAT "'Param2': [0, 1, 0, 3], 'Type': 'pencilarray'", .wanted = "columns: 2, rows: 3"},
    {.source = FLAT "'Type': 'line'", .wanted = "spread: fan, half_angle: 180"},
    {.source = PENCIL ", 'Type': 'arcsine'", .wanted = "spread: even_angle, half_angle: 180"},
    {.source = PENCIL ", 'Type': 'hyperboloid', 'Param1': [1, 2, 4]",
     .wanted = "waist: 0.5, rayleigh_range: 2"},
    {.source = "'Pos': [1, 1, 0], 'Dir': [0, 0, 1, '-_Inf_'], 'Type': 'disk', 'Param1': [1]",
     .wanted = "spread: lambertian"},
    {.source = PENCIL ", 'AngleInverseCDF': [0, 0.25, 0.5]",
     .wanted = "spread: table, angles: [[0, 45], [45, 90]]"},
    {.source = PENCIL ", 'Frequency': 1e8", .wanted = "modulation: [100]"},
    {.domain = "'OriginType': 1, 'InverseCDF': [0]",
     .wanted = "phase_table: [[-1, 1], [0, 1], [0, 1], [1, 1]]"},
    {.source = TWO, .wanted = "weight: 3"},
    {.source = TWO ", 'ID': -1", .wanted = "separate_sources: true"},
    {.source = TWO ", 'ID': 2", .wanted = "source: {type: pencil, position: [1, 0.5, 0]"},
};

START_TEST(keys_have_the_meaning_that_mcx_gives_them) {
    write_input(MEANINGS[_i]);
    const char *scene =
        succeeded(command_run(TURBID " check in.json --seed 1 >in.yaml && tr -s ' \\n' ' ' <in.yaml")).out;
    ck_assert_msg(strstr(scene, MEANINGS[_i].wanted), "no '%s' in %s", MEANINGS[_i].wanted, scene);
    ck_assert(same_digest(command_run(RUN), command_run(TURBID " run in.yaml -o native.h5 --json -n 200")));
}
END_TEST

static const Parts REFUSALS[] = {
    {.session = "'OutputType': 'p'", .wanted = ":1: Session.OutputType: turbid lacks"},
    {.session = "'BCFlags': '______002000'", .wanted = "BCFlags: the six letters may be followed"},
    {.forward = "'T1': 1e-9, 'Dt': 0", .wanted = ":2: Forward: there is no time gate"},
    {.source = PENCIL ", 'AngleInverseCDF': [0.2, 0.1]",
     .wanted = ":3: Optode.Source.AngleInverseCDF: the numbers must rise"},
    {.domain = "'InverseCDF': [0, 1.5]", .wanted = "from -1 to 1, and number 2 does not"},
    {.source = FLAT "'Param2': [0, 1, 0, 1], 'Type': 'pattern', 'Pattern': {'Data': [1]}",
     .wanted = "Pattern has 1 numbers"},
    {.domain = SPHERES, .wanted = "WaveLength"},
    {.domain = "'MieScatter': [[1]]",
     .wanted = ":4: Domain.MieScatter: expected a list with an entry for each"},
    {.domain = "'MediaFormat': 'mixlabel'", .wanted = "turbid lacks 'mixlabel'"},
    {.domain = "'Dim': [9, 9, 9], 'VolumeFile': 'in.json.bin'",
     .shapes = "[]",
     .wanted = "cannot read in.json.bin"},
    {.domain = "'Dim': [2, 3, 2]",
     .shapes = ARRAY("zlib", "eJxjZGRkZGJiBAMAAGkADw=="),
     .wanted = "disagrees with Domain.Dim"},
    {.shapes = SHAPE("'ZLayers': [1, 1, 3]"), .wanted = "label 3 has no medium"},
    {.shapes = ARRAY("zlib", "eNrtwTEBAAAAwqD1T20ND6AAAAAAAAAAAAAAAAAAAAAAAAAAeDBOIAAB"),
     .wanted = ":5: Shapes._ArrayZipData_: the data expands past the 12 bytes"},
    {.shapes = ARRAY("zlib", "eJxjZGRkZGJiBAEAAFoADg=="), .wanted = "cut off after 11 of 12 bytes"},
    {.shapes = "{'_ArrayType_': 'double', '_ArraySize_': [1200, 1200, 1200], '_ArrayData_': 'AQEB'}",
     .wanted = "cannot hold the 13824000000 bytes"},
    {.shapes = ARRAY("lz4", "AQEBAQICAQEBAQEB"), .wanted = "turbid lacks 'lz4'"},
    {.shapes = ARRAY("lzma", "AQEBAQICAQEBAQEB"), .wanted = "the compressed data is damaged"},
    {.shapes = ARRAY("lzma", "XQAQAAD//////////wAA6H0O"), .wanted = "cut off after"},
    {.shapes = ARRAY("lzma", "XQAQAAD//////////wAA6H0OAaPzv3///1xIAAA="), .wanted = "expands past"},
};

START_TEST(what_cannot_be_honoured_is_refused_by_name) {
    write_input(REFUSALS[_i]);
    assert_stopped(command_run(RUN), 2, REFUSALS[_i].wanted);
}
END_TEST

START_TEST(no_output_replaces_the_volume) {
    write_volume((Parts){.domain = "'Dim': [3, 2, 2], 'VolumeFile': 'v.bin'", .shapes = "[]"});
    assert_stopped(command_run(RUN " -o v.bin --force"), 2, "never replaced");
}
END_TEST

START_TEST(a_shape_file_is_not_an_input) {
    folder_write("in.json", "{\"Help\": \"\", \"Shapes\": [{\"ZLayers\": [2, 2, 2]}]}");
    assert_stopped(command_run(RUN), 2, "this is a shape file");
}
END_TEST

/* A pencil crosses the first 0.5 mm at x index 1, where mua is 0.5/mm, within the first gate. */
START_TEST(mc2_follows_the_output_type) {
    static const char *const TYPES[] = {"'DoMismatch': 0", "'DoMismatch': 0, 'OutputType': 'f'",
                                        "'DoMismatch': 0, 'OutputType': 'e'"};
    const size_t gates = 1 + (size_t)_i / 3;
    const double absorbed = 1 - exp(-0.25), fluence = absorbed / (0.5 * 0.125);
    const double wanted[] = {fluence / 1e-9, fluence, absorbed};
    write_input((Parts){TYPES[_i % 3], .forward = gates > 1 ? "'T1': 2e-9, 'Dt': 1e-9" : NULL});
    succeeded(command_run(RUN));
    float *values = read_mc2(12 * gates);
    for (size_t i = 0; i < 12 * gates; i++)
        ck_assert_double_eq_tol(values[i] / wanted[_i % 3], i == 1 ? 1 : i == 7 ? exp(-0.25) : 0, 1e-4);
    free(values);
}
END_TEST

START_TEST(voxels_may_have_their_own_coefficients) {
    write_input((Parts){
        "'DoMismatch': 0", .source = "'Pos': [0.5, 0.5, 0], 'Dir': [0, 0, 1]",
        .domain = "'OriginType': 1, 'MediaFormat': 'muamus_float'",
        .shapes = "{'_ArrayType_': 'single', '_ArraySize_': [1, 1, 2, 2], '_ArrayData_': [1, 0, 3, 0]}"});
    const Command run = succeeded(command_run(RUN));
    ck_assert_double_eq_tol(json_balance(run.out, "absorbed"), 1 - exp(-2), 1e-5);
    assert_repeatable(run);
}
END_TEST

START_TEST(energy_may_come_from_a_larger_tally) {
    folder_write(
        "cube.yaml",
        "units: mm\nphotons: 100\nmc2: energy\nmedia: {gel: {mua: 0.1, mus: 1, g: 0}}\n"
        "geometry: {type: voxels, size: [30, 30, 30], spacing: 1, fill: gel}\n"
        "source: {type: pencil, position: [15, 15, 0]}\n"
        "tallies: {fluence: {quantity: fluence}, absorption: {quantity: absorption, grid: voxels}}\n");
    succeeded(command_run(TURBID " run cube.yaml && " TURBID " export cube.h5 fluence -o a.mc2 && " TURBID
                                 " export cube.h5 absorption -o b.mc2 && cmp a.mc2 b.mc2"));
}
END_TEST

/* Without scattering, two seeds may give the same sums. */
#define UNSEEDED TURBID " run in.json --json --quiet -n 200 --set media.label1.mus=5 "

static const struct {
    const char *session;
    bool draws;
} SEEDS[] = {
    {"'RNGSeed': -1", true}, {"'RNGSeed': 0", true}, {"'Photons': 9", true}, {"'RNGSeed': 5", false}};

START_TEST(a_seed_from_the_clock_is_drawn_and_stored) {
    write_input((Parts){.session = SEEDS[_i].session});
    const Command first = command_run(UNSEEDED);
    ck_assert(same_digest(first, command_run(UNSEEDED "-o other.h5")) != SEEDS[_i].draws);
    ck_assert(same_digest(first, command_run(UNSEEDED)));
    ck_assert(
        same_digest(first, command_run(UNSEEDED "-o told.h5 --seed %.0f", json_number(first.out, "seed"))));
    ck_assert(same_digest(first, command_run(UNSEEDED "--force")) != SEEDS[_i].draws);
}
END_TEST

START_TEST(a_stopped_run_resumes_with_the_seed_that_it_drew) {
    write_input((Parts){.session = "'RNGSeed': -1"});
    const Command stopped = command_run(UNSEEDED ">log && " UNSEEDED "-n 1e13 --max-time 0.05 --force");
    const Command resumed =
        command_run(MPIRUN "2 " UNSEEDED "-n 1e13 --max-time 0.05 %s", _i ? "--force" : "");
    ck_assert_double_eq(json_number(resumed.out, "seed"), json_number(stopped.out, "seed"));
    ck_assert_double_eq(json_number(resumed.out, "photons_resumed"), json_number(stopped.out, "photons"));
}
END_TEST

SUITE(mcx) {
    tcase_add_loop_test(tests, a_seed_from_the_clock_is_drawn_and_stored, 0, COUNT(SEEDS));
    tcase_add_loop_test(tests, a_stopped_run_resumes_with_the_seed_that_it_drew, 0, 2);
    tcase_add_loop_test(tests, results_agree_with_mcx, 0, COUNT(REFERENCES));
    tcase_add_loop_test(tests, voxels_get_the_labels_that_mcx_gives_them, 0, COUNT(VOLUMES));
    tcase_add_loop_test(tests, a_stored_scene_repeats_the_run, 3, 7); /* an array, both files and a shape */
    tcase_add_test(tests, no_output_replaces_the_volume);
    tcase_add_test(tests, a_shape_file_is_not_an_input);
    tcase_add_loop_test(tests, keys_have_the_meaning_that_mcx_gives_them, 0, COUNT(MEANINGS));
    tcase_add_loop_test(tests, what_cannot_be_honoured_is_refused_by_name, 0, COUNT(REFUSALS));
    tcase_add_loop_test(tests, mc2_follows_the_output_type, 0, 6);
    tcase_add_test(tests, voxels_may_have_their_own_coefficients);
    tcase_add_test(tests, energy_may_come_from_a_larger_tally);
}
