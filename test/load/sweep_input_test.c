/* Sweeps as people write them, and the scenes that they give. */
#include "geometry/kinds.h"
#include "load/files.h"
#include "load/input.h"
#include "scene/sweep.h"
#include "support/command.h"
#include "support/inputs.h"
#include "support/suite.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MEDIA "units: mm\nmedia: {a: {mua: 0.1, musp: 1, g: 0.5}, b c: {mua: 1, mus: 2}}\n"
#define SOURCE "source: {type: pencil, position: [1, 1, 0]}\n"
#define LAYERS                                                                                               \
    MEDIA "geometry: {type: layers, layers: [{medium: a, thickness: 1}]}\n" SOURCE                           \
          "tallies: {t: {quantity: reflectance, r: {from: 0, to: 1, bins: 2}}}\n"
#define VOXELS                                                                                               \
    MEDIA "geometry: {type: voxels, size: [4, 4, 4], spacing: 1, fill: a,\n"                                 \
          "  shapes: [{type: sphere, center: [2, 2, 2], radius: 1, medium: b c}]}\n" SOURCE

static Scene read_well(const char *text, Settings settings) {
    Scene scene;
    TurbidError error = {0};
    ck_assert_msg(scene_read_text(folder_path("s.yaml"), text, settings, &scene, &error), "%s",
                  error.message);
    return scene;
}

/* It lives until the call after the next. */
static const Scene *point_of(const Scene *scene, uint64_t index) {
    static Scene points[2];
    static size_t calls;
    Scene *point = &points[calls++ % 2];
    scene_free(point);
    TurbidError error = {0};
    ck_assert_msg(sweep_make_point(scene->sweep, index, point, &error), "%s", error.message);
    return point;
}

static void assert_same(const Scene *one, const Scene *other) {
    char *texts[] = {scene_to_yaml(one), scene_to_yaml(other)};
    ck_assert(strcmp(texts[0], texts[1]) == 0);
    free(texts[0]);
    free(texts[1]);
}

static void assert_stored_alike(const Scene *scene) {
    Scene stored;
    TurbidError error = {0};
    char *yaml = scene_to_yaml(scene);
    ck_assert_msg(stored_scene_read("stored", yaml, GEOMETRY_KINDS, NULL, &stored, &error), "%s",
                  error.message);
    ck_assert(!sweep_has_points(stored.sweep));
    ck_assert_int_eq(stored.sweep->reuses_paths, scene->sweep->reuses_paths);
    assert_same(scene, &stored);
    scene_free(&stored);
    free(yaml);
}

static const struct {
    const char *text;
    uint64_t points;
} SWEEPS[] = {
    {LAYERS "sweep: {media.a.g: [0, .9], media.a.mua: {from: 0.01, to: 1, steps: 4, scale: log}}", 8},
    {LAYERS "sweep: {media.a.mus: [1, 2], seed: [1, 18446744073709551615]}\nreuse_paths: true", 4},
    {LAYERS "sweep: {source.position: [[0, 0, 0], [1, 2, 0]], source.position.2: [0, 0.5]}", 4},
    {LAYERS "sweep: {geometry.layers.0.medium: [a, b c], geometry.layers.0.thickness: [1, inf]}", 4},
    {LAYERS "sweep: {media.a.g: [null, 0.2], media.a.n: {with: media.a.g, from: 1, to: 2, steps: 2}}", 2},
    {VOXELS "sweep: {geometry.shapes.0.radius: [1, 2], media.a.mua: [1, 2], geometry.walls: [open, mirror]}",
     8},
    {VOXELS "sweep: {media.0: [{mua: 1, mus: 1}, {mua: 2, mus: 1}], geometry.spacing: [1, 0.8]}", 4},
};

