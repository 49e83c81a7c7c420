/* Tables and pictures of a sweep's result. */
#include "support/command.h"
#include "support/suite.h"

#include <stdio.h>
#include <string.h>

static const char SCENE[] = "units: mm\nphotons: 200\n"
                            "media: {a: {mua: 0.1, mus: 1, n: 1.2}}\n"
                            "geometry: {type: voxels, size: [2, 2, 3], spacing: 1, fill: a}\n"
                            "source: {type: pencil, position: [1, 1, -1]}\n"
                            "tallies:\n"
                            "  depth: {quantity: absorption, z: {from: 0, to: 3, bins: 2}}\n"
                            "  all: {quantity: fluence, grid: voxels}\n"
                            "sweep:\n"
                            "  media.a.mua: {from: 0.01, to: 1, steps: 10, scale: log}\n"
                            "  kind: ['=1+1', 'say \"`x`\"']\n"
                            "  media.a.n: {with: kind, values: [1.2, 1.5]}\n"
                            "  time_limit: {with: kind, values: [1, 2]}\n"
                            "  labels: kind\n";

#define LAST_POINT " --at media.a.mua=1 --at media.a.n=1.5"

static void succeed(const char *arguments) {
    const Command command = command_run(TURBID " %s", arguments);
    ck_assert_msg(command.status == 0, "%s: %s", arguments, command.err);
}

static void run_sweep(void) {
    folder_write("s.yaml", SCENE);
    succeed("run s.yaml --quiet --threads 1");
}

START_TEST(a_point_exports_as_its_scene_alone) {
    run_sweep();
    succeed("run s.yaml --quiet --threads 1 --set sweep=null --set media.a.mua=1 --set media.a.n=1.5 --set "
            "time_limit=2 -o one.h5");
    succeed("export s.h5 depth -o s.csv");
    succeed("export one.h5 depth -o one.csv");
    ck_assert_ptr_nonnull(strstr(folder_read("s.csv"),
                                 "media.a.mua,kind,media.a.n,time_limit,z (mm),mean (1/mm),stderr (1/mm)\n"
                                 "0.01,\"'=1+1\",1.2,1,0.75,"));
    ck_assert_ptr_nonnull(strstr(folder_read("s.csv"), "\n1,\"say \"\"`x`\"\"\",1.5,2,2.25,"));
    ck_assert_str_eq(command_run("wc -l < s.csv").out, "41\n");
    ck_assert_str_eq(command_run("tail -n 2 s.csv | cut -d, -f5-").out, command_run("tail -n 2 one.csv").out);
    succeed("export s.h5 all -o s.nii" LAST_POINT);
    succeed("export one.h5 all -o one.nii");
    succeed("export s.h5 all -o s.mc2" LAST_POINT);
    succeed("export one.h5 all -o one.mc2");
    ck_assert_int_eq(command_run("cmp s.nii one.nii").status, 0);
    ck_assert_int_eq(command_run("cmp s.mc2 one.mc2").status, 0);
}
END_TEST

#define REGION " --set 'regions={deep: {tally: all, box: {z: [1.5, 3]}}}'"

START_TEST(a_point_is_queried_as_its_scene_alone) {
    folder_write("s.yaml", SCENE);
    succeed("run s.yaml --quiet --threads 1" REGION);
    succeed("run s.yaml --quiet --threads 1 --set sweep=null --set media.a.mua=1 --set media.a.n=1.5 --set "
            "time_limit=2 -o one.h5" REGION);
    const char *answer = command_run(TURBID " query s.h5 --region deep" LAST_POINT).out;
    ck_assert_ptr_nonnull(strstr(answer, "+-"));
    ck_assert_str_eq(answer, command_run(TURBID " query one.h5 --region deep").out);
    ck_assert_ptr_nonnull(strstr(command_run(TURBID " query s.h5 all").err, "one point of the sweep"));
}
END_TEST

static void assert_refused(const char *arguments, const char *cause) {
    const Command command = command_run(TURBID " %s", arguments);
    ck_assert_msg(command.status == 2 && strstr(command.err, cause), "%s: %s", arguments, command.err);
}

START_TEST(places_are_chosen_by_value) {
    run_sweep();
    succeed("export s.h5 absorbed -o s.csv --at media.a.mua=0.0167 --at 'kind==1+1'");
    ck_assert_str_eq(command_run("cut -d, -f1,3 s.csv").out, "media.a.mua,media.a.n\n0.016681005372,1.2\n");
    assert_refused("export s.h5 all -o s.nii --at media.a.n=1.5", "--at media.a.mua=");
    assert_refused("export s.h5 all -o s.csv --at media.a.n=1.3", "it has: 1.2, 1.5");
    assert_refused("export s.h5 all -o s.csv --at mua=1", "media.a.mua, kind");
    assert_refused("plot s.h5 all -o s.svg --at media.a.n=1.5 --at 'kind==1+1'", "twice");
}
END_TEST

