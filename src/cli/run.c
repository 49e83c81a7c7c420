/* The commands that take an input: run, check, grating and mcx. */
#include "cli/beacon.h"
#include "cli/command.h"
#include "cli/message.h"
#include "cli/progress.h"
#include "cli/stop.h"

#include <stdlib.h>
#include <string.h>

/* What the command does with a run's events. */
typedef struct {
    bool is_quiet, prints_json, is_supervised;
    bool has_told_resumed; /* of this run */
    Progress progress;
    TurbidError error; /* of printing a summary */
} Terminal;

static bool print_summary(Terminal *terminal, TurbidResult *result, FILE *stream) {
    const char *const options[] = {terminal->prints_json ? "json" : NULL, NULL};
    const bool ok =
        turbid_result_report(result, options, &(TurbidListener){PRINTER.hear, stream}, &terminal->error);
    fflush(stream);
    return ok;
}

static bool send_summary(Terminal *terminal, TurbidResult *result) {
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    bool ok = stream && print_summary(terminal, result, stream) && !ferror(stream);
    if (stream && fclose(stream) != 0) ok = false;
    TurbidError state = {0};
    if (ok) beacon_summary(text, turbid_result_status(result, &state) || state.status != TURBID_UNFINISHED);
    free(text);
    return ok || (!terminal->error.status && fail(&terminal->error, "out of memory"));
}

static bool show_event(void *context, const TurbidEvent *event) {
    Terminal *terminal = context;
    if (event->kind == TURBID_START) terminal->progress = progress_begin();
    if (event->kind == TURBID_START) terminal->has_told_resumed = false;
    if (event->kind == TURBID_PROGRESS && !terminal->has_told_resumed) {
        beacon_resumed(event->resumed);
        terminal->has_told_resumed = true;
    }
    if (event->kind == TURBID_PROGRESS && !terminal->is_quiet) progress_update(&terminal->progress, event);
    if (event->kind != TURBID_RESULT) return PRINTER.hear(PRINTER.context, event);
    progress_end(&terminal->progress);
    return terminal->is_supervised ? send_summary(terminal, event->result)
                                   : print_summary(terminal, event->result, stdout);
}

static bool list_options(const Arguments *arguments, const char *problem, Arguments *list,
                         TurbidError *error) {
    TRY(arguments_add(list, "input", arguments->operands[0], error));
    TRY(arguments_add(list, "problem", problem, error));
    TRY(arguments_add(list, "save", NULL, error));
    for (size_t i = 0; i < arguments->option_count; i++) {
        const char *option = arguments->options[i];
        if (strcmp(option, "json") != 0 && strcmp(option, "quiet") != 0 && strcmp(option, "supervised") != 0)
            TRY(arguments_add(list, option, NULL, error));
    }
    return true;
}

/* The scene belongs to stop.c. NULL on failure. */
static TurbidScene *read_scene(const Arguments *arguments, const char *problem, TurbidCommunicator *comm,
                               TurbidError *error) {
    /* The library checks this number, and heeds it once it runs. Reading the input may take longer. */
    const char *max_time = option_value(arguments, "max-time");
    if (max_time && strtod(max_time, NULL) > 0) stop_after(strtod(max_time, NULL));
    TurbidScene *scene = turbid_scene_create(error);
    if (!scene) return NULL;
    stop_watch(scene);
    turbid_scene_share(scene, comm);
    Arguments list = {0};
    const bool ok = list_options(arguments, problem, &list, error) &&
                    turbid_scene_set(scene, given_options(&list), error);
    arguments_free(&list);
    return ok ? scene : NULL;
}

static bool solve(const Arguments *arguments, const char *problem, TurbidCommunicator *comm,
                  TurbidError *error) {
    TurbidScene *scene = read_scene(arguments, problem, comm, error);
    if (!scene) return false;
    Terminal terminal = {.is_quiet = option_value(arguments, "quiet") != NULL,
                         .prints_json = option_value(arguments, "json") != NULL,
                         .is_supervised = option_value(arguments, "supervised") != NULL};
    turbid_scene_listen(scene, &(TurbidListener){show_event, &terminal});
    TurbidResult *result = turbid_run(scene, 0, error);
    stop_never_quit(); /* the exit status must tell how the run ended */
    turbid_scene_listen(scene, NULL);
    progress_end(&terminal.progress);
    const bool ok = result && turbid_result_status(result, error);
    turbid_result_free(result);
    if (!terminal.error.status) return ok;
    *error = terminal.error;
    return false;
}

static bool solve_and_report(const Arguments *arguments, const char *problem, TurbidCommunicator *comm,
                             TurbidError *error) {
    const bool ok = solve(arguments, problem, comm, error);
    beacon_end(ok ? NULL : error);
    return ok;
}

static bool run(const Arguments *arguments, TurbidCommunicator *comm, TurbidError *error) {
    return solve_and_report(arguments, "transport", comm, error);
}

static bool grating(const Arguments *arguments, TurbidCommunicator *comm, TurbidError *error) {
    return solve_and_report(arguments, "grating", comm, error);
}

