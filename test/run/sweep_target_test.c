/* A sweep with --precision: each point stops where its scene would alone, whatever happens to the sweep. */
#include "support/suite.h"
#include "support/summary.h"

#define RUN TURBID " run --json --quiet "
#define SLAB                                                                                                 \
    "units: mm\nphotons: 1e9\nmedia: {it: {mua: 1, mus: 9, g: 0.75, n: 1}}\n"                                \
    "geometry: {type: layers, layers: [{medium: it, thickness: 0.2}]}\n"                                     \
    "source: {type: pencil, position: [0, 0, 0], direction: [0, 0, 1]}\n"                                    \
    "detectors: {near: {radius: 0.1}}\n"                                                                     \
    "tallies: {rings: {quantity: reflectance, r: {from: 0, to: 1, bins: 4}}}\n"
#define PLAIN RUN "table.yaml --importance none --precision "
enum { POINTS = 3 };

static void write_table(void) {
    folder_write("slab.yaml", SLAB);
    folder_write("table.yaml", SLAB "sweep: {media.it.mus: [9, 3, 30]}\n");
}

static double photons_of(Command run, size_t point) {
    return json_number(json_line(run, point).out, "photons");
}
static bool is_met(Command run, size_t point) { return *json_after(json_line(run, point).out, "met") == 't'; }

START_TEST(each_point_stops_where_it_would_alone) {
    const char *options = _i ? "--precision 3%" : "--precision 4% --importance none --first-photon 70";
    const Command table = command_run(RUN "table.yaml %s --threads 2", options);
    ck_assert_int_eq(strstr(succeeded(table).out, "\"detectors.near\"") != NULL, _i);
    ck_assert_double_gt(photons_of(table, 1), photons_of(table, 2));
    for (size_t i = 0; i < POINTS; i++) {
        const Command one = json_line(table, i);
        const Command alone = command_run(RUN "slab.yaml %s -o %zu.h5 --set media.it.mus=%g", options, i,
                                          json_number(one.out, "media.it.mus"));
        ck_assert(same_digest(one, alone) && is_met(table, i));
        ck_assert_double_eq(json_number(one.out, "reached"), json_number(alone.out, "reached"));
    }
    ck_assert_str_eq(command_run(TURBID " info --json table.h5").out, table.out);
    ck_assert(same_digests(table, command_run(MPIRUN "3 " RUN "table.yaml %s -o ranks.h5", options), POINTS));
    succeeded(command_run(
        "/usr/bin/python3 -c \"import h5py\n"
        "table = h5py.File('table.h5')\n"
        "scenes = bytes(table['sweep/scenes'][:-1]).decode().split('---')[1:]\n"
        "for i in range(3):\n"
        "    alone = h5py.File(f'{i}.h5')\n"
        "    for name in 'photons', 'precision_reached', 'precision_met':\n"
        "        assert table['points'][name][i] == alone.attrs[name]\n"
        "    assert alone['scene'][0].decode().strip() in scenes[i]\n"
        "    assert (table['tallies/rings/mean'][i] == alone['tallies/rings/mean'][()]).all()\""));
}
END_TEST

START_TEST(a_table_is_kept_or_extended_point_by_point) {
    const Command capped = command_run(PLAIN "4%% -n 20000 --checkpoint saved");
    ck_assert(!is_met(capped, 1) && is_met(capped, 2) && photons_of(capped, 1) == 20000);
    ck_assert(strstr(capped.err, "not reached at the cap of 20000") && strstr(capped.err, "media.it.mus = "));
    const Command shards = command_run("ls saved"),
                  again = command_run(PLAIN "4%% -n 20000 --checkpoint saved");
    ck_assert(strstr(again.err, "is kept") && same_digests(capped, again, POINTS));
    ck_assert_str_eq(command_run("ls saved").out, shards.out);
    succeeded(command_run(TURBID " info saved"));
    ck_assert(same_digests(capped, command_run(TURBID " merge --json saved -o merged.h5"), POINTS));
    const Command more = command_run(PLAIN "4%% --checkpoint saved");
    ck_assert_double_eq(photons_of(more, 2), photons_of(capped, 2));
    ck_assert(same_digests(more, command_run(PLAIN "4%% -o fresh.h5"), POINTS));
    ck_assert_ptr_nonnull(
        strstr(succeeded(command_run(TURBID " info table.h5")).out, "a point has from 8192 to"));
    succeeded(command_run(TURBID " export table.h5 rings -o rings.csv"));
    ck_assert(same_digests(command_run(RUN "table.yaml -n 3e5"),
                           command_run(RUN "table.yaml -n 3e5 -o even.h5"), POINTS));
}
END_TEST

/* It is killed once a point has its first stage. Its goals come from the target, and are found again without
 * one. */
START_TEST(a_stopped_sweep_goes_on_as_it_began) {
    const char *run = RUN "table.yaml --precision 1% --threads 1 --checkpoint saved --checkpoint-every 0.01";
    const Command killed = command_run(
        "%s & until " TURBID
        " info --json saved | grep -q 'photons.: [0-9]\\{5\\}'; do sleep 0.01; done; kill -9 $!; wait $!",
        run);
    ck_assert_int_eq(killed.status, 137);
    const Command resumed = command_run("%s --force", run);
    ck_assert_double_gt(json_number(succeeded(resumed).out, "photons_resumed"), 0);
    ck_assert(same_digests(resumed, command_run(RUN "table.yaml --precision 1%% -o whole.h5"), POINTS));
    const double most = photons_of(resumed, 1);
    ck_assert(same_digests(command_run(RUN "table.yaml -n %.0f", most),
                           command_run(RUN "table.yaml -n %.0f --importance near -o even.h5", most), POINTS));
}
END_TEST

START_TEST(points_that_share_paths_run_until_all_meet_it) {
    folder_write("table.yaml",
                 SLAB "reuse_paths: true\nsweep: {media.it.mus: [9, 30], media.it.mua: [1, 20]}\n");
    const Command table = command_run(PLAIN "4%%");
    for (size_t i = 0; i < 4; i++)
        ck_assert(is_met(table, i) && photons_of(table, i) == photons_of(table, i ^ 1));
    ck_assert_double_gt(photons_of(table, 0), photons_of(table, 2));
    /* A stage adds at most a quarter. */
    const Command fewer = command_run(PLAIN "4%% -n %.0f -o fewer.h5", photons_of(table, 0) * 0.8 - 1);
    ck_assert(is_met(fewer, 0) && !is_met(fewer, 1));
}
END_TEST

SUITE(sweep_target) {
    tcase_add_checked_fixture(tests, write_table, NULL);
    tcase_add_loop_test(tests, each_point_stops_where_it_would_alone, 0, 2);
    tcase_add_test(tests, a_table_is_kept_or_extended_point_by_point);
    tcase_add_test(tests, a_stopped_sweep_goes_on_as_it_began);
    tcase_add_test(tests, points_that_share_paths_run_until_all_meet_it);
}
