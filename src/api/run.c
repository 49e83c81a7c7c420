/* turbid_run: plans each run's outputs on rank 0, runs it on all ranks, and saves it. */
#include "run/run.h"
#include "api/report.h"
#include "api/result.h"
#include "api/task.h"
#include "base/clock.h"
#include "parallel/mpi/team.h"
#include "run/budget.h"
#include "run/mco_output.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* One run under way. */
typedef struct {
    const Session *session;
    Task task;
    Checkpoint checkpoint; /* unused if the task has no path for one */
    TurbidResult *result;
    const RunMetadata *first_attempt; /* as in RunOptions */
    bool is_last;                     /* its result is returned */
    uint64_t expected_photons;        /* as in RunOptions; 0 without a forecast */
} Step;

static bool is_root(const Session *session) { return comm_rank(session->comm) == 0; }

static void announce(TurbidScene *scene, TurbidEvent event) {
    if (!emit(&scene->listener, event)) turbid_stop(scene);
}

/* Finds now what would stop a later run of the file. */
static bool check_ahead(const Session *session, const Restart *restart, size_t index, TurbidError *error) {
    Task task;
    Result held = {0};
    const bool ok = task_plan(session, restart, index, &task, &held, error);
    result_free(&held);
    if (!ok || task.plan == PLAN_KEEP) return ok;
    return budget_plan(session->comm, &task.scene, &session->request.run, &(Budget){0}, error);
}

/* Rank 0 alone reads the input and the outputs, so that the machines need share neither. */
static bool prepare(const Session *session, Restart *restart, TurbidError *error) {
    const Request *request = &session->request;
    Runs *runs = &session->scene->runs;
    TRY(session_read_runs(session, error));
    const Range chosen = session_runs(session);
    if (range_size(chosen) > 1 && !request->saves)
        return refuse(
            error, "%s has %zu runs, not one; choose one with " OPTION("run") ", or give " OPTION("output"),
            request->input, runs->list.count);
    const char *folder = output_folder(request, &runs->list);
    if (folder && *folder && !folder_make(folder))
        return refuse(error, "cannot make the folder %s: %s", folder, strerror(errno));
    TRY(run_paths_check(request, &runs->list, error));
    TRY(run_paths_sweep(request, &runs->list, error));
    TRY(restart_find(session, restart, error));
    for (size_t i = chosen.first; range_size(chosen) > 1 && i < chosen.end; i++)
        TRY(check_ahead(session, restart, i, error));
    return true;
}

/* On rank 0, in place of a run that the output already holds. */
static bool keep(Step *step, TurbidError *error) {
    const Task *task = &step->task;
    TurbidScene *scene = step->session->scene;
    TurbidResult *result = step->result;
    const char *path = task->paths.result;
    emit_line(&scene->listener, TURBID_NOTE, "%s already holds this run, and is kept", path);
    if (task->mco_name && !task->has_whole_mco)
        TRY(mco_output_restore(&task->mco, task->mco_name, path, error));
    TRY(result_handle_attach(result, path, error));
    TRY(result_handle_index(result, path, error));
    announce(scene, (TurbidEvent){.kind = TURBID_RESULT, .result = result});
    return true;
}

static bool settle_and_keep(Step *step, TurbidError *error) {
    Communicator *comm = step->session->comm;
    TRY(checkpoint_settle(&step->checkpoint, comm, step->task.problem, &step->result->result, error));
    return comm_agree(comm, !is_root(step->session) || keep(step, error), error);
}

static bool save(Step *step, TurbidError *error) {
    const Task *task = &step->task;
    const Result *result = &step->result->result;
    const bool has_output = *task->paths.result;
    const bool is_delivered = !has_output || run_output_save(&task->output, result, error);
    const bool ok =
        is_delivered && (!task->mco_name || mco_output_save(&task->mco, task->mco_name, result, error));
    TRY(sums_check_intact(&result->sums, error)); /* the next attempt needs the checkpoint */
    if (*task->paths.checkpoint) checkpoint_finish(&step->checkpoint, result, is_delivered);
    if (is_delivered) step->session->scene->has_work = !has_output;
    return ok;
}

