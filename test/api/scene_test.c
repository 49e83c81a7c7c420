/* The public library: making scenes, and running them. */
#include "api/client.h"

#include <math.h>
#include <pthread.h>

START_TEST(a_scene_is_built_and_changed_key_by_key) {
    TurbidScene *scene = scene_with(LIST("set=units=mm", "set=media.gel={mua: 1, mus: 2, g: 0.7, n: 1.4}"));
    ck_assert_ptr_null(turbid_run(scene, 1, &error));
    assert_ok(turbid_scene_set(scene, LIST("text=" QUICK_SCENE, "seed=3"), &error));
    assert_digest(run_of(scene), command_run(RUN "scene.yaml --seed 3 -o a.h5"));
    assert_ok(turbid_scene_set(scene, LIST("set=media.gel.mua=2", "photons=500", "first-photon=9"), &error));
    assert_refused(turbid_scene_set(scene, LIST("set=media.gel.mua=5", "threads=0"), &error),
                   "`threads` must be");
    assert_digest(
        run_of(scene),
        command_run(RUN "scene.yaml --seed 3 --set media.gel.mua=2 -n 500 --first-photon 9 -o b.h5"));
    assert_ok(turbid_scene_set(
        scene, LIST("input=scene.yaml", "!first-photon", "backend=scalar", "scoring=events"), &error));
    const Command plain = command_run(RUN "scene.yaml -o c.h5");
    TurbidResult *result = run_of(scene);
    turbid_scene_free(scene);
    ck_assert(strstr(turbid_result_summary(result), "\"scalar\"") &&
              strstr(turbid_result_summary(result), "\"events\""));
    assert_ok(turbid_result_save(result, "d.h5", false, &error));
    assert_digest(result, plain);
    ck_assert(same_digest(plain, command_run(TURBID " info --json d.h5")));
    ck_assert_str_eq(command_run("ls -A | grep -v '^[.]'").out, "a.h5\nb.h5\nc.h5\nd.h5\nscene.yaml\n");
}
END_TEST

#define VOXELS                                                                                               \
    "units: mm\nphotons: 500\nmedia: {a: {mua: 1, mus: 2, g: 0, n: 1.4}, b: {mua: 3, mus: 1, g: 0, n: "      \
    "1.3}}\n"                                                                                                \
    "geometry: {type: voxels, spacing: 0.5, size: [2, 3, 4], labels: {1: a, 2: b}}\n"                        \
    "source: {type: pencil, position: [0.3, 0.4, 0], direction: [0.2, 0.3, 1]}\n"                            \
    "tallies: {all: {quantity: fluence, grid: voxels}}\n"

START_TEST(an_array_stands_for_a_volume_or_a_table) {
    /* A raw file has x fastest. */
    uint8_t raw[4][3][2];
    int32_t labels[2][3][4];
    for (size_t i = 0; i < 24; i++)
        labels[i % 2][i / 2 % 3][i / 6] = raw[i / 6][i / 2 % 3][i % 2] = i % 5 < 2 ? 1 : 2;
    FILE *file = fopen("labels.raw", "wbe");
    ck_assert(file && fwrite(raw, 1, sizeof raw, file) == sizeof raw && fclose(file) == 0);
    folder_write("voxels.yaml", VOXELS);
    const Command command = command_run(RUN "voxels.yaml --set geometry.file=labels.raw");
    const size_t shape[] = {2, 3, 4};
    TurbidScene *scene = scene_with(LIST("input=voxels.yaml"));
    assert_ok(turbid_scene_set_array(scene, "geometry.file", &(TurbidArray){labels, "int32", 3, shape, NULL},
                                     &error));
    memset(labels, 0, sizeof labels);
    assert_digest(run_of(scene), command);
    const TurbidArray strided = {raw, "uint8", 3, shape, (const int64_t[]){1, 2, 6}};
    assert_ok(turbid_scene_set_array(scene, "geometry.file", &strided, &error));
    assert_digest(run_of(scene), command);
    assert_refused(turbid_scene_set_array(scene, "geometry.file",
                                          &(TurbidArray){raw, "complex64", 3, shape, NULL}, &error),
                   "complex64");
    assert_refused(
        turbid_scene_set_array(scene, "geometry.file", &(TurbidArray){raw, "uint8", 4, shape, NULL}, &error),
        "1 to 3 dimensions");

#define PATTERN "source={type: rectangle, position: [0.5, 0.7, 0], direction: [0, 0, 1], width: 1, height: 1}"
    const double pixels[2][3] = {{1, 0, 2}, {0.5, 3, 1}};
    assert_ok(turbid_scene_set(scene, LIST("set=" PATTERN), &error));
    assert_ok(turbid_scene_set_array(scene, "source.pattern",
                                     &(TurbidArray){pixels, "float64", 2, shape, NULL}, &error));
    assert_digest(run_of(scene),
                  command_run(RUN "voxels.yaml --force --set geometry.file=labels.raw --set '" PATTERN
                                  "' --set 'source.pattern=[[1, 0, 2], [0.5, 3, 1]]'"));
    turbid_scene_free(scene);
}
END_TEST