static void assert_drawn(const char *arguments, const char *one, const char *other) {
    const Command command = command_run(TURBID " plot s.h5 -o s.svg %s", arguments);
    ck_assert_msg(command.status == 0, "%s: %s", arguments, command.err);
    const char *picture = folder_read("s.svg");
    ck_assert_msg(strstr(picture, one) && strstr(picture, other), "%s", arguments);
}

START_TEST(pictures_name_their_axes_and_places) {
    run_sweep();
    assert_drawn("absorbed", "media.a.mua (1/mm)", "`x`");
    assert_drawn("absorbed --at media.a.mua=1", "media.a.mua = 1", "=1+1");
    assert_drawn("depth", "media.a.mua = 0.01", "z (mm)");
    assert_drawn("depth --at media.a.n=1.2", "media.a.mua (1/mm)", "z (mm)");
    assert_drawn("all --at media.a.mua=1", "media.a.mua = 1, kind = =1+1", "x (mm)");
}
END_TEST

#define SLAB                                                                                                 \
    "units: mm\nphotons: 300\nmedia: {m: {mua: 0.1, mus: 2}}\nsource: {type: pencil}\n"                      \
    "geometry: {type: layers, layers: [{medium: m, thickness: 1}]}\n"
#define LONG_NAME "a name of very many words that ends in the Greek letter \u03b1 or \u03b2"

START_TEST(labels_are_drawn_as_typed) {
    folder_write("s.yaml", SLAB "tallies: {z: {quantity: absorption, z: {from: 0, to: 1, bins: 2}}}\n"
                                "sweep: {file: rows.csv, labels: [5%d]}\n");
    folder_write("rows.csv", "5%d,media.m.mua\nmilk 1.5% fat,0.1\n%s a_b^c\\n%%,0.2\n" LONG_NAME ",0.3\n");
    succeed("run s.yaml --quiet --threads 1");
    static const char *const VIEWS[] = {"absorbed", "z"}; /* as tics, and in a key */
    for (size_t i = 0; i < 2; i++) {
        assert_drawn(VIEWS[i], ">milk 1.5% fat<", ">%s a_b^c\\n%%<");
        assert_drawn(VIEWS[i], ">5%d<", ">a name of very many \u2026reek letter \u03b1 or \u03b2<");
    }
    assert_drawn("z --at '5%d=milk 1.5% fat'", "5%d = milk 1.5% fat", "z (mm)");
}
END_TEST

START_TEST(points_that_reuse_paths_each_have_all_their_photons) {
    folder_write("s.yaml",
                 SLAB "reuse_paths: true\nsweep: {media.m.mua: [0.1, 0.2, 0.3], media.m.mus: [1, 2]}\n");
    succeed("run s.yaml --quiet --threads 1");
    assert_drawn("absorbed", "absorbed, 300 photons a point", "media.m.mua");
}
END_TEST

/* This srun starts one rank, without Slurm. */
START_TEST(the_scaling_study_takes_no_name_for_a_key) {
    folder_write("s.yaml",
                 _i ? SLAB "sweep: {digest: ['}\", \"ranks\": 7'], threads: [x], labels: [digest, threads]}\n"
                    : SLAB "detectors: {digest: {radius: 1}, photons_per_second: {radius: 2}}\n");
    folder_write("srun", "#!/bin/sh\nwhile [ \"${1#--}\" != \"$1\" ]; do shift; done\nexec \"$@\"\n");
    const Command study =
        command_run("chmod +x srun && PATH=$PWD:$PATH SLURM_JOB_NUM_NODES=1 TURBID=" TURBID
                    " bash " SOURCE_FILE("slurm/scaling.sbatch") " s.yaml s.csv 100 --threads 1");
    ck_assert_msg(study.status == 0, "%s", study.err);
    ck_assert_str_eq(command_run("sed -n 2p s.csv | cut -d, -f1-4,7").out, "strong,1,1,100,1.000\n");
    ck_assert_int_eq(command_run("digest=$(sed -n 2p s.csv | cut -d, -f8 | grep -xE '[0-9a-f]+') && " TURBID
                                 " run s.yaml -n 100 --json | grep -F \"$digest\"")
                         .status,
                     0);
}
END_TEST

SUITE(sweep_view) {
    tcase_add_test(tests, labels_are_drawn_as_typed);
    tcase_add_test(tests, points_that_reuse_paths_each_have_all_their_photons);
    tcase_add_loop_test(tests, the_scaling_study_takes_no_name_for_a_key, 0, 2);
    tcase_add_test(tests, a_point_exports_as_its_scene_alone);
    tcase_add_test(tests, a_point_is_queried_as_its_scene_alone);
    tcase_add_test(tests, places_are_chosen_by_value);
    tcase_add_test(tests, pictures_name_their_axes_and_places);
}
