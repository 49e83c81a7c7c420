/* Channels, and sensitivities as products of fields. */
#include "support/model.h"
#include "support/scenes.h"
#include "support/simulate.h"
#include "support/summary.h"

#define GEL "units: mm\nmedia: {a: {mua: 0.05, mus: 1, g: 0, n: 1.4}}\n"
#define MONTAGE                                                                                              \
    GEL "photons: 3000\ngeometry: {type: voxels, size: [12, 6, 5], spacing: 1, fill: a}\n"                   \
        "sources: {s1: {type: pencil, position: [1.5, 2.5, 0]}, s2: {type: pencil, position: [9.5, 3.5, "    \
        "0]}}\n"                                                                                             \
        "detectors: {d1: {position: [4, 3, 0], radius: 1}, d2: {position: [7, 3, 0], width: 2, height: "     \
        "2}}\n"
#define CHANNELS "channels: [[s2, d2], [s1, d1], [s1, d2]]\n"
#define MAP(keys) "tallies: {map: {quantity: sensitivity, grid: voxels, " keys "}}\n"
enum { VOXELS = 12 * 6 * 5 };

START_TEST(channels_are_the_pairs_that_they_name) {
    static const uint64_t PAIRS[] = {3, 0, 1};
    const Simulation *all = simulate(MONTAGE "separate_sources: true\n" MAP("")),
                     *some = simulate(MONTAGE CHANNELS MAP(""));
    for (uint64_t channel = 0; channel < 3; channel++) {
        const uint64_t pair = PAIRS[channel];
        ck_assert_double_eq(channel_power(&some->scene, &some->layout, &some->sums, channel).mean,
                            simulated_signal(all, pair % 2 ? "d2" : "d1", pair / 2).mean);
        for (uint64_t voxel = 0; voxel < VOXELS; voxel++)
            ck_assert_double_eq(simulated_bin(some, "map", channel * VOXELS + voxel).mean,
                                simulated_bin(all, "map", pair * VOXELS + voxel).mean);
    }
}
END_TEST

START_TEST(light_that_runs_backwards_changes_nothing_else) {
    const Simulation *plain = simulate(MONTAGE CHANNELS),
                     *mapped = simulate(MONTAGE CHANNELS "importance: none\n" MAP("method: adjoint"));
    for (uint64_t counter = 0; counter < plain->layout.counters; counter++)
        ck_assert_double_eq(sums_total(&mapped->sums, counter), sums_total(&plain->sums, counter));
}
END_TEST

START_TEST(cropping_keeps_the_bins_within_reach) {
    const Simulation *whole = simulate(MONTAGE CHANNELS MAP("method: adjoint, reach: .inf")),
                     *cropped = simulate(MONTAGE CHANNELS MAP("method: adjoint, reach: 1"));
    ck_assert_uint_lt(cropped->layout.counters, whole->layout.counters);
    double kept = 0, all = 0;
    for (uint64_t bin = 0; bin < UINT64_C(3) * VOXELS; bin++) {
        const double value = simulated_bin(cropped, "map", bin).mean,
                     expected = simulated_bin(whole, "map", bin).mean;
        if (value != 0) ck_assert_double_eq(value, expected);
        kept += value;
        all += expected;
    }
    ck_assert(kept > all / 2 && kept < all);
}
END_TEST

#define EVERY_KIND                                                                                           \
    "tallies: {a: {quantity: sensitivity, grid: voxels, method: adjoint, time: {from: 0, to: 0.1, bins: "    \
    "2}},\n"                                                                                                 \
    "  b: {quantity: sensitivity, grid: voxels, method: adjoint, coefficient: musp, modulation: [200]},\n"   \
    "  c: {quantity: sensitivity, grid: voxels}}\n"

START_TEST(any_split_gives_one_digest) {
    const Range ranges[] = {{1100, 3000}, {0, 1100}};
    ck_assert_str_eq(
        simulate(MONTAGE CHANNELS EVERY_KIND)->digest,
        simulate_with((SimulationPlan){"scalar", ranges, 2}, MONTAGE CHANNELS EVERY_KIND)->digest);
}
END_TEST

START_TEST(the_commands_take_a_channel) {
    folder_write("s.yaml", MONTAGE CHANNELS MAP("method: adjoint"));
    const Command exported =
        command_run(TURBID " run s.yaml --quiet >/dev/null && " TURBID
                           " export s.h5 map --at channel=s1-d2 -o map.csv && cat map.csv");
    ck_assert_msg(exported.status == 0 && strstr(exported.out, "channel,") && strstr(exported.out, "s1-d2") &&
                      !strstr(exported.out, "s1-d1"),
                  "%s", exported.err);
}
END_TEST

START_TEST(unsuitable_scenes_are_refused) {
    assert_scene_refused(MONTAGE "channels: [[d1, s1]]", "no source 'd1'");
    assert_scene_refused(MONTAGE "channels: [s1, d1]", "a channel is [source, detector]");
    assert_scene_refused(MONTAGE "channels: [[s1, d1], [s1, d1]]", "already a channel 's1-d1'");
    assert_scene_refused(MONTAGE CHANNELS "separate_sources: false", "must be separate");
    assert_scene_refused(MONTAGE MAP("coefficient: musp"), "only with 'method: adjoint'");
    assert_scene_refused(MONTAGE MAP("method: adjoint, time: {from: 9, to: 9.01, bins: 1}"),
                         "of their widths");
    assert_scene_refused(MONTAGE "tallies: {f: {quantity: fluence, method: adjoint}}", "only a sensitivity");
    assert_scene_refused(
        MONTAGE "tallies: {f: {quantity: sensitivity, method: adjoint, z: {from: 0, to: 1, bins: 2}}}",
        "x, y and z");
}
END_TEST

SUITE(adjoint) {
    tcase_add_test(tests, channels_are_the_pairs_that_they_name);
    tcase_add_test(tests, light_that_runs_backwards_changes_nothing_else);
    tcase_add_test(tests, cropping_keeps_the_bins_within_reach);
    tcase_add_test(tests, any_split_gives_one_digest);
    tcase_add_test(tests, the_commands_take_a_channel);
    tcase_add_test(tests, unsuitable_scenes_are_refused);
}