#define MCML_RUN(name, mua) name " A\n300\n0.1 0.1\n2 2 1\n1\n1\n1.4 " mua " 10 0 0.1\n1\n"

START_TEST(a_file_of_several_runs_gives_each_or_one) {
    folder_write("two.mci", "1.0\n2\n" MCML_RUN("a.mco", "1") MCML_RUN("b.mco", "2"));
    const Command both = succeeded(command_run(RUN "two.mci --seed 5 -o by_command"));
    const Command second = {.out = strchr(both.out, '\n')};
    TurbidScene *scene = turbid_scene_load("two.mci", LIST("seed=5"), &error);
    ck_assert_uint_eq(turbid_scene_runs(scene), 2);
    assert_refused(turbid_run(scene, 1, &error), "has 2 runs");
    assert_ok(turbid_scene_set(scene, LIST("run=3"), &error));
    assert_refused(turbid_run(scene, 1, &error), "the input has 2");
    assert_ok(turbid_scene_set(scene, LIST("run=1"), &error));
    assert_digest(run_of(scene), both);
    ck_assert_int_ne(access("a.mco", F_OK), 0);
    Log log = {0};
    turbid_scene_listen(scene, LOGGER(&log));
    assert_ok(turbid_scene_set(scene, LIST("!run", "output=by_library"), &error));
    assert_digest(run_of(scene), second);
    ck_assert_uint_eq(log.results, 2);
    ck_assert_str_eq(command_run("ls by_library").out, "a.h5\na.mco\nb.h5\nb.mco\n");
    turbid_scene_free(scene);
}
END_TEST

START_TEST(an_output_is_kept_extended_and_protected) {
    Log log = {0};
    TurbidScene *scene = scene_with(LIST("input=scene.yaml", "save"));
    turbid_scene_listen(scene, LOGGER(&log));
    turbid_result_free(run_of(scene));
    TurbidResult *kept = run_of(scene);
    ck_assert(log.starts == 1 && log.results == 2 && strstr(log.lines, "scene.h5 already holds this run"));
    double mean, spread;
    assert_ok(turbid_tally_read(kept, "all", 0, 1, &mean, &spread, &error) && mean > 0);
    assert_digest(kept, command_run(RUN "scene.yaml -o short.h5"));
    assert_ok(turbid_scene_set(scene, LIST("photons=1500"), &error));
    TurbidResult *longer = run_of(scene);
    ck_assert_double_eq(json_number(turbid_result_summary(longer), "photons_resumed"), 1000);
    assert_digest(longer, command_run(RUN "scene.yaml -n 1500 -o long.h5"));
    assert_ok(turbid_scene_set(scene, LIST("seed=9"), &error));
    assert_refused(turbid_run(scene, 1, &error), "replace it with `force`");
    assert_ok(turbid_scene_set(scene, LIST("force"), &error));
    TurbidResult *replaced = run_of(scene);
    assert_digest(replaced, command_run(TURBID " info --json scene.h5"));
    assert_ok(turbid_scene_set(scene, LIST("output=scene.yaml"), &error));
    assert_refused(turbid_run(scene, 1, &error), "is the input");
    assert_ok(turbid_scene_set(scene, LIST("text=" QUICK_SCENE, "!output"), &error));
    assert_refused(turbid_run(scene, 1, &error), "give `output`");
    turbid_scene_free(scene);
}
END_TEST

START_TEST(a_run_ends_at_its_precision) {
    TurbidResult *result = run_with(LIST("input=scene.yaml", "photons=1e7", "precision=2%", "watch=escaped"));
    ck_assert_double_lt(json_number(turbid_result_summary(result), "photons"), 1e6);
    assert_digest(result, command_run(RUN "scene.yaml -n 1e7 --precision 2%% --watch escaped"));
}
END_TEST