START_TEST(each_point_is_the_scene_that_settings_give) {
    Scene scene = read_well(SWEEPS[_i].text, (Settings){0});
    const SweepGrid *grid = &scene.sweep->grid;
    ck_assert_uint_eq(scene_points(&scene), SWEEPS[_i].points);
    for (uint64_t point = 0; point < scene_points(&scene); point++) {
        char texts[3][128];
        const char *items[4] = {"sweep=null", texts[0], texts[1], texts[2]};
        for (uint32_t key = 0; key < grid->key_count; key++)
            snprintf(texts[key], sizeof *texts, "%s=%s", grid->keys[key].name, grid_value(grid, point, key));
        Scene alone = read_well(SWEEPS[_i].text, (Settings){items, 1 + grid->key_count});
        assert_same(point_of(&scene, point), &alone);
        if (!point) {
            char *head = scene_to_yaml(&scene);
            Scene first = read_well(head, (Settings){items, 1});
            assert_same(&first, &alone);
            scene_free(&first);
            free(head);
        }
        scene_free(&alone);
    }
    assert_stored_alike(&scene);
    scene_free(&scene);
}
END_TEST

#define UNLIT MEDIA "geometry: {type: layers, layers: [{medium: a, thickness: 1}]}\n"
#define NUMBERED                                                                                             \
    "units: mm\nmedia: {1e3: {mua: 1, mus: 1}, 1000: {mua: 2, mus: 1}, '~': {mua: 3, mus: 1}}\n" SOURCE

/* In each, a key that is not written out depends on a swept one. */
static const char *const DEPENDENT[] = {
    LAYERS "sweep: {media.a.g: [0.1, 0.9]}",
    LAYERS "sweep: {media.a.g: [null, 0.9]}",
    LAYERS "sweep: {media.a.g2: [-0.5, 0.5], media.a.weight2: [0.1, 0.2]}",
    UNLIT "source: {type: line, end: [1, 0, 0], spread: gaussian, divergence: 1}\nsweep: {source.divergence: "
          "[1, 2]}",
    UNLIT "source: {type: disk, radius: 1}\nsweep: {source.spread: [lambertian, even_angle]}",
    UNLIT "source: {type: cone, half_angle: 9}\nsweep: {source.type: [cone, pencil]}",
    VOXELS "sweep: {geometry.walls.x: [open, mirror], geometry.walls.z_max: [open, absorbing]}",
    VOXELS "sweep: {geometry.shapes.0.radius: [1, 2]}",
    NUMBERED "geometry: {type: infinite, medium: 1e3}\nsweep: {geometry.medium: [1e3, '1000', '~']}",
};

START_TEST(a_written_sweep_has_the_same_points) {
    Scene scene = read_well(DEPENDENT[_i], (Settings){0});
    char *yaml = scene_to_yaml(&scene);
    Scene again = read_well(yaml, (Settings){0});
    for (uint64_t point = 0; point < scene_points(&scene); point++)
        assert_same(point_of(&scene, point), point_of(&again, point));
    assert_stored_alike(&scene);
    free(yaml);
    scene_free(&again);
    scene_free(&scene);
}
END_TEST

START_TEST(volumes_that_no_machine_holds_are_refused_from_the_first) {
    static const char *const SWEPT[] = {"geometry.shapes.0.radius: {from: 1, to: 2, steps: 1e5}",
                                        "geometry.size.0: {from: 1, to: 1e4, steps: 1e4}"};
    char text[500];
    snprintf(text, sizeof text, "%ssweep: {%s}", VOXELS, SWEPT[_i]);
    folder_write("s.yaml", text);
    const Command check = command_run(TURBID " check s.yaml --set 'geometry.size=[400, 400, 400]' %s",
                                      _i ? "--set 'sweep.geometry.shapes.0.radius=[1, 2]'" : "");
    ck_assert_msg(check.status == 2 && strstr(check.err, "0000 volumes need") && strstr(check.err, " TiB"),
                  "%s", check.err);
}
END_TEST

