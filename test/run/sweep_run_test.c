/* Every point of a sweep is the run of its scene alone, whatever happens to the sweep. */
#include "support/suite.h"
#include "support/summary.h"

#include <math.h>

#define RUN TURBID " run --json --quiet "
#define SLAB                                                                                                 \
    "units: mm\nphotons: 3000\n"                                                                             \
    "media: {top: {mua: 0.1, musp: 1, g: 0.7, n: 1.4}, base: {mua: 0.3, mus: 2, g: 0, n: 1.3}}\n"            \
    "geometry: {type: layers, layers: [{medium: top, thickness: 1}, {medium: base, thickness: 2}]}\n"        \
    "source: {type: pencil, position: [0, 0, 0], direction: [0, 0, 1]}\n"                                    \
    "detectors: {ring: {position: [0, 0, 0], radius: 1}}\n"                                                  \
    "tallies: {rings: {quantity: reflectance, r: {from: 0, to: 4, bins: 8}}}\n"
#define TABLE "sweep: {media.top.mua: [0.05, 0.4], media.top.g: [0, 0.5, 0.8]}\n"
#define CUBE                                                                                                 \
    "units: mm\nphotons: 2000\n"                                                                             \
    "media: {gel: {mua: 0.1, mus: 2, g: 0.5, n: 1.4}, ink: {mua: 1, mus: 1, g: 0, n: 1.4}}\n"                \
    "geometry: {type: voxels, size: [6, 5, 4], spacing: 1, fill: gel,\n"                                     \
    "  shapes: [{type: sphere, center: [3, 2, 2], radius: 1, medium: ink}]}\n"                               \
    "source: {type: pencil, position: [3, 2.5, 0], direction: [0, 0, 1]}\n"                                  \
    "detectors: {spot: {position: [3, 2.5, 0], radius: 2}}\n"

static void write_table(void) {
    folder_write("slab.yaml", SLAB);
    folder_write("table.yaml", SLAB TABLE);
}

START_TEST(each_point_is_its_scene_run_alone) {
    const Command table = succeeded(command_run(RUN "table.yaml --first-photon 70 --threads 3"));
    for (size_t i = 0; i < 6; i++) {
        const char *line = json_line(table, i).out;
        const Command alone = command_run(
            RUN "slab.yaml --first-photon 70 -o %zu.h5 --set media.top.mua=%g --set media.top.g=%g", i,
            json_number(line, "media.top.mua"), json_number(line, "media.top.g"));
        ck_assert(same_digest((Command){.out = line}, alone));
        ck_assert_double_eq(json_number(line, "photons"), 3000);
        ck_assert_double_eq_tol(json_number(json_after(line, "ring"), "stderr"),
                                json_number(json_after(alone.out, "ring"), "stderr"), 1e-12);
    }
    ck_assert_str_eq(command_run(TURBID " info --json table.h5").out, table.out);
    succeeded(command_run("/usr/bin/python3 -c \"import h5py, numpy\n"
                          "table, alone = h5py.File('table.h5'), h5py.File('5.h5')\n"
                          "for name in 'tallies/rings/mean', 'balance/reflected/mean', 'tissues/mean', "
                          "'detectors/ring/packets':\n"
                          "    assert table[name].shape == (2, 3) + alone[name].shape\n"
                          "    assert numpy.array_equal(table[name][1, 2], alone[name][()])\n"
                          "    assert list(table[name].dims[1]['media.top.g']) == [0, 0.5, 0.8]\""));
}
END_TEST

START_TEST(ranks_share_the_points_and_their_volumes) {
    folder_write("cube.yaml",
                 CUBE "tallies: {light: {quantity: fluence, grid: voxels}}\n"
                      "sweep: {media.ink.mua: [1, 2], geometry.shapes.0.radius: [1, 1.7], seed: [4, 5]}\n");
    const Command ranks = command_run(MPIRUN "3 " RUN "cube.yaml");
    ck_assert(same_digests(ranks, command_run(RUN "cube.yaml -o one.h5"), 8));
    folder_write("alone.yaml", CUBE "tallies: {light: {quantity: fluence, grid: voxels}}\n");
    ck_assert(same_digest(
        json_line(ranks, 7),
        command_run(RUN "alone.yaml --seed 5 --set media.ink.mua=2 --set geometry.shapes.0.radius=1.7")));
}
END_TEST