START_TEST(the_progress_forecasts_where_a_precision_is_met) {
    Log log = {0};
    TurbidScene *scene =
        scene_with(LIST("input=scene.yaml", "photons=1e10", "precision=0.1%", "watch=escaped"));
    turbid_scene_listen(scene, LOGGER(&log));
    TurbidResult *result = run_of(scene);
    const double photons = json_number(turbid_result_summary(result), "photons");
    ck_assert_uint_eq(log.total, 10000000000);
    ck_assert_double_gt(photons, 1e5);
    /* It may be one stage off, and stages lie at most a quarter apart. */
    ck_assert_double_le(fabs(log2((double)log.first_forecast / photons)), log2(1.25) + 1e-9);
    turbid_result_free(result);
    turbid_scene_free(scene);
}
END_TEST

static void assert_unfinished(const TurbidScene *scene, const char *words) {
    ck_assert_ptr_null(turbid_run(scene, 1, &error));
    ck_assert_msg(error.status == TURBID_UNFINISHED && strstr(error.message, words), "%s", error.message);
}

START_TEST(a_listener_stops_a_run_and_a_checkpoint_keeps_its_work) {
    Log log = {.stops = true};
    TurbidScene *scene = scene_with(LIST("input=scene.yaml", "photons=1e12"));
    turbid_scene_listen(scene, LOGGER(&log));
    assert_unfinished(scene, "stopped after");
    ck_assert_uint_eq(log.total, 1000000000000);
    assert_ok(turbid_scene_set(scene, LIST("checkpoint=saved"), &error));
    assert_unfinished(scene, "saved holds");
    ck_assert(!turbid_info("saved", LIST("json"), LOGGER(&log), &error) && error.status == TURBID_UNFINISHED);
    const double saved = json_number(log.text, "photons");
    ck_assert_double_gt(saved, 0);
    assert_unfinished(scene, "saved holds");
    const Command info = command_run(TURBID " info --json saved");
    ck_assert_double_gt(json_number(info.out, "photons"), saved);
    turbid_scene_listen(scene, NULL);
    assert_ok(turbid_scene_set(scene, LIST("!checkpoint", "max-time=0.01"), &error));
    assert_unfinished(scene, "stopped after");
    assert_ok(turbid_scene_set(scene, LIST("!max-time"), &error));
    turbid_stop(scene);
    assert_unfinished(scene, "stopped after");
    assert_ok(turbid_scene_set(scene, LIST("photons=400", "checkpoint=grown"), &error));
    turbid_result_free(run_of(scene));
    assert_ok(turbid_scene_set(scene, LIST("photons=1000"), &error));
    TurbidResult *resumed = run_of(scene);
    ck_assert_double_eq(json_number(turbid_result_summary(resumed), "photons_resumed"), 400);
    assert_digest(resumed, command_run(RUN "scene.yaml"));
    turbid_scene_free(scene);
}
END_TEST

enum { ROUNDS = 4 };

typedef struct {
    const char *const *options, *output;
    char summaries[ROUNDS][4096];
    TurbidError error;
} Worker;

/* Reads, runs, saves and opens, so that each of those meets the other thread's. */
static void *work(void *argument) {
    Worker *worker = argument;
    for (size_t round = 0; round < ROUNDS; round++) {
        TurbidScene *scene = turbid_scene_create(&worker->error);
        const bool is_set = scene && turbid_scene_set(scene, worker->options, &worker->error);
        turbid_result_free(is_set ? turbid_run(scene, 2, &worker->error) : NULL);
        turbid_scene_free(scene);
        TurbidResult *read = turbid_result_open(worker->output, &worker->error);
        if (read)
            snprintf(worker->summaries[round], sizeof *worker->summaries, "%s", turbid_result_summary(read));
        turbid_result_free(read);
    }
    return NULL;
}

START_TEST(two_threads_run_two_scenes) {
    folder_write("voxels.yaml", VOXELS);
    static const char SHAPES[] = "set=geometry={type: voxels, spacing: 0.5, size: [2, 3, 4], shapes: [{type: "
                                 "slab, axis: z, from: 0, to: 1, medium: a}]}";
    Worker workers[] = {{LIST("input=scene.yaml", "save", "force"), .output = "scene.h5"},
                        {LIST("input=voxels.yaml", SHAPES, "save", "force"), .output = "voxels.h5"}};
    pthread_t other;
    ck_assert_int_eq(pthread_create(&other, NULL, work, &workers[1]), 0);
    work(&workers[0]);
    pthread_join(other, NULL);
    const Command commands[] = {command_run(RUN "scene.yaml -o a.h5"),
                                command_run(RUN "voxels.yaml '--%s' -o b.h5", SHAPES)};
    for (size_t i = 0; i < 2; i++) {
        ck_assert_msg(!workers[i].error.status, "%s", workers[i].error.message);
        for (size_t round = 0; round < ROUNDS; round++)
            ck_assert(same_digest(commands[i], (Command){.out = workers[i].summaries[round]}));
    }
}
END_TEST

