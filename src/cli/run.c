#include "cli/progress.h"
#include "cli/report.h"
#include "cli/restart.h"
#include "cli/saving.h"
#include "cli/scene_options.h"
#include "cli/stop.h"
#include "cli/target.h"
#include "run/broadcast.h"
#include "run/budget.h"
#include "run/mco_output.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* One run and its outputs. Ranks other than 0 know only the plan and the checkpoint's path. */
typedef struct {
    const InputRun *run;
    const Restart *restart;
    uint64_t records; /* the most to keep */
    RunPaths paths;
    RunOutput result, mco;
    OutputPlan plan;
    bool has_whole_mco;
} Task;

static bool read_options(const Arguments *arguments, Communicator *comm, Checkpoint *checkpoint,
                         RunOptions *options, TurbidError *error) {
    return run_options_from_arguments(arguments, options, error) &&
           target_from_arguments(arguments, &options->target, error) &&
           saving_from_arguments(arguments, comm, checkpoint, options, error);
}

static bool plan_result(Task *task, Scene *scene, uint64_t first_photon, Result *held, TurbidError *error) {
    while (!run_output_plan(&task->result, scene, first_photon, &task->plan, held, error))
        if (!output_may_overwrite(&task->result, &task->restart->overwrites)) return false;
    return true;
}

static bool plan_mco(Task *task, const Scene *scene, uint64_t first_photon, TurbidError *error) {
    while (!mco_output_plan(&task->mco, scene, first_photon, &task->has_whole_mco, error))
        if (!output_may_overwrite(&task->mco, &task->restart->overwrites)) return false;
    return true;
}

/* With PLAN_KEEP, `held` gets the result that is there. */
static bool plan_task(const Arguments *arguments, const InputRuns *runs, size_t index,
                      const RunOptions *options, Task *task, Result *held, TurbidError *error) {
    task->run = &runs->items[index];
    /* A stopped command has already replaced the outputs of the runs before. */
    const bool force = option_value(arguments, "force") && index >= task->restart->stopped;
    task->result = task->mco = (RunOutput){.input = arguments->operands[0], .force = force};
    task->result.path = task->paths.result;
    task->mco.path = task->paths.mco;
    Scene scene = task->run->scene;
    const bool ok = run_paths(arguments, runs, index, &task->paths, error) &&
                    plan_result(task, &scene, options->first_photon, held, error) &&
                    target_plan(options->target, task->result.path, &scene, &task->plan, held, error) &&
                    (!task->run->mco || plan_mco(task, &scene, options->first_photon, error));
    task->records = scene.records;
    task->result.extends = task->plan == PLAN_EXTEND;
    return ok;
}

/* Finds now what would stop a later run of the file. */
static bool check_task(const Arguments *arguments, const Communicator *comm, const InputRuns *runs,
                       size_t index, const RunOptions *options, const Restart *restart, TurbidError *error) {
    Task task = {.restart = restart};
    Result held = {0};
    const bool ok = plan_task(arguments, runs, index, options, &task, &held, error);
    result_free(&held);
    return ok &&
           (task.plan == PLAN_KEEP || budget_plan(comm, &task.run->scene, options, &(Budget){0}, error));
}

/* Rank 0 alone reads the input and the outputs, so that the machines need share neither. */
static bool read_runs(const Arguments *arguments, const Communicator *comm, const RunOptions *options,
                      InputRuns *runs, Restart *restart, TurbidError *error) {
    if (!runs_from_arguments(arguments, runs, error)) return false;
    const char *folder = output_folder(arguments, runs);
    if (folder && *folder && !folder_make(folder))
        return refuse(error, "cannot make the folder %s: %s", folder, strerror(errno));
    bool ok = run_paths_check(arguments, runs, error) &&
              restart_find(arguments, runs, options->first_photon, restart, error);
    for (size_t i = 0; ok && runs->count > 1 && i < runs->count; i++)
        ok = check_task(arguments, comm, runs, i, options, restart, error);
    return ok;
}

static bool keep(const Arguments *arguments, const Task *task, Checkpoint *checkpoint, const Result *held,
                 TurbidError *error) {
    const char *path = task->result.path;
    keep_result(&task->result, checkpoint, held);
    return (!task->run->mco || task->has_whole_mco ||
            mco_output_restore(&task->mco, task->run->mco, path, error)) &&
           report_result(arguments, path, held, error);
}

