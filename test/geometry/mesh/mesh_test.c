/* Light in meshes, against voxels that hold the same body and against exact values. */
#include "support/command.h"
#include "support/meshes.h"
#include "support/scenes.h"
#include "support/simulate.h"
#include "support/suite.h"

#define TWO                                                                                                  \
    "units: mm\nmedia: {a: {mua: 0.1, mus: 2, g: 0.6, n: 1.4}, b: {mua: 0.5, mus: 4, g: 0.8, n: 1.6}}\n"

/* A block with a groove, a sealed hole and an inclusion. */
static uint16_t in_grooved_block(const double point[3]) {
    const double x = point[0], y = point[1], z = point[2];
    if ((x > 2 && x < 3 && z < 2) || (x > 4 && x < 5 && y > 2 && y < 4 && z > 2 && z < 3)) return 0;
    return x < 2 && z > 1 && z < 3 ? 2 : 1;
}
#define GROOVED_VOXELS                                                                                       \
    "type: voxels, size: [48, 48, 32], spacing: 0.125, fill: a, shapes: [{type: box, from: [2, 0, 0], to: "  \
    "[3, 6, "                                                                                                \
    "2], label: 0},\n"                                                                                       \
    "  {type: box, from: [4, 2, 2], to: [5, 4, 3], label: 0}, {type: box, from: [0, 0, 1], to: [2, 6, 3], "  \
    "medium: b}]"

static const char *const SOURCES[] = {
    "type: pencil, position: [1, 3, 0]",
    "type: disk, radius: 4, position: [2, 3, -40], direction: [0.02, 0, 1]",
    "type: disk, radius: 0.9, position: [4, 3, 0], direction: [-1, 0, 1]",
    "type: cone, half_angle: 70, position: [2.5, 3, 0.5], direction: [1, 0, 1]",
    "type: disk, radius: 0.4, position: [2.5, 3, 2], direction: [0, 1, 1]",
    "type: isotropic, position: [4.5, 3, 2.5]",
    "type: isotropic, position: [1, 3, 0]",
    "type: line, position: [0.5, 1, 2], end: [5.5, 5, 1]",
};

#define WATCHED                                                                                              \
    "photons: 30000\nsource: {%s}\ndetectors: {top: {position: [4, 3, 0], radius: 2}, floor: {position: "    \
    "[2.5, 3, 2], width: 1, height: 4},\n"                                                                   \
    "  far: {position: [3, 3, -3], radius: 5}}\ntallies: {T: {quantity: transmittance}, F: {quantity: "      \
    "fluence, x: {from: 0, to: 6, bins: 2}}}\n"

START_TEST(a_mesh_acts_as_the_same_voxels_do) {
    const char *keys = mesh_keys(&(BoxMesh){{6, 6, 4}, 1, .label_at = in_grooved_block}, "block");
    const Simulation *mesh = simulate(TWO WATCHED "geometry: {%s, labels: {1: a, 2: b}}", SOURCES[_i], keys);
    const Simulation *voxels = simulate(TWO WATCHED "seed: 2\ngeometry: {" GROOVED_VOXELS "}", SOURCES[_i]);
    for (size_t i = 0; i < 2; i++) {
        assert_agrees_with(simulated_tissue(mesh, i), simulated_tissue(voxels, i));
        assert_agrees_with(simulated_bin(mesh, "F", i), simulated_bin(voxels, "F", i));
    }
    assert_agrees_with(simulated_bin(mesh, "T", 0), simulated_bin(voxels, "T", 0));
    for (const char *const *name = (const char *const[]){"top", "floor", "far", NULL}; *name; name++)
        assert_agrees_within(simulated_signal(mesh, *name, 0), simulated_signal(voxels, *name, 0), 0.003);
    ck_assert_double_eq_tol(simulated_total(mesh, "missed").mean, simulated_total(voxels, "missed").mean,
                            4 * sqrt(0.5 / 30000));
}
END_TEST

/* MMC 2025.10 with 2e6 photons, on a cube of 6 elements. Their shape must not matter. */
START_TEST(a_cube_absorbs_what_mmc_found) {
    const uint32_t cubes = _i ? 8 : 1;
    const Simulation *run =
        simulate(MEDIUM("mua: 0.005, mus: 1, g: 0.01, n: 1.37") "photons: 30000\ntime_limit: 5\ngeometry: "
                                                                "{%s, labels: {1: it}}\n"
                                                                "source: {type: pencil, position: [30.1, "
                                                                "30.2, 0], entry: direct}",
                 mesh_keys(&(BoxMesh){{cubes, cubes, cubes}, 60.0 / cubes, .jitter = 0.15}, "cube"));
    assert_agrees_with(simulated_total(run, "absorbed"), ((Estimate){0.27228, 0.00023}));
}
END_TEST

