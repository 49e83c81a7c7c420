/* --precision: where a run stops, and whether its error can be believed. */
#include "load/input.h"
#include "run/run.h"
#include "support/scenes.h"
#include "support/simulate.h"
#include "support/suite.h"
#include "support/summary.h"

#define SLAB(medium)                                                                                         \
    MEDIUM(medium) "photons: 1e9\ngeometry: {type: layers, layers: [{medium: it, thickness: 0.2}]}\n"
#define MILKY                                                                                                \
    SLAB("mua: 1, mus: 9, g: 0.75")                                                                          \
    "detectors: {near: {radius: 0.1}, far: {position: [900, 0, 0], radius: 0.1}}\n"                          \
    "tallies: {depth: {quantity: absorption, z: {from: 0, to: 0.2, bins: 4}}}\n"                             \
    "regions: {top: {box: {z: [0, 0.07]}}}\n"
#define RUN TURBID " run s.yaml --json --quiet --importance none "
#define NEAR RUN "--watch near --precision "

static void write_scene(void) { folder_write("s.yaml", MILKY PENCIL_ALONG_Z); }
static double photons(Command run) { return json_number(succeeded(run).out, "photons"); }
static bool is_met(Command run) { return *json_after(succeeded(run).out, "met") == 't'; }

START_TEST(any_ranks_stop_at_one_photon) {
    write_scene();
    const Command alone = command_run(NEAR "1%% --threads 1");
    const char *near = json_after(json_after(alone.out, "detectors"), "near");
    ck_assert(is_met(alone) && !*alone.err && photons(alone) > 1e5 && photons(alone) < 1e7);
    assert_close(json_number(alone.out, "reached"), json_number(near, "stderr") / json_number(near, "mean"),
                 1e-12);
    ck_assert_double_lt(json_number(alone.out, "reached"), 0.01);
    ck_assert_str_eq(succeeded(command_run(TURBID " info s.h5 --json")).out, alone.out);
    for (int ranks = 2; ranks <= 3; ranks++)
        ck_assert(same_digest(alone, command_run(MPIRUN "%d " NEAR "0.01 --threads 2 --force", ranks)));
    ck_assert(same_digest(alone, command_run(RUN "-n %.0f -o plain.h5", photons(alone))));
}
END_TEST

START_TEST(an_output_is_kept_or_extended) {
    write_scene();
    const Command loose = command_run(NEAR "0.02 --checkpoint saved");
    const Command shards = command_run("ls saved");
    const Command again = command_run(NEAR "0.02 --checkpoint saved");
    ck_assert_str_eq(command_run("ls saved").out, shards.out);
    ck_assert(same_digest(loose, again) && strstr(again.err, "is kept"));
    ck_assert(same_digest(loose, command_run(TURBID " info saved --json")));
    const Command other = command_run(RUN "--precision 0.05 --watch regions.top");
    ck_assert(same_digest(loose, other) && strstr(other.out, "\"watch\": \"top\""));
    const Command tight = command_run(NEAR "0.01");
    ck_assert_double_eq(json_number(tight.out, "photons_resumed"), photons(loose));
    ck_assert(same_digest(tight, command_run(NEAR "0.01 -o fresh.h5")));
}
END_TEST

START_TEST(a_plain_checkpoint_warns_that_it_delays_the_test) {
    write_scene();
    const Command stopped =
        command_run(RUN "--checkpoint saved --checkpoint-every 0.01 -n 1e11 & "
                        "timeout 100 sh -c 'until " TURBID
                        " info --json saved | grep -q \"photons.: [1-9]\"; do sleep 0.02; done'; "
                        "kill -USR1 $!; wait $!");
    ck_assert_int_eq(stopped.status, 75);
    const Command resumed = command_run(NEAR "5%% --checkpoint saved -n 1e11 --max-time 0.001");
    ck_assert_int_eq(resumed.status, 75);
    ck_assert_ptr_nonnull(strstr(resumed.err, "first tested after 100000000000 photons"));
    const Command afresh = command_run(NEAR "5%% --checkpoint saved -n 1e11 --force");
    ck_assert(is_met(afresh) && !*afresh.err);
}
END_TEST