/* Event scoring leaves the sums spread over the ranks, where they cannot outlast the run. Once they are in a
 * file, that spares rank 0 from holding them all. */
static bool reopen(Step *step, TurbidError *error) {
    turbid_result_free(step->result);
    team_finish(step->session->comm);
    step->result = turbid_result_open(step->task.paths.result, error);
    TRY(step->result);
    announce(step->session->scene, (TurbidEvent){.kind = TURBID_RESULT, .result = step->result});
    return true;
}

/* On rank 0, after a run: saves a finished result, and fails for an unfinished one. */
static bool deliver(Step *step, TurbidError *error) {
    TurbidScene *scene = step->session->scene;
    const RunPaths *paths = &step->task.paths;
    const Result *result = &step->result->result;
    const bool is_done = summary_is_done(&result->summary);
    if (is_done) TRY(save(step, error));
    if (is_done && result->sums.remote && *paths->result) return reopen(step, error);
    TRY(result_handle_index(step->result, is_done ? paths->result : paths->checkpoint, error));
    TRY(sums_check_intact(&result->sums, error));
    announce(scene, (TurbidEvent){.kind = TURBID_RESULT, .result = step->result});
    return is_done || fail_as_unfinished(*paths->checkpoint ? paths->checkpoint : NULL, result, error);
}

static TurbidEvent progress_event(const Step *step, TurbidEventKind kind, uint64_t done) {
    if (!is_root(step->session)) return (TurbidEvent){kind, .text = ""};
    const Problem problem = step->task.problem;
    return (TurbidEvent){
        kind, problem_words(problem).items, done, step->checkpoint.metadata.summary.photons_resumed,
        .total = step->expected_photons ? step->expected_photons : problem_size(problem).items};
}

static void on_progress(void *context, uint64_t done) {
    const Step *step = context;
    announce(step->session->scene, progress_event(step, TURBID_PROGRESS, done));
}

static RunOptions run_options(Step *step) {
    TurbidScene *scene = step->session->scene;
    RunOptions options = step->session->request.run;
    options.checkpoint = *step->task.paths.checkpoint ? &step->checkpoint : NULL;
    options.stop = &scene->must_stop;
    options.deadline = scene->deadline;
    options.on_progress = scene->listener.hear ? on_progress : NULL;
    options.observer = step;
    options.expected_photons = &step->expected_photons;
    options.first_attempt = step->first_attempt;
    options.warner = warner_of(&scene->listener);
    options.background = &scene->background;
    return options;
}

/* Spread sums that no file has taken move to rank 0. */
static bool detach_from_ranks(Step *step, TurbidError *error) {
    bool is_saved = *step->task.paths.result;
    TRY(comm_broadcast(step->session->comm, &is_saved, sizeof is_saved, error));
    return is_saved || run_collect_sums(step->session->comm, &step->result->result, error);
}

static bool compute(Step *step, TurbidError *error) {
    const Session *session = step->session;
    const RunOptions options = run_options(step);
    if (!options.checkpoint) session->scene->has_work = true;
    if (is_root(session)) announce(session->scene, progress_event(step, TURBID_START, 0));
    TRY(run_problem(session->comm, step->task.problem, &options, &step->result->result, error));
    const bool is_spread = step->result->result.sums.remote;
    TRY(comm_agree(session->comm, !is_root(session) || deliver(step, error), error));
    return !step->is_last || !is_spread || detach_from_ranks(step, error);
}

static Checkpoint checkpoint_for(const Step *step, const Restart *restart) {
    const Request *request = &step->session->request;
    TurbidScene *scene = step->session->scene;
    const RunPaths *paths = &step->task.paths;
    const char *output = *paths->result ? paths->result : NULL;
    return checkpoint_of((CheckpointOptions){.folder = paths->checkpoint,
                                             .is_temporary = !request->checkpoint,
                                             .interval = request->checkpoint_interval,
                                             .starts_afresh = request->force,
                                             .output = output,
                                             .overwrites = &restart->overwrites,
                                             .save_requests = &scene->saves_asked,
                                             .holds_work = &scene->has_work,
                                             .result = step->task.plan == PLAN_RUN ? NULL : output,
                                             .warner = warner_of(&scene->listener)});
}