static uint16_t in_checks(const double point[3]) {
    return (uint16_t)(1 + ((int32_t)point[0] + (int32_t)point[1] + (int32_t)point[2]) % 2);
}

static const struct {
    const char *position, *direction;
    double chord;
} AIMS[] = {{"-1, -1, -1", "1, 1, 1", 3 * 1.7320508075688772},
            {"1, 2, -1", "0, 0, 1", 3},
            {"-1, 1, 4", "1, 0, -1", 3 * M_SQRT2},
            {"0, -1, -1", "1, 2, 1", 2.449489742783178},
            {"1, 1, 1", "1, 1e-12, 0", 2}};

/* A million rays in all, each within rounding of vertices and edges all its way. */
START_TEST(no_ray_leaks_or_sticks_at_an_edge_or_a_vertex) {
    const Simulation *run = simulate(
        MEDIUM("mua: 0.2, mus: 0") "photons: 2e5\nstep_limit: 200\ngeometry: {%s, labels: {1: it, 2: it}}\n"
                                   "source: {type: disk, radius: 3e-7, position: [%s], direction: [%s]}",
        mesh_keys(&(BoxMesh){{3, 3, 3}, 1, .label_at = in_checks}, "checks"), AIMS[_i].position,
        AIMS[_i].direction);
    ck_assert_double_eq(simulated_total(run, "expired").mean, 0);
    /* One ray in 200,000 that went astray would change this by 10^-6. */
    ck_assert_double_eq_tol(simulated_total(run, "absorbed").mean, 1 - exp(-0.2 * AIMS[_i].chord), 9e-7);
}
END_TEST

/* Total reflection holds sqrt(5) - 2 of the light in a cube of index 1.5 for ever. */
START_TEST(a_clear_cube_holds_its_trapped_light) {
    const char *scene =
        test_text(MEDIUM("mua: 0, mus: 0, n: 1.5") "photons: 3000\nsource: {type: isotropic, position: [1, "
                                                   "1, 1]}\ngeometry: {%s, labels: {1: it}}\n",
                  mesh_keys(&(BoxMesh){{2, 2, 2}, 1, .jitter = 0.15 * _i}, "cube"));
    const Estimate held = simulated_total(simulate("%sstep_limit: 2000", scene), "expired");
    assert_agrees(held, sqrt(5) - 2);
    ck_assert_double_eq(simulated_total(simulate("%sstep_limit: 5000", scene), "expired").mean, held.mean);
}
END_TEST

#define FAR                                                                                                  \
    TWO "photons: 20000\nsource: {type: pencil, position: [1, 3, 0]}\ndetectors: {d: {position: [5, 3, 4], " \
        "radius: 1}}\n"                                                                                      \
        "tallies: {S: {quantity: sensitivity, z: {from: 0, to: 4, bins: 1}}}\n"

START_TEST(importance_and_sensitivity_agree_with_voxels) {
    const char *keys = mesh_keys(&(BoxMesh){{6, 6, 4}, 1, .label_at = in_grooved_block}, "block");
    const Simulation *mesh = simulate(FAR "importance: d\ngeometry: {%s, labels: {1: a, 2: b}}", keys);
    const Simulation *voxels = simulate(FAR "importance: d\nseed: 2\ngeometry: {" GROOVED_VOXELS "}");
    assert_agrees_with(simulated_signal(mesh, "d", 0), simulated_signal(voxels, "d", 0));
    assert_agrees_with(simulated_bin(mesh, "S", 0), simulated_bin(voxels, "S", 0));
}
END_TEST

SUITE(mesh) {
    tcase_add_loop_test(tests, a_mesh_acts_as_the_same_voxels_do, 0, sizeof SOURCES / sizeof *SOURCES);
    tcase_add_loop_test(tests, a_cube_absorbs_what_mmc_found, 0, 2);
    tcase_add_loop_test(tests, no_ray_leaks_or_sticks_at_an_edge_or_a_vertex, 0, sizeof AIMS / sizeof *AIMS);
    tcase_add_loop_test(tests, a_clear_cube_holds_its_trapped_light, 0, 2);
    tcase_add_test(tests, importance_and_sensitivity_agree_with_voxels);
}
