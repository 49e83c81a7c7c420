/* Look-up tables: round tallies, and paths that serve every mus of a half-space. */
#include "scene/symmetry.h"
#include "support/command.h"
#include "support/simulate.h"
#include "support/suite.h"
#include "support/summary.h"

#include <string.h>

#define MEDIUM "units: mm\nmedia: {a: {mua: 0.2, mus: 2, g: 0.5, n: 1.4}}\n"
#define LAYER(thickness) MEDIUM "geometry: {type: layers, layers: [{medium: a, thickness: " thickness "}]}\n"
#define HALF_SPACE LAYER("inf")
#define PENCIL "source: {type: pencil}\n"
#define WAVES(axes) "tallies: {t: {quantity: reflectance, spatial_frequency: [0.1, 0.3]" axes "}}\n"
#define TABLE "reuse_paths: true\nsweep: {media.a.mua: [0.2, 0.5], media.a.mus: [1, 2, 4]}\n"

static const struct {
    const char *scene;
    bool is_round;
} ROUND[] = {
    {"source: {type: disk, radius: 1, position: [3, 4, 0]}\n" WAVES(""), true},
    {PENCIL WAVES(", r: {from: 0, to: 1, bins: 1}"), true},
    {PENCIL WAVES(", r: {from: 0, to: 1, bins: 1, center: [1, 0, 0]}"), false},
    {PENCIL WAVES(", y: {from: 0, to: 1, bins: 1}"), false},
    {"source: {type: pencil, direction: [1, 0, 1]}\n" WAVES(""), false},
    {"sources: {a: {type: pencil}, b: {type: pencil, position: [1, 0, 0]}}\n" WAVES(""), false},
};

START_TEST(only_round_tallies_are_averaged_over_turns) {
    const Scene *scene = &simulate(HALF_SPACE "photons: 10\n%s", ROUND[_i].scene)->scene;
    ck_assert_int_eq(tally_is_round(scene, scene->tallies), ROUND[_i].is_round);
}
END_TEST

START_TEST(the_bessel_function_has_the_mean_of_the_cosine) {
    const Simulation *run =
        simulate(HALF_SPACE "photons: 1e5\nsource: {type: disk, radius: 0.5, position: [3, 4, 0]}\n"
                            "tallies: {round: {quantity: reflectance, spatial_frequency: [0, 0.1, 0.3]},\n"
                            "  strip: {quantity: reflectance, spatial_frequency: [0, 0.1, 0.3], "
                            "y: {from: -500, to: 500, bins: 1}}}\n");
    for (uint64_t i = 0; i < 3; i++) {
        const Estimate strip = simulated_bin(run, "strip", i);
        assert_agrees_with(simulated_bin(run, "round", i),
                           ((Estimate){1000 * strip.mean, 1000 * strip.error}));
    }
}
END_TEST

static const struct {
    const char *scene;
    int32_t sets;
} SCALING[] = {
    {HALF_SPACE PENCIL WAVES(""), 1},
    {HALF_SPACE "source: {type: pencil, position: [1, 2, 0], direction: [1, 0, 1]}\n", 1},
    {LAYER("5") PENCIL, 3},
    {HALF_SPACE "source: {type: disk, radius: 1}\n", 3},
    {HALF_SPACE "source: {type: isotropic, position: [0, 0, 1]}\n", 3},
    {HALF_SPACE "sources: {a: {type: pencil}, b: {type: pencil, position: [1, 0, 0]}}\n", 3},
    {HALF_SPACE PENCIL "time_limit: 1\n", 3},
    {HALF_SPACE PENCIL "derivatives: [media.a.mua]\n", 3},
    {HALF_SPACE PENCIL "detectors: {d: {position: [1, 0, 0], radius: 1}}\n", 3},
    {HALF_SPACE PENCIL "tallies: {t: {quantity: reflectance, r: {from: 0, to: 1, bins: 2}}}\nimportance: t\n",
     3},
};

START_TEST(only_scenes_without_a_length_share_along_mus) {
    folder_write("s.yaml", test_text("%s" TABLE, SCALING[_i].scene));
    ck_assert_ptr_nonnull(strstr(succeeded(command_run(TURBID " check s.yaml")).out,
                                 test_text("sets of photons: %d\n", SCALING[_i].sets)));
}
END_TEST

/* 18 points fill more than one vector. */
START_TEST(scaled_paths_have_one_digest) {
    folder_write(
        "s.yaml",
        HALF_SPACE PENCIL WAVES(
            ", time: {from: 0, to: 0.02, bins: 2}, overflow: true") "reuse_paths: true\nsweep: {media.a.mua: "
                                                                    "[0.2, 0.5], media.a.mus: {from: 1, to: "
                                                                    "5, steps: 9}}\n");
    const Command whole = succeeded(command_run(TURBID " run s.yaml --json -n 900 -o whole.h5"));
    succeeded(command_run(TURBID " run s.yaml -n 400 --backend scalar --scoring events -o a.h5 && " TURBID
                                 " run s.yaml -n 200 --first-photon 400 -o b.h5 && " TURBID
                                 " merge a.h5 b.h5 -o c.h5"));
    const Command extended = succeeded(command_run(TURBID " run s.yaml --json -n 900 -o c.h5"));
    for (size_t point = 0; point < 18; point++)
        ck_assert(same_digest(json_line(whole, point), json_line(extended, point)));
}
END_TEST

SUITE(scaling) {
    tcase_add_loop_test(tests, only_round_tallies_are_averaged_over_turns, 0, sizeof ROUND / sizeof *ROUND);
    tcase_add_test(tests, the_bessel_function_has_the_mean_of_the_cosine);
    tcase_add_loop_test(tests, only_scenes_without_a_length_share_along_mus, 0,
                        sizeof SCALING / sizeof *SCALING);
    tcase_add_test(tests, scaled_paths_have_one_digest);
}