static bool check(const Arguments *arguments, TurbidCommunicator *comm, TurbidError *error) {
    TurbidScene *scene = read_scene(arguments, "transport", comm, error);
    if (!scene) return false;
    turbid_scene_listen(scene, &PRINTER);
    return turbid_check(scene, error);
}

/* The library prints MCX's summary itself. Writing the files is work that a signal should not cut short. */
static bool show_mcx_event(void *context, const TurbidEvent *event) {
    if (event->kind != TURBID_RESULT) return show_event(context, event);
    stop_never_quit();
    progress_end(&((Terminal *)context)->progress);
    return true;
}

static bool mcx(const Arguments *arguments, TurbidCommunicator *comm, TurbidError *error) {
    TurbidScene *scene = turbid_scene_create(error);
    if (!scene) return false;
    stop_watch(scene);
    turbid_scene_share(scene, comm);
    Terminal terminal = {0};
    turbid_scene_listen(scene, &(TurbidListener){show_mcx_event, &terminal});
    const bool ok = turbid_mcx(scene, (const char *const *)arguments->operands, error);
    stop_never_quit();
    turbid_scene_listen(scene, NULL);
    progress_end(&terminal.progress);
    return ok;
}

/* clang-format off */
#define THREADS_OPTION                                                                                       \
    {"threads", 0, "T", "threads per rank (default OMP_NUM_THREADS, else the rank's share of cores)"}
#define SCENE_OPTIONS                                                                                        \
    {"photons", 'n', "N", "how many photons to launch, such as 1000000 or 2.5e9"},                           \
    {"seed", 0, "S", "the seed of the random numbers, of 64 bits (default: as in the input)"},                              \
    {"set", 0, "KEY=VALUE", "override a key of the input, as in media.milk.mua=0.01; repeatable"},           \
    {"importance", 0, "NAME", "aim photons at a detector, region or tally, at all 'detectors', or 'none'; repeatable"}, \
    {"scoring", 0, "MODE", "histogram (the default): every rank holds all bins; events: each holds a share"}, \
    {"no-error-bars", 0, NULL, "save 8 bytes per bin: the tallies get no standard errors"},                  \
    THREADS_OPTION
#define SAVING_OPTIONS                                                                                       \
    {"checkpoint", 0, "DIR", "save progress in this folder, and keep it (default OUTPUT.checkpoint)"},                \
    {"checkpoint-every", 0, "SECONDS", "the time between saves (default 10 to 60, more if they are slow)"},    \
    {"max-time", 0, "SECONDS", "save and stop after this long, with exit status 75"},                        \
    {"rank-timeout", 0, "SECONDS", "the silence after which a rank counts as lost (default 5)"},             \
    {"force", 0, NULL, "replace an existing output or checkpoint, but never the input"},                  \
    {"supervised", 0, NULL, "report to 'turbid supervise', which adds this option itself"},                  \
    {"quiet", 0, NULL, "print no progress"}
/* clang-format on */

static const Option RUN_OPTIONS[] = {
    {"output", 'o', "FILE",
     "the result (default: the input's base name with .h5); a folder for several runs"},
    SCENE_OPTIONS,
    {"precision", 0, "P", "stop once the relative standard error is below P (0.01 or 1%), or at N photons"},
    {"watch", 0, "NAME",
     "the total, detector or region for --precision (default absorbed, detectors, regions)"},
    {"first-photon", 0, "K", "start at photon number K (default 0)"},
    {"backend", 0, "NAME", "auto (the default), or one that 'turbid --version' names"},
    SAVING_OPTIONS,
    JSON_OPTION,
    {0},
};

const Command COMMAND_RUN = {
    .name = "run",
    .usage = "INPUT [OPTION]...",
    .purpose = "simulate a scene, or an input of MCML (.mci), MCX or MMC (.json, .inp)",
    .least_operands = 1,
    .most_operands = 1,
    .options = RUN_OPTIONS,
    .act_together = run,
};

const Command COMMAND_CHECK = {
    .name = "check",
    .usage = "INPUT [OPTION]...",
    .purpose = "validate a scene, and print it as understood with the memory it needs",
    .least_operands = 1,
    .most_operands = 1,
    .options = (const Option[]){SCENE_OPTIONS, {0}},
    .act_together = check,
};

static const Option GRATING_OPTIONS[] = {
    {"output", 'o', "FILE", "the result (default: the input's base name with .h5)"},
    {"set", 0, "KEY=VALUE", "override a key of the input, as in light.theta=30; repeatable"},
    THREADS_OPTION,
    {"mode-table", 0, "DIR", "keep layers' eigenmodes in this folder, for later runs"},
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
    .options = GRATING_OPTIONS,
    .act_together = grating,
};

const Command COMMAND_MCX = {
    .name = "mcx",
    .usage = "-f INPUT [FLAG]...",
    .purpose = "stand in for MCX: take its flags and input, and write its files",
    .parses_itself = true,
    .options = (const Option[]){{0}},
    .act_together = mcx,
};
