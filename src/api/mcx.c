/* turbid_mcx: runs what MCX's command line asks for, and leaves MCX's files and summary. */
#include "analysis/analysis.h"
#include "api/events.h"
#include "api/mcx_report.h"
#include "api/result.h"
#include "api/scene.h"
#include "run/folder.h"

#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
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

/* MCX's files have no standard errors, and a new run replaces them. */
static bool set_own_options(const McxRun *run, TurbidError *error) {
    const McxFlags *flags = &run->command.flags;
    char **options = (char **)calloc(flags->count + 2, sizeof *options), **end = options;
    bool ok = options && (*end++ = strdup(mcx_flag(flags, "--output") ? "force" : "no-error-bars"));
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