START_TEST(a_killed_sweep_resumes_with_the_same_digests) {
    const char *run = RUN "table.yaml -n 4e5 --threads 1 --checkpoint saved --checkpoint-every 0.01";
    const Command killed = command_run(
        "%s & until ls saved | grep -q '[-]0-0.h5$'; do sleep 0.01; done; kill -9 $!; wait $!", run);
    ck_assert_int_eq(killed.status, 137);
    const Command progress = command_run(TURBID " info --json saved");
    ck_assert_int_eq(progress.status, 75);
    ck_assert_double_eq(json_number(progress.out, "points"), 6);
    const Command resumed = command_run("%s", run);
    ck_assert_double_gt(json_number(succeeded(resumed).out, "photons_resumed"), 0);
    ck_assert(same_digests(resumed, command_run(RUN "table.yaml -n 4e5 -o whole.h5"), 6));
}
END_TEST

START_TEST(a_table_is_kept_extended_and_merged) {
    const Command whole = command_run(RUN "table.yaml -n 5000 -o whole.h5"),
                  first = command_run(RUN "table.yaml");
    const Command kept = command_run(RUN "table.yaml");
    ck_assert(strstr(kept.err, "already holds") && same_digests(first, kept, 6));
    succeeded(command_run(RUN "table.yaml -n 2000 --first-photon 3000 -o rest.h5"));
    ck_assert(same_digests(whole, command_run(TURBID " merge --json table.h5 rest.h5 -o merged.h5"), 6));
    ck_assert(same_digests(whole, command_run(RUN "table.yaml -n 5000"), 6));
    assert_stopped(command_run(RUN "table.yaml -n 5000 --set media.base.g=0.1"), 2, "another scene");
    assert_stopped(command_run(RUN "slab.yaml -o table.h5"), 2, "another scene");
}
END_TEST

static void assert_agree(const char *one, const char *other, const char *name) {
    const char *a = json_after(one, name), *b = json_after(other, name);
    ck_assert_double_le(fabs(json_number(a, "mean") - json_number(b, "mean")),
                        4 * hypot(json_number(a, "stderr"), json_number(b, "stderr")));
}

static const struct {
    const char *scene, *names[4];
} REUSES[] = {
    {SLAB "sweep: {media.top.mua: [0.4, 0.05], media.top.g: [0, 0.8], media.base.mua: [0.1, 1]}\n",
     {"absorbed", "reflected", "transmitted", "ring"}},
    {CUBE
     "time_limit: 0.02\nsweep: {media.gel.mua: [0.2, 0], media.gel.mus: [1, 2], media.ink.mua: [1, 3]}\n",
     {"absorbed", "expired", "spot", "paths"}},
    {"units: mm\nmedia: {gel: {mua: 1, mus: 2, g: 0.7, n: 1.4}}\ngeometry: {type: cylinder, radius: 1, "
     "medium: gel}\n"
     "source: {type: pencil, position: [-3, 0.5, 0], direction: [1, 0, 0]}\ntime_limit: 0.02\n"
     "tallies: {out: {quantity: escape, x: {from: -1, to: 1, bins: 2}}}\nregions: {back: {box: {x: [0.2, "
     "1]}}}\n"
     "sweep: {media.gel.mua: [0.2, 1], media.gel.mus: [1, 2], importance: [back, out]}\n",
     {"absorbed", "expired", "escaped", "back"}}};

START_TEST(reused_paths_agree_with_direct_runs) {
    folder_write("reuse.yaml", REUSES[_i].scene);
    const Command direct = succeeded(command_run(RUN "reuse.yaml -n 4e4 --seed 2"));
    const Command reused =
        succeeded(command_run(RUN "reuse.yaml -n 4e4 --set reuse_paths=true -o reused.h5"));
    for (size_t point = 0; point < 8; point++)
        for (size_t i = 0; i < 4; i++)
            assert_agree(json_line(direct, point).out, json_line(reused, point).out, REUSES[_i].names[i]);
    ck_assert_ptr_null(strstr(reused.out, "tissues"));
    ck_assert(same_digests(
        reused,
        command_run(MPIRUN "2 " RUN "reuse.yaml -n 4e4 --set reuse_paths=true --backend scalar -o scalar.h5"),
        8));
    succeeded(command_run(TURBID " info reused.h5"));
}
END_TEST

