/* What the tests of the public library share. They reach it through <turbid/turbid.h> alone. */
#ifndef TURBID_TEST_API_CLIENT_H
#define TURBID_TEST_API_CLIENT_H

#include "support/suite.h"
#include "support/summary.h"

#include <math.h>
#include <turbid/turbid.h>
#include <unistd.h>

#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})
#define RUN TURBID " run --threads 1 --json "

static TurbidError error;

#define assert_ok(call) ck_assert_msg(call, "%s", error.message)

static inline void assert_refused(bool ok, const char *words) {
    ck_assert_msg(!ok && error.status == TURBID_BAD_INPUT && strstr(error.message, words),
                  "wanted '%s', got '%s'", words, error.message);
}

/* Each test is a process of its own. */
static inline void enter_folder(void) {
    folder_write("scene.yaml", QUICK_SCENE);
    ck_assert_int_eq(chdir(folder_path(".")), 0);
}

static inline TurbidScene *scene_with(const char *const *options) {
    TurbidScene *scene = turbid_scene_create(&error);
    assert_ok(scene && turbid_scene_set(scene, options, &error));
    return scene;
}

static inline TurbidResult *run_of(const TurbidScene *scene) {
    TurbidResult *result = turbid_run(scene, 1, &error);
    assert_ok(result);
    return result;
}

static inline TurbidResult *run_with(const char *const *options) {
    TurbidScene *scene = scene_with(options);
    TurbidResult *result = run_of(scene);
    turbid_scene_free(scene);
    return result;
}

/* Frees the result. */
static inline void assert_digest(TurbidResult *result, Command command) {
    ck_assert(same_digest(command, (Command){.out = turbid_result_summary(result)}));
    turbid_result_free(result);
}

/* All that a listener heard. */
typedef struct {
    char text[1 << 14], lines[1 << 12]; /* the second has the notes and the warnings */
    uint64_t starts, results, total;
    uint64_t first_forecast; /* the first total of the progress that differs from that of the start */
    bool stops;              /* as soon as some work is done */
} Log;

static inline bool log_event(void *context, const TurbidEvent *event) {
    Log *log = context;
    if (event->kind == TURBID_TEXT) strncat(log->text, event->text, sizeof log->text - strlen(log->text) - 1);
    if (event->kind == TURBID_NOTE || event->kind == TURBID_WARNING)
        strncat(log->lines, event->text, sizeof log->lines - strlen(log->lines) - 1);
    if (event->kind == TURBID_START) log->total = event->total;
    if (event->kind == TURBID_PROGRESS && event->total != log->total && !log->first_forecast)
        log->first_forecast = event->total;
    log->starts += event->kind == TURBID_START;
    log->results += event->kind == TURBID_RESULT;
    return !(log->stops && event->kind == TURBID_PROGRESS && event->done > event->resumed);
}

#define LOGGER(log) (&(TurbidListener){log_event, log})

#endif
