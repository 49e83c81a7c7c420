#include "cli/progress.h"
#include "cli/report.h"
#include "cli/restart.h"
#include "cli/saving.h"
#include "cli/scene_options.h"
#include "config/grid.h"
#include "config/number.h"
#include "run/grating_run.h"

#include <inttypes.h>
#include <stdlib.h>

static const double USUAL_TABLE_GIB = 1, MOST_TABLE_GIB = 1e6;

/* Ranks other than 0 know only the plan and the checkpoint's path. */
typedef struct {
    GratingSweep gratings;
    RunPaths paths;
    RunOutput output;
    OutputPlan plan;
    Result held;
    Overwrites overwrites;
} Task;

/* Without a home, the table stays in memory. */
static bool read_table(const Arguments *arguments, char usual[PATH_MAX], ModeTableOptions *table,
                       TurbidError *error) {
    const char *size = option_value(arguments, "mode-table-size"), *cache = getenv("XDG_CACHE_HOME"),
               *home = getenv("HOME");
    double gibibytes = USUAL_TABLE_GIB;
    if (size && !(parse_real(size, &gibibytes) && gibibytes >= 0x1p-30 && gibibytes <= MOST_TABLE_GIB))
        return refuse(error, "--mode-table-size must be a number of GiB above 0, such as 0.5, not '%s'",
                      size);
    *table = (ModeTableOptions){option_value(arguments, "mode-table"), (uint64_t)(gibibytes * 0x1p30), 0,
                                report_warning};
    if (table->folder && !*table->folder) return refuse(error, "the mode table's name is empty");
    if (option_value(arguments, "no-mode-table")) *table = (ModeTableOptions){0};
    const bool has_cache = cache && *cache == '/';
    if (table->folder || !(has_cache || home)) return true;
    snprintf(usual, PATH_MAX, "%s%s/turbid/modes", has_cache ? cache : home, has_cache ? "" : "/.cache");
    table->folder = usual;
    return true;
}

static bool plan_task(const Arguments *arguments, Task *task, TurbidError *error) {
    Settings settings;
    if (!settings_from_arguments(arguments, &settings, error)) return false;
    const bool is_read =
        gratings_create(grating_input_read(arguments->operands[0], settings, error), &task->gratings, error);
    free((void *)settings.items);
    if (!is_read) return false;
    char *csv = (char *)grating_input_csv(task->gratings.input);
    const InputRuns runs = {.items = &(InputRun){.files = {&csv, csv != NULL}}, .count = 1};
    task->output = (RunOutput){task->paths.result, arguments->operands[0],
                               option_value(arguments, "force") != NULL, false};
    return run_paths_check(arguments, &runs, error) && run_paths(arguments, &runs, 0, &task->paths, error) &&
           restart_plan_gratings(&task->output, task->paths.checkpoint, &task->gratings, &task->overwrites,
                                 &task->plan, &task->held, error);
}

/* The result is saved first, so that one hard point does not cost a sweep its others. */
static bool report_converged(const Arguments *arguments, const char *path, const Result *result,
                             TurbidError *error) {
    if (!report_result(arguments, path, result, error)) return false;
    const GratingSweep *gratings = &result->gratings;
    const GratingOverview overview = gratings_overview(gratings, &result->sums);
    if (!overview.unconverged) return true;
    fflush(stdout); /* a launcher ends all ranks once one has failed */
    const Truncation first = gratings_truncation(gratings, &result->sums, overview.first_unconverged);
    char subject[96] = "the grating did not converge: its";
    if (gratings->points > 1)
        snprintf(subject, sizeof subject,
                 "%" PRIu64 " of %" PRIu64 " points did not converge: the first one's", overview.unconverged,
                 gratings->points);
    error_set(error, TURBID_FAILED,
              "%s truncation error is still %.1e with %" PRIu64
              " orders, the last within the limit; raise max_orders or tolerance",
              subject, first.error, first.orders);
    grid_blame(grating_input_grid(gratings->input), overview.first_unconverged, error);
    return false;
}

static bool solve(const Arguments *arguments, Communicator *comm, Task *task, RunOptions options,
                  ModeTableOptions table, TurbidError *error) {
    Progress progress = progress_begin(task->gratings.points, "points",
                                       &options.checkpoint->metadata.summary.photons_resumed);
    if (!option_value(arguments, "quiet")) {
        options.on_progress = progress_update;
        options.observer = &progress;
    }
    Result result;
    bool ok = run_gratings(comm, &task->gratings, &options, table, &result, error);
    progress_end(&progress);
    ok = ok && (comm_rank(comm) != 0 ||
                (save_result(arguments, comm, &task->output, options.checkpoint, &result, error) &&
                 report_converged(arguments, task->output.path, &result, error)));
    result_free(&result);
    return ok;
}

static bool grating(const Arguments *arguments, Communicator *comm, TurbidError *error) {
    const bool leads = comm_rank(comm) == 0;
    Checkpoint checkpoint = checkpoint_of((CheckpointOptions){0});
    RunOptions options = {0};
    ModeTableOptions table = {0};
    char usual_folder[PATH_MAX];
    Task task = {0};
    const bool is_read = run_options_from_arguments(arguments, &options, error) &&
                         saving_from_arguments(arguments, comm, &checkpoint, &options, error) &&
                         read_table(arguments, usual_folder, &table, error) &&
                         (!leads || plan_task(arguments, &task, error));
    bool ok = comm_agree(comm, is_read, error) && is_read &&
              comm_broadcast(comm, &task.plan, sizeof task.plan, error) &&
              comm_broadcast(comm, task.paths.checkpoint, sizeof task.paths.checkpoint, error);
    checkpoint.options.folder = task.paths.checkpoint;
    checkpoint.options.output = task.paths.result;
    checkpoint.options.overwrites = &task.overwrites;
    if (ok && task.plan == PLAN_RUN) {
        ok = solve(arguments, comm, &task, options, table, error);
    } else if (ok && leads) {
        keep_result(&task.output, &checkpoint, &task.held);
        ok = report_converged(arguments, task.output.path, &task.held, error);
    }
    checkpoint_close(&checkpoint);
    gratings_free(&task.gratings);
    result_free(&task.held);
    free(task.overwrites.files);
    return comm_agree(comm, ok, error);
}

static const Option OPTIONS[] = {
    {"output", 'o', "FILE", "the result (default: the input's base name with .h5)"},
    {"set", 0, "KEY=VALUE", "override a key of the input, as in light.theta=30; repeatable"},
    THREADS_OPTION,
    {"mode-table", 0, "DIR", "keep layers' eigenmodes here (default ~/.cache/turbid/modes)"},
    {"mode-table-size", 0, "GIB", "the most that this folder holds (default 1)"},
    {"no-mode-table", 0, NULL, "solve every layer of every point"},
    SAVING_OPTIONS,
    {"json", 0, NULL, "print one line of JSON for each point"},
    {0},
};

const Command COMMAND_GRATING = {
    .name = "grating",
    .usage = "INPUT [OPTION]...",
    .purpose = "compute the diffraction efficiencies of a periodic surface",
    .least_operands = 1,
    .most_operands = 1,
    .options = OPTIONS,
    .act_together = grating,
};
