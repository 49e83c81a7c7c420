#include "api/request.h"

#include "config/number.h"

#include <stdio.h>
#include <string.h>

#define TRANSPORT_OPTIONS "backend=", "scoring=", "no-error-bars", "first-photon=", "precision=", "watch="
#define GRATING_OPTIONS "mode-table=", "mode-table-size=", "no-mode-table"

const char *const REQUEST_OPTIONS[] = {"problem=",  "run=",          "threads=",        "output=",
                                       "save",      "force",         "checkpoint=",     "checkpoint-every=",
                                       "max-time=", "rank-timeout=", TRANSPORT_OPTIONS, GRATING_OPTIONS,
                                       NULL};

/* In seconds. A shorter timeout would take a busy rank for a lost one. */
static const double SHORTEST_TIME = 0.001, SHORTEST_RANK_TIMEOUT = 0.5, LONGEST_TIME = 1e9;
static const double MOST_TABLE_GIB = 1e6;

static bool read_scoring(const char *name, Scoring *scoring, TurbidError *error) {
    for (*scoring = SCORING_HISTOGRAM; name && SCORING_NAMES[*scoring]; ++*scoring)
        if (strcasecmp(name, SCORING_NAMES[*scoring]) == 0) return true;
    return !name || refuse(error, OPTION("scoring") " must be histogram or events, not '%s'", name);
}

static bool read_engine(Options options, RunOptions *run, TurbidError *error) {
    run->backend = options_find(options, "backend");
    run->drops_errors = options_find(options, "no-error-bars") != NULL;
    if (run->backend && !backend_choose(run->backend, error)) return false;
    TRY(read_scoring(options_find(options, "scoring"), &run->scoring, error));
    uint64_t threads = 0;
    TRY(options_read_count(options, "threads", 1, MAX_THREADS, &threads, error));
    run->threads = (uint32_t)threads;
    return options_read_count(options, "first-photon", 0, PHOTON_NUMBERS - 1, &run->first_photon, error);
}

/* As in "0.01" or "1%". */
static bool parse_fraction(const char *text, double *fraction) {
    char number[NAME_SIZE];
    const size_t length = strcspn(text, " %");
    const char *rest = text + length + strspn(text + length, " ");
    if (length >= sizeof number || (*rest && strcmp(rest, "%") != 0)) return false;
    snprintf(number, sizeof number, "%.*s", (int)length, text);
    if (!parse_real(number, fraction)) return false;
    if (*rest) *fraction /= 100;
    return true;
}

static bool read_target(Options options, Target *target, TurbidError *error) {
    const char *text = options_find(options, "precision");
    *target = (Target){.watch = options_find(options, "watch")};
    if (!text) return !target->watch || refuse(error, OPTION("watch") " needs " OPTION("precision"));
    if (strchr(text, ',')) return refuse(error, OPTION("precision") ": '%s' " COMMA_ADVICE, text);
    if (parse_fraction(text, &target->precision) && target->precision >= TIGHTEST_PRECISION &&
        target->precision < 1)
        return true;
    return refuse(error, OPTION("precision") " must be at least %g and below 1, as in 0.01 or 1%%, not '%s'",
                  TIGHTEST_PRECISION, text);
}

/* Leaves `seconds` alone if the option is not given. */
static bool read_seconds(Options options, const char *name, double least, double *seconds,
                         TurbidError *error) {
    const char *text = options_find(options, name);
    if (!text || (parse_real(text, seconds) && *seconds >= least && *seconds <= LONGEST_TIME)) return true;
    if (strchr(text, ',')) return refuse(error, OPTION("%s") ": '%s' " COMMA_ADVICE, name, text);
    return refuse(error, OPTION("%s") " must be a number of seconds from %g to %g, not '%s'", name, least,
                  LONGEST_TIME, text);
}

static bool read_mode_table(Options options, RunOptions *run, TurbidError *error) {
    const char *size = options_find(options, "mode-table-size");
    double gibibytes = 0;
    if (size && !(parse_real(size, &gibibytes) && gibibytes >= 0x1p-30 && gibibytes <= MOST_TABLE_GIB))
        return refuse(
            error, OPTION("mode-table-size") " must be a number of GiB above 0, such as 0.5, not '%s'", size);
    run->modes.folder = options_find(options, "mode-table");
    run->modes.folder_bytes = (uint64_t)(gibibytes * 0x1p30);
    run->modes.is_off = options_find(options, "no-mode-table") != NULL;
    return !run->modes.folder || *run->modes.folder || refuse(error, "the mode table's name is empty");
}

bool request_read(Options options, Request *request, TurbidError *error) {
    *request = (Request){.output = options_find(options, "output"),
                         .checkpoint = options_find(options, "checkpoint"),
                         .saves = options_find(options, "output") || options_find(options, "save"),
                         .force = options_find(options, "force") != NULL,
                         .rank_timeout = DEFAULT_RANK_TIMEOUT};
    const char *problem = options_find(options, "problem");
    if (problem && strcmp(problem, "transport") != 0 && strcmp(problem, "grating") != 0)
        return refuse(error, OPTION("problem") " must be transport or grating, not '%s'", problem);
    TRY(options_read_count(options, "run", 1, UINT32_MAX, &request->only_run, error));
    TRY(read_engine(options, &request->run, error));
    TRY(read_target(options, &request->run.target, error));
    TRY(read_seconds(options, "checkpoint-every", SHORTEST_TIME, &request->checkpoint_interval, error));
    TRY(read_seconds(options, "max-time", SHORTEST_TIME, &request->max_time, error));
    TRY(read_seconds(options, "rank-timeout", SHORTEST_RANK_TIMEOUT, &request->rank_timeout, error));
    return read_mode_table(options, &request->run, error);
}

bool request_suits(Options options, ProblemKind kind, TurbidError *error) {
    static const struct {
        const char *name, *foreign[8];
    } KINDS[] = {[PROBLEM_TRANSPORT] = {"a scene for photons", {GRATING_OPTIONS}},
                 [PROBLEM_GRATING] = {"a grating", {TRANSPORT_OPTIONS}}};
    for (; options && *options; options++)
        if (option_is_in(*options, KINDS[kind].foreign))
            return refuse(error, OPTION("%.*s") " does not apply to %s", (int)strcspn(*options, "="),
                          *options, KINDS[kind].name);
    return true;
}