START_TEST(ranges_give_round_numbers_and_take_settings) {
    const char *items[] = {"sweep.media.a.mua.steps=4", "sweep.media.a.g={from: -0.3, to: 0.1, steps: 5}"};
    Scene scene = read_well(LAYERS "sweep: {media.a.mua: {from: 1e-3, to: 1, steps: 9, scale: log}}",
                            (Settings){items, 2});
    ck_assert_uint_eq(scene_points(&scene), 20);
    for (size_t i = 0; i < 20; i++) {
        ck_assert(point_of(&scene, i)->media[0].mua == ((double[]){0.001, 0.01, 0.1, 1})[i / 5]);
        ck_assert(point_of(&scene, i)->media[0].g == ((double[]){-0.3, -0.2, -0.1, 0, 0.1})[i % 5]);
    }
    scene_free(&scene);
}
END_TEST

START_TEST(equal_volumes_are_shared) {
    Scene scene = read_well(VOXELS "sweep: {geometry.shapes.0.radius: [1, 2, 1.01], seed: [1, 2]}",
                            (Settings){(const char *const[]){"geometry.surfaces=faces"}, 1});
    for (size_t i = 0; i < 6; i++)
        ck_assert_int_eq(point_of(&scene, i)->geometry.volume == scene.geometry.volume, i / 2 != 1);
    ck_assert_ptr_eq(point_of(&scene, 2)->geometry.volume, point_of(&scene, 3)->geometry.volume);
    scene_free(&scene);
}
END_TEST

START_TEST(media_that_fill_a_volume_change_it) {
    folder_write("mus.raw", "AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA"); /* eight floats near 12 */
    Scene scene = read_well(MEDIA SOURCE "sweep: {media.a.mua: [1, 2]}\n"
                                         "geometry: {type: voxels, size: [2, 2, 2], spacing: 1, fill: a, "
                                         "mus_file: mus.raw}",
                            (Settings){0});
    ck_assert(point_of(&scene, 0)->geometry.volume->mua[0] == 1);
    ck_assert(point_of(&scene, 1)->geometry.volume->mua[0] == 2);
    scene_free(&scene);
}
END_TEST

START_TEST(a_long_axis_can_be_stored) {
    Scene scene = read_well(LAYERS "sweep: {seed: {from: 1, to: 100001, steps: 100001}}", (Settings){0});
    ck_assert_uint_eq(point_of(&scene, 77776)->seed, 77777);
    assert_stored_alike(&scene);
    scene_free(&scene);
}
END_TEST

static Scene read_keeping_no_point(const char *text) {
    Document document;
    InputFiles files = {0};
    SceneSource source;
    Scene scene;
    TurbidError error = {0};
    ck_assert(document_parse(folder_path("s.yaml"), text, strlen(text), NULL, &document, &error));
    ck_assert(source_with_files(&files, &source, &error));
    source.kept_bytes = 0;
    ck_assert_msg(scene_read_document(&source, &document, &scene, &error), "%s", error.message);
    input_files_free(&files);
    document_free(&document);
    return scene;
}

#define WITH_FILES                                                                                           \
    MEDIA "geometry: {type: voxels, size: [2, 2, 2], spacing: 1, origin: [0, 0, 0], file: a.raw, labels: "   \
          "{1: a, 2: b c}}\n"                                                                                \
          "source: {type: rectangle, position: [1, 1, 0], width: 1, height: 1, pattern: a.csv}\n"            \
          "sweep: {geometry.file: [a.raw, b.raw], source.pattern: [a.csv, b.csv], geometry.origin.0: [0, "   \
          "0.5], media.a.mua: [1, 2]}\n"

