/* An input file opened and read in one call. */
#ifndef TURBID_TEST_INPUTS_H
#define TURBID_TEST_INPUTS_H

#include "load/input.h"
#include "support/command.h"

static inline bool runs_from_file(const char *path, Settings settings, InputRuns *runs, TurbidError *error) {
    *runs = (InputRuns){0};
    Input *input = input_open(path, settings, error);
    const bool ok = input && input_read(input, runs, error);
    input_free(input);
    return ok;
}

/* For a file of one run. The scene is to be released with scene_free. */
static inline bool scene_from_file(const char *path, Settings settings, Scene *scene, TurbidError *error) {
    *scene = (Scene){0};
    InputRuns runs;
    TRY(runs_from_file(path, settings, &runs, error));
    const bool ok = runs.count == 1 || refuse(error, "%s has %zu runs, not one", path, runs.count);
    if (ok) {
        *scene = runs.items->scene;
        runs.items->scene = (Scene){0};
    }
    runs_free(&runs);
    return ok;
}

/* The same from a text, by way of s.yaml in the test's folder. `setting` may be NULL. */
static inline bool try_scene(const char *text, const char *setting, Scene *scene, TurbidError *error) {
    folder_write("s.yaml", text);
    return scene_from_file(folder_path("s.yaml"), (Settings){&setting, setting != NULL}, scene, error);
}

#endif
