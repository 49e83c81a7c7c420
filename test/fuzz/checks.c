#include "fuzz/checks.h"

#include "geometry/kinds.h"
#include "scene/sweep.h"
#include "scene/tables.h"
#include "support/inputs.h"
#include "tally/layout.h"
#include "transport/model.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void breach(const char *what, const char *detail) {
    fprintf(stderr, "BREACH: %s: %s\n", what, detail);
    abort();
}

void check_refusal(const TurbidError *error) {
    demand(*error->message, "a refusal has no message", "");
    demand(error->status == TURBID_BAD_INPUT || strstr(error->message, "out of memory"),
           "bad input is reported as a failure", error->message);
    for (const char *at = error->message; *at; at++)
        demand((uint8_t)*at >= ' ', "a message has a control character", error->message);
}

void check_same_text(const char *text, char *again) {
    if (again && strcmp(text, again) != 0) {
        fputs(text, stderr);
        breach("the text above reads back as another", again);
    }
    free(again);
}

static void check_stored_text(const Scene *scene) {
    char *text = scene_to_yaml(scene);
    demand(text != NULL, "the scene cannot be written", "");
    TableSet tables = {0};
    demand(scene_list_named_tables(scene, false, &tables), "out of memory", "");
    Scene stored;
    TurbidError error = {0};
    if (!stored_scene_read("stored", text, GEOMETRY_KINDS, &tables, &stored, &error)) {
        fputs(text, stderr);
        breach("the text above is refused", error.message);
    }
    check_same_text(text, scene_to_yaml(&stored));
    scene_free(&stored);
    table_set_free(&tables);
    free(text);
}

void check_scene(const Scene *scene) {
    check_stored_text(scene);
    const Layout layout = layout_of(scene);
    for (size_t i = 0; i < scene->tally_count; i++) {
        const Tally *tally = &scene->tallies[i];
        demand(bin_counter(tally, &layout.tallies[i], tally_bins(tally) - 1) < layout.counters,
               "a bin lies past the counters", tally->name);
    }
    Model model;
    TurbidError error = {0};
    if (!model_build(scene, &model, &error)) check_refusal(&error);
    model_free(&model);
}

void check_runs(Sample sample) {
    InputRuns runs;
    TurbidError error = {0};
    if (!runs_from_file(sample.path, sample.settings, &runs, &error)) check_refusal(&error);
    for (size_t i = 0; i < runs.count; i++) {
        const Scene *scene = &runs.items[i].scene;
        check_scene(scene);
        if (!scene->sweep) continue;
        Scene last;
        demand(sweep_make_point(scene->sweep, scene_points(scene) - 1, &last, &error),
               "a checked point cannot be made", error.message);
        check_scene(&last);
        scene_free(&last);
    }
    runs_free(&runs);
}