static void stop_after_a_while(void *flag, uint64_t photons_done) {
    if (photons_done > 100000) atomic_store((atomic_bool *)flag, true);
}

static Summary run_here(const Scene *scene, const RunOptions *options) {
    TurbidError error;
    Result result;
    Communicator *comm = comm_open_alone(&error);
    ck_assert_msg(run_problem(comm, transport_problem(scene), options, &result, &error), "%s", error.message);
    const Summary summary = result.summary;
    result_free(&result);
    comm_close(comm);
    return summary;
}

static Scene scene_of(const char *text) {
    Scene scene;
    TurbidError error;
    ck_assert_msg(scene_read_text("scene", text, (Settings){0}, &scene, &error), "%s", error.message);
    return scene;
}

START_TEST(a_stop_does_not_move_the_end) {
    write_scene();
    Scene scene = scene_of(MILKY PENCIL_ALONG_Z);
    atomic_bool stop = false;
    Checkpoint checkpoint = checkpoint_of((CheckpointOptions){.folder = folder_path("saved")});
    const Summary stopped = run_here(&scene, &(RunOptions){.threads = 2,
                                                           .on_progress = stop_after_a_while,
                                                           .observer = &stop,
                                                           .checkpoint = &checkpoint,
                                                           .stop = &stop,
                                                           .target = {0.004, "near"}});
    checkpoint_close(&checkpoint);
    scene_free(&scene);
    ck_assert(!summary_is_done(&stopped) && stopped.photons > 0);
    for (int i = 0; i < 3; i++) {
        const int32_t status =
            command_run(NEAR "0.004 --checkpoint saved --max-time 0.05 -o early.h5").status;
        ck_assert(status == 75 || status == 0);
    }
    const Command resumed = command_run(MPIRUN "2 " NEAR "0.004 --checkpoint saved --checkpoint-every 0.05");
    const Command straight = command_run(NEAR "0.004 -o straight.h5");
    ck_assert(same_digest(resumed, straight));
    ck_assert_double_ge(json_number(resumed.out, "photons_resumed"), (double)stopped.photons);
    assert_close(json_number(resumed.out, "reached"), json_number(straight.out, "reached"), 1e-9);
}
END_TEST

static void assert_capped(const char *options, const char *words) {
    const Command run = command_run(RUN "-n 50001 --force %s", options);
    ck_assert(!is_met(run) && photons(run) == 50001);
    ck_assert_msg(strstr(run.err, "not reached") && strstr(run.err, words), "%s", run.err);
}

START_TEST(no_signal_is_not_convergence) {
    write_scene();
    assert_capped("--precision 0.5 --watch far", "no signal");
    assert_capped("--precision 0.5 --watch absorbed --set media.it.mua=0", "no signal");
    assert_capped("--precision 0.9 --watch near --set detectors.near.na=0.1", "too few");
    assert_capped("--precision 1e-4 --watch absorbed", "it needs about");
    folder_write("s.yaml", MILKY "separate_sources: true\n"
                                 "sources: {a: {type: pencil}, b: {type: pencil, position: [500, 0, 0]}}");
    assert_capped("--precision 0.5 --watch near", "no signal");
    assert_capped("--precision 1e-4 --watch top", "it needs about");
}
END_TEST

START_TEST(by_default_every_detector_and_region_is_awaited) {
    write_scene();
    assert_capped("--precision 5%", "far has no signal");
    const Command run = command_run(RUN "--precision 2%% --set detectors.far.position.0=0.3 --force");
    ck_assert(is_met(run) && strstr(run.out, "\"watch\": \"far\""));
    const char *far = json_after(json_after(run.out, "detectors"), "far");
    ck_assert_double_lt(json_number(far, "stderr") / json_number(far, "mean"), 0.02);
    ck_assert(is_met(command_run(
        RUN "--precision 5%% --set detectors.far=null --set regions=null --set media.it.mua=0 --force")));
}
END_TEST

