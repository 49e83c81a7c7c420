#include "cli/scene_options.h"

#include "backend/backend.h"
#include "cli/message.h"
#include "formats/mcml/mco_write.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { SETTING_SIZE = 48 };

/* Leaves `count` alone if the option is not given. */
static bool count_option(const Arguments *arguments, const char *name, uint64_t least, uint64_t most,
                         uint64_t *count, TurbidError *error) {
    const char *text = option_value(arguments, name);
    if (!text || (parse_count(text, count) && *count >= least && *count <= most)) return true;
    return refuse(error, "--%s must be a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'", name, least,
                  most, text);
}

/* For an option that stands for the key of its name. The setting is left empty if it is not given. */
static bool count_setting(const Arguments *arguments, const char *name, uint64_t least, uint64_t most,
                          char setting[SETTING_SIZE], TurbidError *error) {
    uint64_t count = 0;
    if (!count_option(arguments, name, least, most, &count, error)) return false;
    if (option_value(arguments, name)) snprintf(setting, SETTING_SIZE, "%s=%" PRIu64, name, count);
    return true;
}

static bool check_runs(const char *path, const InputRuns *runs, TurbidError *error) {
    for (const InputRun *run = runs->items; run < runs->items + runs->count; run++)
        if (run->mco && !mco_check_scene(&run->scene, run->mco, error)) return false;
    if (*runs->warning.message) print_message("warning: ", runs->warning.message);
    if (runs->unread_line)
        fprintf(stderr,
                "turbid: warning: %s:%zu: this and all that follows is ignored, as the file's last run is "
                "run %zu\n",
                path, runs->unread_line, runs->count);
    return true;
}

bool settings_from_arguments(const Arguments *arguments, Settings *settings, TurbidError *error) {
    const char **items = (const char **)calloc(arguments->option_count + 1, sizeof *items);
    if (!items) return fail(error, "out of memory");
    *settings = (Settings){items, 0};
    for (size_t i = 0; i < arguments->option_count; i++)
        if (strcmp(arguments->options[i].name, "set") == 0)
            items[settings->count++] = arguments->options[i].value;
    return true;
}

bool runs_from_arguments(const Arguments *arguments, InputRuns *runs, TurbidError *error) {
    char photons[SETTING_SIZE] = "", seed[SETTING_SIZE] = "";
    if (!count_setting(arguments, "photons", 1, MAX_PHOTONS, photons, error) ||
        !count_setting(arguments, "seed", 0, UINT64_MAX, seed, error))
        return false;
    Settings given;
    if (!settings_from_arguments(arguments, &given, error)) return false;
    const char **items = (const char **)given.items;
    size_t count = given.count;
    if (*photons) items[count++] = photons;
    if (*seed) items[count++] = seed;
    const bool ok = runs_read_file(arguments->operands[0], (Settings){items, count}, runs, error) &&
                    check_runs(arguments->operands[0], runs, error);
    free((void *)items);
    return ok;
}

static bool read_scoring(const char *name, Scoring *scoring, TurbidError *error) {
    for (*scoring = SCORING_HISTOGRAM; name && SCORING_NAMES[*scoring]; ++*scoring)
        if (strcasecmp(name, SCORING_NAMES[*scoring]) == 0) return true;
    return !name || refuse(error, "--scoring must be histogram or events, not '%s'", name);
}

bool run_options_from_arguments(const Arguments *arguments, RunOptions *options, TurbidError *error) {
    *options = (RunOptions){.backend = option_value(arguments, "backend"),
                            .drops_errors = option_value(arguments, "no-error-bars") != NULL};
    if (options->backend && !backend_choose(options->backend, error)) return false;
    if (!read_scoring(option_value(arguments, "scoring"), &options->scoring, error)) return false;
    uint64_t threads = 0;
    if (!count_option(arguments, "threads", 1, MAX_THREADS, &threads, error)) return false;
    options->threads = (uint32_t)threads;
    return count_option(arguments, "first-photon", 0, PHOTON_NUMBERS - 1, &options->first_photon, error);
}
