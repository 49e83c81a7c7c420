#include "api/session.h"

#include "api/events.h"
#include "formats/mcml/mco_write.h"
#include "parallel/mpi/launcher_binding.h"
#include "run/packers.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

bool session_open(const TurbidScene *scene, Session *session, TurbidError *error) {
    TRY(scene_check_idle(scene, error));
    *session = (Session){.scene = (TurbidScene *)scene};
    TRY(request_read((Options)scene->options, &session->request, error));
    session->request.input = scene->path;
    session->comm = scene->comm ? scene->comm : comm_open_alone(error);
    if (!session->comm) return false;
    comm_set_timeout(session->comm, session->request.rank_timeout);
    comm_set_warner(session->comm, warner_of(&session->scene->listener));
    packers_serve(session->comm);
    session->scene->is_in_use = true;
    return true;
}

void session_close(Session *session) {
    session->scene->is_in_use = false;
    comm_set_warner(session->comm, (Warner){0});
    if (session->comm != session->scene->comm) comm_close(session->comm);
}

static ProblemKind wanted_kind(const TurbidScene *scene) {
    const char *name = options_find((Options)scene->options, "problem");
    if (!name) return input_kind(scene->input);
    return strcmp(name, "grating") == 0 ? PROBLEM_GRATING : PROBLEM_TRANSPORT;
}

static void warn_of_unused(const TurbidScene *scene) {
    const InputRuns *runs = &scene->runs.list;
    if (*runs->warning.message) emit_line(&scene->listener, TURBID_WARNING, "%s", runs->warning.message);
    if (runs->unread_line)
        emit_line(&scene->listener, TURBID_WARNING,
                  "%s:%zu: this and all that follows is ignored, as the file's last run is run %zu",
                  scene->path, runs->unread_line, runs->count);
}

static void warn_of_binding(const Session *session) {
    const RunOptions *options = &session->request.run;
    if (!session->scene->comm || options->threads || getenv("OMP_NUM_THREADS") ||
        run_backend(options)->attach)
        return;
    const char *advice = binding_advice(comm_node_size(session->comm));
    if (advice)
        emit_line(&session->scene->listener, TURBID_WARNING,
                  "the ranks are bound to only some of this host's cores; to use them all, %s", advice);
}

bool session_read_runs(const Session *session, TurbidError *error) {
    TurbidScene *scene = session->scene;
    const ProblemKind kind = wanted_kind(scene);
    if (scene->runs.kind != kind) runs_clear(&scene->runs);
    const InputRuns *runs = &scene->runs.list;
    if (!runs->count) TRY(runs_read(scene->input, kind, &scene->runs, error));
    TRY(request_suits((Options)scene->options, kind, error));
    if (session->request.only_run > runs->count)
        return refuse(error, OPTION("run") " is %" PRIu64 ", but the input has %zu",
                      session->request.only_run, runs->count);
    for (const InputRun *run = runs->items; run < runs->items + runs->count; run++)
        if (run->mco && session->request.saves) TRY(mco_check_scene(&run->scene, run->mco, error));
    warn_of_unused(scene);
    warn_of_binding(session);
    return true;
}

Range session_runs(const Session *session) {
    const uint64_t only = session->request.only_run;
    return only ? (Range){only - 1, only} : (Range){0, session->scene->runs.list.count};
}