START_TEST(points_are_made_on_demand_after_their_files_are_gone) {
    folder_write("a.raw", "\1\1\1\1\1\1\1\2");
    folder_write("b.raw", "\1\1\1\1\1\1\2\2");
    folder_write("a.csv", "1,2\n3,4\n");
    folder_write("b.csv", "5,6\n7,8\n");
    Scene kept = read_well(WITH_FILES, (Settings){0}), made = read_keeping_no_point(WITH_FILES);
    ck_assert_int_eq(command_run("rm *.raw *.csv").status, 0);
    ck_assert_uint_eq(sweep_volume_count(made.sweep), 2);
    for (uint64_t i = scene_points(&made); i-- > 0;) {
        assert_same(point_of(&made, i), point_of(&kept, i));
        ck_assert_ptr_eq(point_of(&made, i)->geometry.volume, sweep_volume(made.sweep, i / 8)->volume);
        ck_assert(point_of(&made, i)->sources->pattern.values[0] == (i / 4 % 2 ? 5 : 1));
        ck_assert(point_of(&made, i)->geometry.origin[0] == (i / 2 % 2 ? 0.5 : 0));
    }
    ck_assert_str_eq(points_digest(made.sweep), points_digest(kept.sweep));
    scene_set_seed(&made, 77);
    ck_assert_uint_eq(point_of(&made, 9)->seed, 77);
    scene_free(&kept);
    scene_free(&made);
}
END_TEST

static void assert_refused(const char *text, const char *setting, const char *place, const char *cause) {
    Scene scene;
    TurbidError error = {0};
    ck_assert(
        !scene_read_text(folder_path("s.yaml"), text, (Settings){&setting, setting != NULL}, &scene, &error));
    ck_assert_int_eq(error.status, TURBID_BAD_INPUT);
    ck_assert_msg(strstr(error.message, place) && strstr(error.message, cause), "%s", error.message);
}

static const struct {
    const char *text, *setting, *place, *cause;
} SLIPS[] = {
    {LAYERS "sweep: {media.a.mau: [1]}", NULL, "s.yaml:6: ", "did you mean 'mua'?"},
    {LAYERS "swep: {media.a.mua: [1]}", NULL, "s.yaml:6: ", "did you mean 'sweep'?"},
    {LAYERS "sweep:\n seed: [4]\n media.a.g:\n - 0\n - 2", NULL, "s.yaml:10: ", "seed = 4, media.a.g = 2)"},
    {LAYERS "sweep: {seed: [1], seed: [2]}", NULL, "s.yaml:6: ", "repeated"},
    {LAYERS "sweep: {media.a.mus: [1], media.a.musp: [2]}", NULL, "s.yaml:6: ", "would override"},
    {LAYERS "sweep: {seed: []}", NULL, "s.yaml:6: ", "empty"},
    {LAYERS "sweep: {seed: 3}", NULL, "s.yaml:6: ", "a list of values"},
    {LAYERS "sweep: {seed: {from: 1, to: 3, step: 1}}", NULL, "s.yaml:6: ", "did you mean 'steps'?"},
    {LAYERS "sweep: {media.a.mua: {from: 0, to: 1, steps: 3, scale: log}}", NULL, "s.yaml:6: ", "above 0"},
    {LAYERS "sweep: {seed: {from: 1, to: 1000, steps: 1000}, media.a.n: {from: 1, to: 2, steps: 50001}}",
     NULL, ":6: ", "50001000 points"},
    {LAYERS "sweep: {seed: {from: 1, to: 1000, steps: 1000}, media.a.n: {from: 1, to: 2, steps: 101}}",
     "photons=1e14", ":6: ", "1.01e+19 photons in all"},
    {LAYERS "sweep: {a: [1], b: [1], c: [1], d: [1], e: [1], f: [1], h: [1], i: [1], j: [1]}", NULL,
     ":6: ", "8 axes"},
    {LAYERS "sweep: {seed: [1, 2], media.a.n: {with: seed, values: [1]}}", NULL, ":6: ", "has 2 values"},
    {LAYERS "sweep: {media.a.mua: [1]}", "media.a.mua=2", OPTION("set") " media.a.mua=2: ", "would override"},
    {LAYERS "sweep: {media.a.musp: [1]}", "media.a.mus=2",
     OPTION("set") " media.a.mus=2: ", "would override"},
    {LAYERS "sweep: {photons: [1, 2]}", NULL, "photons = 2", "differ in photons"},
    {LAYERS "sweep: {tallies.t.r.to: [1, 2]}", NULL, "s.yaml:6: ", "axes of tallies"},
    {LAYERS "sweep: {reuse_paths: [true]}", NULL, "s.yaml:6: ", "cannot be swept"},
    {VOXELS "sweep: {geometry.shapes.0.medium: [b c, a]}", NULL, "s.yaml:6: ", "layers or tissues"},
    {VOXELS "sweep: {geometry.walls.x: [open, mirror]}", "geometry.walls.x_min=open",
     ":6: ", "sweep the faces"},
    {VOXELS "sweep: {records: [1, 2]}\ndetectors: {d: {position: [1, 1, 0], radius: 1}}", NULL,
     "s.yaml:6: ", "differ in records"},
};