static bool simulate_and_save(const Arguments *arguments, Communicator *comm, const Scene *scene,
                              RunOptions options, const Task *task, TurbidError *error) {
    Progress progress = progress_begin(parts_of(scene).items, "photons",
                                       &options.checkpoint->metadata.summary.photons_resumed);
    if (!option_value(arguments, "quiet")) {
        options.on_progress = progress_update;
        options.observer = &progress;
    }
    Result result;
    bool ok = run_scene(comm, scene, &options, &result, error);
    progress_end(&progress);
    if (ok && comm_rank(comm) == 0)
        ok = save_result(arguments, comm, &task->result, options.checkpoint, &result, error) &&
             (!task->run->mco || mco_output_save(&task->mco, task->run->mco, &result, error)) &&
             report_result(arguments, task->result.path, &result, error);
    ok = comm_agree(comm, ok, error);
    result_free(&result);
    return ok;
}

static bool run_task(const Arguments *arguments, Communicator *comm, InputRuns *runs, size_t index,
                     RunOptions options, const Restart *restart, TurbidError *error) {
    const bool leads = comm_rank(comm) == 0;
    *stop_deferral() = false;
    Task task = {.restart = restart};
    Result held = {0};
    Scene received = {0}, *scene = runs->items ? &runs->items[index].scene : &received;
    bool ok =
        comm_agree(comm, !runs->items || plan_task(arguments, runs, index, &options, &task, &held, error),
                   error) &&
        comm_broadcast(comm, &task.plan, sizeof task.plan, error) &&
        comm_broadcast(comm, task.paths.checkpoint, sizeof task.paths.checkpoint, error);
    Checkpoint checkpoint = checkpoint_of(options.checkpoint->options);
    checkpoint.options.folder = task.paths.checkpoint;
    checkpoint.options.output = task.result.path;
    checkpoint.options.overwrites = &restart->overwrites;
    if (task.plan == PLAN_EXTEND) checkpoint.options.result = task.result.path;
    if (task.plan == PLAN_EXTEND) scene->records = task.records;
    options.checkpoint = &checkpoint;
    if (ok && task.plan == PLAN_KEEP)
        ok = comm_agree(comm, !leads || keep(arguments, &task, &checkpoint, &held, error), error);
    else if (ok)
        ok = scene_broadcast(comm, scene, error) &&
             simulate_and_save(arguments, comm, scene, options, &task, error);
    fflush(stdout);
    checkpoint_close(&checkpoint);
    scene_free(&received);
    result_free(&held);
    return ok;
}

static bool run(const Arguments *arguments, Communicator *comm, TurbidError *error) {
    /* Each run's checkpoint has these options, and a folder of its own. */
    Checkpoint pattern;
    RunOptions options;
    InputRuns runs = {0};
    Restart restart = {0};
    const bool is_read =
        read_options(arguments, comm, &pattern, &options, error) &&
        (comm_rank(comm) != 0 || read_runs(arguments, comm, &options, &runs, &restart, error));
    uint64_t count = runs.count;
    bool ok =
        comm_agree(comm, is_read, error) && is_read && comm_broadcast(comm, &count, sizeof count, error);
    for (size_t i = 0; ok && i < count; i++)
        ok = run_task(arguments, comm, &runs, i, options, &restart, error);
    free(restart.overwrites.files);
    runs_free(&runs);
    return ok;
}

static const Option OPTIONS[] = {
    {"output", 'o', "FILE",
     "the result (default: the input's base name with .h5); a folder for several runs"},
    SCENE_OPTIONS,
    {"precision", 0, "P", "stop once the relative standard error is below P (0.01 or 1%), or at N photons"},
    {"watch", 0, "NAME", "the total, detector or region that --precision is for (default absorbed)"},
    {"first-photon", 0, "K", "start at photon number K (default 0)"},
    {"backend", 0, "NAME", "auto (the default), or one that 'turbid --version' names"},
    SAVING_OPTIONS,
    JSON_OPTION,
    {0},
};

const Command COMMAND_RUN = {
    .name = "run",
    .usage = "INPUT [OPTION]...",
    .purpose = "simulate a scene, an MCML .mci file or an MCX .json file",
    .least_operands = 1,
    .most_operands = 1,
    .options = OPTIONS,
    .act_together = run,
};