START_TEST(a_first_run_that_cuts_a_batch_does_not_move_the_end) {
    write_scene();
    const Command straight = command_run(NEAR "2%% -o straight.h5");
    succeeded(command_run(RUN "-n 7001"));
    const Command extended = command_run(NEAR "2%%");
    ck_assert(same_digest(straight, extended));
    ck_assert_double_eq(json_number(extended.out, "photons_resumed"), 7001);
    ck_assert_str_eq(json_after(extended.out, "precision"), json_after(straight.out, "precision"));
}
END_TEST

START_TEST(a_constant_total_converges) {
    write_scene();
    const Command run = command_run(RUN "--precision 1e-4 --watch specular --set media.it.n=1.5");
    ck_assert(is_met(run) && photons(run) > 3e4 && photons(run) < 4e4);
}
END_TEST

/* By MCML 1.2, with 5e7 photons. */
static const Estimate REFLECTANCE = {0.09743, 4e-5};

START_TEST(errors_cover_the_reference) {
    enum { SEEDS = 200 };
    Scene scene = scene_of(SLAB("mua: 1, mus: 9, g: 0.75") PENCIL_ALONG_Z);
    double within[2] = {0}, means[SEEDS];
    for (scene.seed = 0; scene.seed < SEEDS; scene.seed++) {
        const Summary summary = run_here(&scene, &(RunOptions){.threads = 1, .target = {0.015, "reflected"}});
        const Estimate value = summary.balance[TOTAL_REFLECTED].value;
        means[scene.seed] = value.mean;
        for (size_t i = 0; i < 2; i++)
            within[i] += fabs(value.mean - REFLECTANCE.mean) < (double)(i + 1) * value.error;
    }
    scene_free(&scene);
    assert_agrees_with(sample_mean(means, SEEDS), REFLECTANCE);
    for (size_t i = 0; i < 2; i++) {
        const double rate = erf((double)(i + 1) / M_SQRT2);
        ck_assert_double_eq_tol(within[i] / SEEDS, rate, 4 * sqrt(rate * (1 - rate) / SEEDS));
    }
}
END_TEST

START_TEST(senseless_targets_are_refused) {
    write_scene();
    assert_stopped(command_run(RUN "--precision 0.01 --watch neer"), 2, "did you mean 'near'");
    assert_stopped(command_run(RUN "--precision 0.01 --watch roulette"), 2, "zero on average");
    assert_stopped(command_run(NEAR "0.01 --set 'regions.near={}'"), 2, "detectors.near or regions.near");
    assert_stopped(command_run(RUN "--watch near"), 2, "needs --precision");
    assert_stopped(command_run(NEAR "0,01"), 2, "comma");
    assert_stopped(command_run(NEAR "1"), 2, "below 1");
    assert_stopped(command_run(NEAR "0"), 2, "at least");
}
END_TEST

SUITE(target) {
    tcase_add_test(tests, any_ranks_stop_at_one_photon);
    tcase_add_test(tests, an_output_is_kept_or_extended);
    tcase_add_test(tests, a_plain_checkpoint_warns_that_it_delays_the_test);
    tcase_add_test(tests, a_stop_does_not_move_the_end);
    tcase_add_test(tests, no_signal_is_not_convergence);
    tcase_add_test(tests, by_default_every_detector_and_region_is_awaited);
    tcase_add_test(tests, a_first_run_that_cuts_a_batch_does_not_move_the_end);
    tcase_add_test(tests, a_constant_total_converges);
    tcase_add_test(tests, errors_cover_the_reference);
    tcase_add_test(tests, senseless_targets_are_refused);
}