START_TEST(slips_are_refused_with_their_place) {
    assert_refused(SLIPS[_i].text, SLIPS[_i].setting, SLIPS[_i].place, SLIPS[_i].cause);
}
END_TEST

#define SPECTRUM LAYERS "sweep: {file: c.csv, labels: [nm]}"

static const char *const SAVED[] = {
    "nm,media.a.mua\n500,0.5\n600,1.25",
    "\xef\xbb\xbf\"nm\",\"media.a.mua\"\r\n\"500\",\"0,5\"\r\n600, 1.25 \r\n,\r\n\r\n",
    "sep=;\nMy spectrum;\n\nmedia.a.mua;nm;\n0,5;500;\n1,250;600;\n;;\n",
    "# a comment\r\tnm\tmedia.a.mua\r\t500\t5E-01\r\t600\t1,25\r",
    "Spectrum.xlsx\nNM,Media.A.MUA\n500,0.5\n600,1.25",
    "nm,media.a.mua,Notes\n500,0.5,\"red, \"\"dark\"\"\nand wet\"\n600,1.25\n,,checked",
    "Measured by,nm,media.a.mua\nJ. Smith,500,0.5\n,600,1.25",
    "nm,media.a.mua\nnm,1/mm\n500,0.5\n600,1.25",
    "nm;media.a.mua;remarks\n;[mm\u207b\u00b9];\n500;0,5;5\" disk\n600;1,25;2013",
    "nm,media.a.mua\n-,-\n500,0.5\n600,1.25",
    ",nm,media.a.mua\n0,500,0.5\n1,600,1.25\n",
    "\"\",\"nm\",\"media.a.mua\"\n\"1\",500,0.5\n\"2\",600,1.25\n",
    "# by NumPy\n# nm,media.a.mua\n500,5.0e-01\n600,1.25e+00\n",
    "# media.a.mua is measured\nnm,media.a.mua\n500,0.5\n# 550,1\n600,1.25\n",
    "\"nm\r\n(vacuum)\";\"media.a.mua\r\n(1/mm)\"\r\n500;0,5\r\n600;1,25\r\n",
    "\"My spectrum\nnm,media.a.mua\n500,0.5\n600,1.25\n",
    "nm,media.a.mua,\"notes; misc\"\n500,0.5,a b\n600,1.25,c d\n",
    "notes,nm,media.a.mua\n# a comment\n#1,500,0.5\n\"Li, Wu, 1999\nfig. 2\",600,1.25\n",
    "nm (vacuum),media.a.mua [mm^-1]\n500,0.5\n600,1.25",
};

START_TEST(spreadsheets_are_read_alike) {
    folder_write("c.csv", SAVED[_i]);
    Scene read = read_well(SPECTRUM, (Settings){0});
    Scene typed =
        read_well(LAYERS "sweep: {nm: [500, 600], media.a.mua: {with: nm, values: [0.5, 1.25]}, labels: nm}",
                  (Settings){0});
    ck_assert(point_of(&read, 1)->media[0].mua == 1.25);
    assert_same(&read, &typed);
    assert_stored_alike(&read);
    scene_free(&read);
    scene_free(&typed);
}
END_TEST

