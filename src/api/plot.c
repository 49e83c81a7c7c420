/* The options of a picture, and pictures of a scene that has not been run. */
#include "api/plot.h"

#include "analysis/analysis.h"
#include "api/session.h"
#include "base/output_file.h"
#include "h5/container.h"
#include "run/folder.h"
#include "run/output.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

bool plot_options_read(Options options, const char *name, PlotOptions *plot, TurbidError *error) {
    static const char *const KNOWN[] = {"at=",        "power=",   "duration=",  "output=", "linear", "log",
                                        "phase",      "range=",   "box=",       "whole",   "mirror", "over=",
                                        "no-optodes", "contour=", "depth-down", NULL};
    *plot = (PlotOptions){.view = {name, options_find_all(options, "at", error),
                                   options_find(options, "power"), options_find(options, "duration")},
                          .phase = options_find(options, "phase") != NULL,
                          .range = options_find(options, "range"),
                          .boxes = options_find_all(options, "box", error),
                          .whole = options_find(options, "whole") != NULL,
                          .no_optodes = options_find(options, "no-optodes") != NULL,
                          .contours = options_find_all(options, "contour", error),
                          .over = options_find(options, "over"),
                          .mirror = options_find(options, "mirror") != NULL,
                          .depth_down = options_find(options, "depth-down") != NULL};
    TRY(plot->view.at && plot->boxes && plot->contours);
    TRY(options_check(options, KNOWN, error));
    TRY(output_is_named(options_find(options, "output"), error));
    if (options_find(options, "log") && options_find(options, "linear"))
        return refuse(error, "give either " OPTION("linear") " or " OPTION("log") ", not both");
    if (options_find(options, "linear")) plot->scale = SCALE_LINEAR;
    if (options_find(options, "log")) plot->scale = SCALE_LOG;
    output_file_sweep(options_find(options, "output"));
    return true;
}

void plot_options_free(PlotOptions *plot) {
    free((void *)plot->view.at);
    free((void *)plot->boxes);
    free((void *)plot->contours);
}

static bool plot_run(const Session *session, const PlotOptions *plot, const char *path, TurbidError *error) {
    TRY(session_read_runs(session, error));
    const Runs *runs = &session->scene->runs;
    if (runs->kind == PROBLEM_GRATING)
        return refuse(error, "a grating has no tissues or optodes to draw; plot its result");
    const Range chosen = session_runs(session);
    if (range_size(chosen) > 1)
        return refuse(error, "the input has %zu runs; choose one with " OPTION("run"), runs->list.count);
    return analysis_plot_scene(&runs->list.items[chosen.first].scene, plot, path, error);
}

bool turbid_scene_plot(const TurbidScene *scene, const char *map, const char *const *options,
                       TurbidError *error) {
    Session session;
    TRY(session_open(scene, &session, error));
    PlotOptions plot;
    bool ok =
        plot_options_read(options, map, &plot, error) &&
        (comm_rank(session.comm) != 0 || plot_run(&session, &plot, options_find(options, "output"), error));
    ok = comm_agree(session.comm, ok, error);
    plot_options_free(&plot);
    session_close(&session);
    return ok;
}

/* A damaged .h5 is still meant as a result. */
bool is_input_file(const char *path) {
    return access(path, R_OK) == 0 && !folder_exists(path) && !has_extension(path, ".h5") &&
           !is_hdf5_file(path);
}

bool plot_input_file(const char *path, const char *name, Options options, const TurbidListener *listener,
                     TurbidError *error) {
    const size_t count = options_count(options);
    const char **edits = (const char **)calloc(count + 2, sizeof *edits),
               **rest = (const char **)calloc(count + 1, sizeof *rest);
    char *input = NULL;
    if (asprintf(&input, "input=%s", path) < 0) input = NULL;
    TurbidScene *scene = turbid_scene_create(error);
    bool ok = (edits && rest && input && scene) || fail(error, "out of memory");
    if (ok) {
        edits[0] = input;
        for (size_t i = 0; i < count; i++) {
            const char **list =
                option_is_in(options[i], (const char *const[]){"set=", "run=", NULL}) ? edits : rest;
            list[options_count(list)] = options[i];
        }
        turbid_scene_listen(scene, listener);
        ok = turbid_scene_set(scene, edits, error) && turbid_scene_plot(scene, name, rest, error);
    }
    turbid_scene_free(scene);
    free(input);
    free((void *)rest);
    free((void *)edits);
    return ok;
}
