/* turbid_mcx: runs what MCX's command line asks for, and leaves MCX's files and summary. */
#include "analysis/analysis.h"
#include "api/events.h"
#include "api/mcx_report.h"
#include "api/result.h"
#include "api/scene.h"
#include "base/output_file.h"
#include "run/folder.h"

#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    TurbidScene *scene;
    TurbidListener caller;
    McxCommand command;
    FILE *log; /* takes the text in place of the caller; or NULL */
    bool is_silent;
} McxRun;

static bool is_root(const McxRun *run) { return !run->scene->comm || comm_rank(run->scene->comm) == 0; }

static bool agree(const McxRun *run, bool ok, TurbidError *error) {
    return run->scene->comm ? comm_agree(run->scene->comm, ok, error) : ok;
}

static bool relay(void *context, const TurbidEvent *event) {
    const McxRun *run = context;
    if (event->kind == TURBID_PROGRESS && (!run->command.shows_progress || run->is_silent)) return true;
    if (event->kind == TURBID_TEXT && run->log) fputs(event->text, run->log);
    return (event->kind == TURBID_TEXT && (run->log || run->is_silent)) || emit(&run->caller, *event);
}

static bool print(const McxRun *run, void (*write_text)(FILE *stream), TurbidError *error) {
    Printer printer;
    if (!is_root(run)) return true;
    TRY(printer_open(&printer, &run->scene->listener, error));
    write_text(printer.stream);
    printer_close(&printer);
    return true;
}

/* MCX opens it before it reads the input, so only -s can name it. */
static bool open_log(McxRun *run, TurbidError *error) {
    const double mode = mcx_flag_number(&run->command.flags, "--log", -1);
    run->is_silent = mode == 0;
    if (mode <= 0) return true;
    const char *session = mcx_flag(&run->command.flags, "--session");
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s.log", session ? session : "unnamed");
    const char *input = mcx_flag(&run->command.flags, "--input");
    if (input && same_file(input, path))
        return refuse(error, "the log %s is the input, which is never replaced; choose another name with -s",
                      path);
    run->log = fopen(path, "we");
    return run->log || refuse(error, "cannot write %s: %s", path, strerror(errno));
}

/* Finds out now, and not after the run, if the files have nowhere to go. */
static bool prepare_folder(const McxCommand *command, TurbidError *error) {
    const char *folder = command->folder;
    if (*folder && !folder_make(folder))
        return refuse(error, "cannot make the folder %s: %s", folder, strerror(errno));
    if (!command->output.saves_volume && !command->output.saves_photons) return true;
    char stem[2 * PATH_MAX + 2];
    snprintf(stem, sizeof stem, "%s%s%s.", folder, *folder ? "/" : "", command->session);
    const char *parent = dirname(stem);
    return access(parent, W_OK | X_OK) == 0 ||
           refuse(error, "cannot write in the folder %.500s: %s", parent, strerror(errno));
}

/* On rank 0. */
static bool read_input(McxRun *run, TurbidError *error) {
    TurbidScene *scene = run->scene;
    TRY(open_log(run, error));
    if (mcx_flag(&run->command.flags, "--printgpu")) TRY(print(run, mcx_print_devices, error));
    Input *input = input_open_mcx(&run->command, error);
    TRY(input);
    runs_clear(&scene->runs);
    input_free(scene->input);
    scene->input = input;
    free(scene->path);
    const char *path = mcx_flag(&run->command.flags, "--input");
    scene->path = path && *path != '{' && *path != '-' ? strdup(path) : NULL;
    return prepare_folder(&run->command, error);
}

/* MCX's files have no standard errors, and a new run replaces them. Only --force discards a checkpoint. */
static bool set_own_options(const McxRun *run, TurbidError *error) {
    const McxFlags *flags = &run->command.flags;
    char **options = (char **)calloc(flags->count + 3, sizeof *options), **end = options;
    const bool has_result = mcx_flag(flags, "--output"),
               forces = mcx_flag(flags, "--force") || (has_result && !mcx_flag(flags, "--checkpoint"));
    bool ok = options && (has_result || (*end++ = strdup("no-error-bars"))) &&
              (!forces || (*end++ = strdup("force")));
    for (const McxGiven *given = flags->items; ok && given < flags->items + flags->count; given++) {
        if (given->flag->kind != FLAG_OWN) continue;
        ok = asprintf(end, "%s=%s", given->flag->name + strlen("--"), given->value) >= 0;
        end += ok;
    }
    ok = agree(run, ok || fail(error, "out of memory"), error) &&
         turbid_scene_set(run->scene, (Options)options, error);
    while (end != options) free(*--end);
    free((void *)options);
    return ok;
}

/* --output replaces a result unasked, so it must replace nothing else. */
static bool check_result_path(const char *path, TurbidError *error) {
    struct stat status;
    if (!path || stat(path, &status) != 0 || status.st_size == 0) return true;
    Result earlier = {0};
    const bool is_result = result_read_header(path, &earlier, &(TurbidError){0});
    result_free(&earlier);
    return is_result ||
           refuse(error, "--output: %s exists and is not a result; remove it or choose another name", path);
}

/* On rank 0. A refusal after the run would lose its work. */
static bool plan_files(McxRun *run, TurbidError *error) {
    const char *input = run->scene->path, *result = mcx_flag(&run->command.flags, "--output");
    TRY(check_result_path(result, error));
    Runs *runs = &run->scene->runs;
    runs_clear(runs);
    TRY(runs_read(run->scene->input, PROBLEM_TRANSPORT, runs, error));
    InputRun *only = runs->list.items;
    TRY(!input || input_files_add(&only->files, input, error));
    return analysis_plan_mcx(&only->scene, &only->files, result, &run->command.output, error);
}

/* On rank 0. */
static bool deliver(const McxRun *run, TurbidResult *result, TurbidError *error) {
    const ResultSource source = result_handle_source(result);
    TRY(analysis_write_mcx(&source, &run->command.output, error));
    return mcx_report(result, &run->scene->listener, error);
}

static bool act(McxRun *run, const char *const *words, TurbidError *error) {
    McxFlags *flags = &run->command.flags;
    TRY(agree(run, mcx_flags_parse(words, flags, error), error));
    if (!flags->count || mcx_flag(flags, "--help")) return print(run, mcx_flags_print_help, error);
    if (mcx_flag(flags, "--version")) return print(run, mcx_print_version, error);
    if (mcx_flag(flags, "--listgpu")) return print(run, mcx_print_devices, error);
    TRY(agree(run, !is_root(run) || read_input(run, error), error));
    TRY(set_own_options(run, error));
    TRY(agree(run, !is_root(run) || plan_files(run, error), error));
    TurbidResult *result = turbid_run(run->scene, 0, error);
    TRY(result);
    const bool ok = agree(run, !is_root(run) || deliver(run, result, error), error);
    turbid_result_free(result);
    return ok;
}

bool turbid_mcx(TurbidScene *scene, const char *const *words, TurbidError *error) {
    TRY(scene_check_idle(scene, error));
    McxRun run = {scene, .caller = scene->listener};
    scene->listener = (TurbidListener){relay, &run};
    bool ok = act(&run, words, error);
    scene->listener = run.caller;
    if (run.log && fclose(run.log) != 0 && ok) ok = fail(error, "cannot write the log: %s", strerror(errno));
    free(run.command.flags.items);
    return ok;
}