static const char *const BAD_FILES[][3] = {
    {"nm,media.a.mua\n500,0,5\n", "c.csv:2: ", "decimal comma"},
    {"nm,media.a.mua\n500,\"1,250\"\n", "c.csv:2: ", "group digits"},
    {"nm;media.a.mua\n1.064;0,5\n", "c.csv:2: ", "grouped digits"},
    {"nm,media.a.mua\n500,1\n600,\n", "c.csv:3: ", "is empty"},
    {"nm,media.a.mua\n500,1\n600,#N/A\n", "c.csv:3: ", "nm = 600"},
    {"nm,media.a.mua\n500,\"1\n", "c.csv:2: ", "not closed"},
    {"nm,media.a.mua\n\xb5,1\n", "c.csv:2: ", "UTF-8"},
    {"nm,media.a.mua,media.a.mua\n500,1,1\n", "c.csv:1: ", "repeated"},
    {"nm,media.a.mua,colour\n500,1,red\n", "c.csv:", "'labels'"},
    {"nm,media.a.mua,depth of cut\n500,1,2 mm\n", "c.csv:", "'labels'"},
    {"nm,media.a.mua,sorce type\n500,1,a b\n", "c.csv:", "unknown key"},
    {"nm,media.a.mua,media.a.notes\n500,1,a b\n", "c.csv:", "unknown key"},
    {"nm,media.a.mau\n500,1\n", "c.csv:", "did you mean 'mua'"},
    {"nm,media.a.mua,notes\n500,0,5\n", "c.csv:2: ", "may be part of the number 0,5"},
    {"nm,media.a.mua,notes\n500,1,\"a\nb\"\n600,\n", "c.csv:4: ", "is empty"},
    {"nm,media.a.mua,notes\n500,1,\"a\n600,2,\"b\n", "c.csv:2: ", "not closed"},
    {"nm,media.a.mua\nnm,1/cm\n500,1\n", "c.csv:2: ", "takes it in 1/mm"},
    {"nm,media.a.mua\nnm,mm\n500,1\n", "c.csv:2: ", "takes it in 1/mm"},
    {"nm,media.a.mua (cm-1)\n500,1\n", "c.csv:1: ", "takes it in 1/mm"},
    {"nm,media.a.mua (OD)\n500,1\n", "c.csv:1: ", "is unknown"},
    {"nm,media.a.g [%]\n500,0.9\n", "c.csv:1: ", "plain numbers"},
    {"nm,media.a.mua\n500,-\n600,1\n", "c.csv:2: ", "not a finite number"},
    {"nm,media.a.mua,Media.a.mua\n500,1,1\n", "c.csv:1: ", "repeated"},
    {"nm,time_limit (ps)\n500,1\n", "c.csv:1: ", "takes it in ns"},
    {"nm,media.a.mua,notes\n450,1,Li\n500,1,\"\n550,2,\"\n600,1,z\n", "c.csv:3: ", "mark in column 3"},
    {"nm,notes,media.a.mua\n500,\",1\n550,\",2\n", "c.csv:2: ", "mark in column 2"},
    {"notes,nm,media.a.mua\n\"best\" fit,450,1\nx,500,2\n", "c.csv:2: ", "mark in column 1"},
    {"notes,nm,media.a.mua\n# 1 sample,450,1\nx,500,2\n", "c.csv:2: ", "may be a comment"},
    {",nm,media.a.mua\n0,450,1\n7,500,2\n", "c.csv:2: ", "has no header"},
    {"nm,media.a.mua\n", "c.csv:1: ", "no rows"},
    {"500,1\n", "c.csv:1: ", "expected a header"},
    {"media.a.mua\n1\n", "s.yaml:6: ", "no column 'nm'"},
};