static bool carry_out(Step *step, const Restart *restart, size_t index, TurbidError *error) {
    const Session *session = step->session;
    Task *task = &step->task;
    session->scene->has_work = false;
    step->result = result_handle_create(error);
    const bool is_planned = step->result && (!is_root(session) || task_plan(session, restart, index, task,
                                                                            &step->result->result, error));
    if (!comm_agree(session->comm, is_planned, error) || !is_planned) return false;
    TRY(comm_broadcast(session->comm, &task->plan, sizeof task->plan, error));
    TRY(comm_broadcast(session->comm, task->paths.checkpoint, sizeof task->paths.checkpoint, error));
    step->checkpoint = checkpoint_for(step, restart);
    const bool ok = task->plan == PLAN_KEEP ? settle_and_keep(step, error) : compute(step, error);
    checkpoint_leave(&step->checkpoint, ok);
    checkpoint_close(&step->checkpoint);
    return ok;
}

/* Rank 0 may ask the others for what earlier runs saved on their hosts. */
static bool prepare_on_root(const Session *session, Restart *restart, TurbidError *error) {
    Communicator *comm = session->comm;
    ShardServer server = {0};
    shard_server_start(&server, comm);
    const bool ok = comm_agree(comm, !is_root(session) || prepare(session, restart, error), error);
    shard_server_stop(comm);
    return ok;
}

/* Event scoring goes back to its checkpoint when it loses a rank. A failure leaves no result. */
static bool carry_out_through_losses(Step *step, const Restart *restart, size_t index, TurbidError *error) {
    RunMetadata first = {0};
    for (bool is_retry = false; !carry_out(step, restart, index, error); is_retry = true) {
        turbid_result_free(step->result);
        if (!comm_mend(step->session->comm)) {
            /* The input was good, so the ranks that are left cannot hold it. */
            if (is_retry && error->status == TURBID_BAD_INPUT) error->status = TURBID_UNFINISHED;
            return false;
        }
        if (first.start == 0 && checkpoint_has_resumed(&step->checkpoint)) first = step->checkpoint.metadata;
        *step =
            (Step){step->session, .first_attempt = first.start > 0 ? &first : NULL, .is_last = step->is_last};
    }
    step->first_attempt = NULL;
    return true;
}

static TurbidResult *run_all(const Session *session, Restart *restart, TurbidError *error) {
    if (!prepare_on_root(session, restart, error)) return NULL;
    Range chosen = session_runs(session);
    if (!comm_broadcast(session->comm, &chosen, sizeof chosen, error)) return NULL;
    for (size_t i = chosen.first;; i++) {
        Step step = {.session = session, .is_last = i + 1 == chosen.end};
        if (!carry_out_through_losses(&step, restart, i, error)) return NULL;
        if (step.is_last) return step.result;
        turbid_result_free(step.result);
    }
}

TurbidResult *turbid_run(const TurbidScene *scene, uint32_t threads, TurbidError *error) {
    Session session;
    if (!session_open(scene, &session, error)) return NULL;
    if (threads) session.request.run.threads = threads;
    if (session.request.max_time > 0 && !(scene->deadline > 0))
        session.scene->deadline = clock_seconds() + session.request.max_time;
    background_wait(&session.scene->background);
    Restart restart = {0};
    TurbidResult *result = run_all(&session, &restart, error);
    restart_end(&restart, &session.scene->runs);
    if (result && !is_root(&session)) result_free(&result->result);
    session.scene->deadline = 0;
    session.scene->has_work = false;
    session.scene->must_stop = false;
    session.scene->saves_asked = 0;
    session_close(&session);
    return result;
}