START_TEST(a_check_gives_the_commands_text) {
    Log log = {0};
    TurbidScene *scene = scene_with(LIST("input=scene.yaml", "threads=3"));
    turbid_scene_listen(scene, LOGGER(&log));
    assert_ok(turbid_check(scene, &error));
    const char *printed = succeeded(command_run(TURBID " check scene.yaml --threads 3")).out;
    const size_t length = strlen(printed) - strlen("--threads 3\n");
    ck_assert(strncmp(log.text, printed, length) == 0);
    ck_assert_str_eq(log.text + length, "`threads` 3\n");
    assert_refused(turbid_scene_set(scene, LIST("thread=3"), &error), "unknown option 'thread'");
    assert_refused(turbid_scene_set(scene, LIST("force=no"), &error), "takes no value");
    assert_refused(turbid_scene_set(scene, LIST("output"), &error), "needs a value");
    assert_ok(turbid_scene_set(scene, LIST("mode-table=modes"), &error));
    assert_refused(turbid_check(scene, &error), "`mode-table` does not apply");
    turbid_scene_free(scene);
}
END_TEST

static bool meddle(void *scene, const TurbidEvent *event) {
    ck_assert_ptr_nonnull(event->text);
    if (event->kind == TURBID_PROGRESS) return true;
    const TurbidArray array = {"1", "uint8", 1, (const size_t[]){1}, NULL};
    assert_refused(turbid_scene_set(scene, LIST("photons=5"), &error), "in use");
    assert_refused(turbid_scene_set_array(scene, "source.pattern", &array, &error), "in use");
    assert_refused(turbid_run(scene, 1, &error), "in use");
    assert_refused(turbid_check(scene, &error), "in use");
    return true;
}

START_TEST(a_listener_cannot_change_the_scene_that_it_hears) {
    TurbidScene *scene = scene_with(LIST("input=scene.yaml"));
    turbid_scene_listen(scene, &(TurbidListener){meddle, scene});
    assert_ok(turbid_check(scene, &error));
    assert_digest(run_of(scene), command_run(RUN "scene.yaml"));
    ck_assert_ptr_nonnull(strstr(error.message, "in use"));
    ck_assert(!turbid_has_work(scene));
    assert_ok(turbid_scene_set(scene, LIST("photons=5"), &error));
    turbid_scene_free(scene);
}
END_TEST

START_TEST(each_later_run_has_its_own_time_limit) {
    TurbidScene *scene = scene_with(LIST("input=scene.yaml", "photons=1", "max-time=1"));
    sleep(1);
    ck_assert(!turbid_run(scene, 1, &error) && error.status == TURBID_UNFINISHED);
    turbid_result_free(run_of(scene));
    assert_ok(turbid_scene_set(scene, LIST("photons=1e12", "max-time=0.01"), &error));
    for (int i = 0; i < 2; i++) ck_assert(!turbid_run(scene, 1, &error) && error.status == TURBID_UNFINISHED);
    turbid_scene_free(scene);
}
END_TEST

SUITE(api_scene) {
    tcase_add_checked_fixture(tests, enter_folder, NULL);
    tcase_add_test(tests, a_scene_is_built_and_changed_key_by_key);
    tcase_add_test(tests, an_array_stands_for_a_volume_or_a_table);
    tcase_add_test(tests, a_file_of_several_runs_gives_each_or_one);
    tcase_add_test(tests, an_output_is_kept_extended_and_protected);
    tcase_add_test(tests, a_run_ends_at_its_precision);
    tcase_add_test(tests, the_progress_forecasts_where_a_precision_is_met);
    tcase_add_test(tests, a_listener_stops_a_run_and_a_checkpoint_keeps_its_work);
    tcase_add_test(tests, a_listener_cannot_change_the_scene_that_it_hears);
    tcase_add_test(tests, each_later_run_has_its_own_time_limit);
    tcase_add_test(tests, two_threads_run_two_scenes);
    tcase_add_test(tests, a_check_gives_the_commands_text);
}