START_TEST(unclear_files_are_refused_with_their_line) {
    folder_write("c.csv", BAD_FILES[_i][0]);
    assert_refused(SPECTRUM, NULL, BAD_FILES[_i][1], BAD_FILES[_i][2]);
}
END_TEST

START_TEST(check_counts_points_and_no_output_replaces_the_file) {
    folder_write("c.csv", SAVED[0]);
    folder_write("s.yaml", SPECTRUM);
    ck_assert_ptr_nonnull(strstr(command_run(TURBID " check s.yaml").out, "# points: 2\n"));
    const Command run = command_run(TURBID " run s.yaml -n 10 --force -o c.csv");
    ck_assert_msg(run.status == 2 && strstr(run.err, "never replaced"), "%s", run.err);
    ck_assert_str_eq(folder_read("c.csv"), SAVED[0]);
}
END_TEST

START_TEST(a_foreign_volume_is_swept_but_not_an_mco) {
    folder_write(
        "in.json",
        "{Forward: {T0: 0, T1: 1e-9, Dt: 1e-9}, Optode: {Source: {Pos: [1, 1, 0], Dir: [0, 0, 1]}},\n"
        "Domain: {Media: [[0, 0, 1, 1], [0.5, 1, 0, 1.5]], OriginType: 1, Dim: [2, 2, 2], VolumeFile: "
        "v.bin}}");
    folder_write("v.bin", "\1\1\1\1\1\1\1\1");
    Scene swept, alone;
    TurbidError error = {0};
    const char *items[] = {"sweep={geometry.n_outside: [1, 1.2], geometry.affine_code: [1, 0]}",
                           "geometry.n_outside=1.2"};
    ck_assert_msg(scene_from_file(folder_path("in.json"), (Settings){items, 1}, &swept, &error), "%s",
                  error.message);
    ck_assert(scene_from_file(folder_path("in.json"), (Settings){items + 1, 1}, &alone, &error));
    assert_same(point_of(&swept, 3), &alone);
    scene_free(&swept);
    scene_free(&alone);
    folder_write("in.mci", "1.0\n1\nout.mco A\n10\n1 1\n1 1 1\n1\n1\n1 1 1 0 1\n1\n");
    const Command run = command_run(TURBID " run in.mci --set 'sweep.seed=[1, 2]' --json --quiet && ls");
    ck_assert_msg(strstr(run.out, "\"seed\": 2") && strstr(run.out, "in.h5") && !strstr(run.out, "out.mco"),
                  "%s", run.err);
}
END_TEST

#define COUNT(array) (int)(sizeof(array) / sizeof *(array))

SUITE(sweep_input) {
    tcase_add_loop_test(tests, each_point_is_the_scene_that_settings_give, 0, COUNT(SWEEPS));
    tcase_add_loop_test(tests, a_written_sweep_has_the_same_points, 0, COUNT(DEPENDENT));
    tcase_add_loop_test(tests, volumes_that_no_machine_holds_are_refused_from_the_first, 0, 2);
    tcase_add_test(tests, ranges_give_round_numbers_and_take_settings);
    tcase_add_test(tests, equal_volumes_are_shared);
    tcase_add_test(tests, media_that_fill_a_volume_change_it);
    tcase_add_test(tests, a_long_axis_can_be_stored);
    tcase_add_test(tests, points_are_made_on_demand_after_their_files_are_gone);
    tcase_add_loop_test(tests, slips_are_refused_with_their_place, 0, COUNT(SLIPS));
    tcase_add_loop_test(tests, spreadsheets_are_read_alike, 0, COUNT(SAVED));
    tcase_add_loop_test(tests, unclear_files_are_refused_with_their_line, 0, COUNT(BAD_FILES));
    tcase_add_test(tests, a_foreign_volume_is_swept_but_not_an_mco);
    tcase_add_test(tests, check_counts_points_and_no_output_replaces_the_file);
}