/* Light misses, and bins overflow, so that each point has counters that follow from others. */
START_TEST(reused_paths_take_events_and_drop_error_bars) {
    folder_write("reuse.yaml",
                 CUBE "reuse_paths: true\nsweep: {media.gel.mus: [1, 2], media.gel.mua: [0.2, 0]}\n"
                      "tallies: {out: {quantity: escape, x: {from: 1, to: 4, bins: 3}, y: {from: 1, to: 4, "
                      "bins: 3}, overflow: true},\n"
                      "  row: {quantity: escape, x: {from: 1, to: 4, bins: 3}, overflow: true}}\n");
    const char *run = RUN "reuse.yaml --set 'source={type: disk, position: [3, 2.5, -1], radius: 3}' -o ";
    const Command plain = command_run("%s plain.h5", run);
    ck_assert_double_gt(json_balance(succeeded(plain).out, "missed"), 0);
    ck_assert(same_digests(plain, command_run("%s bare.h5 --no-error-bars", run), 4));
    ck_assert(
        same_digests(plain, command_run(MPIRUN "2 %s events.h5 --no-error-bars --scoring events", run), 4));
    succeeded(command_run(
        "/usr/bin/python3 -c \"import h5py, numpy\n"
        "plain = h5py.File('plain.h5')\n"
        "assert (plain['tallies/out/stderr'][()] > 0).all()\n"
        "for bare in h5py.File('bare.h5'), h5py.File('events.h5'):\n"
        "    assert numpy.isnan(bare['tallies/out/stderr']).all()\n"
        "    assert numpy.array_equal(bare['detectors/spot/stderr'], plain['detectors/spot/stderr'])\""));
}
END_TEST

START_TEST(paths_are_not_reused_where_they_cannot_be) {
    assert_stopped(command_run(RUN "table.yaml --set reuse_paths=true --set tallies.rings.quantity=fluence"),
                   2, "only light that leaves");
    folder_write("spectrum.csv", "media.top.mua,media.top.musp\n0.1,1\n0.2,2\n");
    folder_write("table.yaml", SLAB "sweep: {file: spectrum.csv}\n");
    ck_assert(same_digests(succeeded(command_run(RUN "table.yaml -o plain.h5")),
                           command_run(RUN "table.yaml --set reuse_paths=true"), 2));
}
END_TEST

START_TEST(a_query_takes_the_region_of_its_point) {
    folder_write("cube.yaml",
                 CUBE "tallies: {light: {quantity: fluence, grid: voxels}}\n"
                      "regions: {top: {box: {z: [0, 1]}}}\nsweep: {regions.top.box.z.1: [1, 3]}\n");
    const char *line = json_line(command_run(RUN "cube.yaml"), 1).out;
    const char *region = json_after(json_after(line, "regions"), "top");
    for (size_t i = 0; i < 2; i++) {
        const Command query =
            succeeded(command_run(TURBID " query cube.h5 light --json %s --at regions.top.box.z.1=3",
                                  i ? "--box z=0:3" : "--region top"));
        ck_assert_double_eq_tol(json_number(query.out, "integral"), json_number(region, "mean"), 1e-9);
        ck_assert_double_eq_tol(json_number(query.out, "integral_stderr"), json_number(region, "stderr"),
                                1e-9);
    }
}
END_TEST

SUITE(sweep_run) {
    tcase_add_checked_fixture(tests, write_table, NULL);
    tcase_add_test(tests, each_point_is_its_scene_run_alone);
    tcase_add_test(tests, ranks_share_the_points_and_their_volumes);
    tcase_add_test(tests, a_killed_sweep_resumes_with_the_same_digests);
    tcase_add_test(tests, a_table_is_kept_extended_and_merged);
    tcase_add_loop_test(tests, reused_paths_agree_with_direct_runs, 0, 3);
    tcase_add_test(tests, reused_paths_take_events_and_drop_error_bars);
    tcase_add_test(tests, paths_are_not_reused_where_they_cannot_be);
    tcase_add_test(tests, a_query_takes_the_region_of_its_point);
}
