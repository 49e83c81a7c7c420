#include "cli/launch_line.h"

#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { NUMBER_SIZE = 32 };

static const char *const HOST_FLAGS[] = {"--host", "-host", "-H", "--hosts", "-hosts", NULL};
static const char *const RANK_FLAGS[] = {"-np", "--np", "-n", "--n", NULL};

/* The place of the word after one of these flags; 0 unless the launcher has just one. */
static size_t value_of(const LaunchLine *line, const char *const *flags) {
    size_t place = 0, count = 0;
    for (size_t i = 1; i + 2 < line->command; i++)
        for (const char *const *flag = flags; *flag; flag++)
            if (strcmp(line->words[i], *flag) == 0) place = i + 1, count++;
    return count == 1 ? place : 0;
}

/* The launcher may have a command `run` of its own, as that of a container does. */
static const Command *command_after(const char *program, const char *word) {
    const char *name = basename(program);
    if (!strstr(name, "turbid") && strcmp(name, program_invocation_short_name) != 0) return NULL;
    if (strcmp(word, COMMAND_RUN.name) == 0) return &COMMAND_RUN;
    return strcmp(word, COMMAND_GRATING.name) == 0 ? &COMMAND_GRATING : NULL;
}

bool launch_line_parse(char **words, LaunchLine *line, TurbidError *error) {
    *line = (LaunchLine){.words = words};
    const Command *command = NULL;
    while (!command && words[++line->command])
        command = command_after(words[line->command - 1], words[line->command]);
    if (!command)
        return refuse(error,
                      "the launcher must start 'turbid run' or 'turbid grating', as words of its line");
    /* mpirun takes more programs after a colon. Rank 0 runs the first. */
    for (line->rest = line->command; words[line->rest] && strcmp(words[line->rest], ":") != 0;) line->rest++;
    line->hosts = words[line->rest] ? 0 : value_of(line, HOST_FLAGS);
    if (line->hosts && !strchr(words[line->hosts], ',')) line->hosts = 0;
    line->ranks = value_of(line, RANK_FLAGS);
    optind = 0;
    TRY(arguments_parse(command, (int)(line->rest - line->command), words + line->command, &line->run,
                        error));
    return !option_value(&line->run, "help") || refuse(error, "--help starts no run to supervise");
}

static bool add(Arguments *words, const char *word, TurbidError *error) {
    return arguments_add(words, word, NULL, error);
}

/* Of a list such as "a,b:4". */
static uint64_t count_slots(const char *hosts) {
    uint64_t slots = 1;
    for (const char *mark = strpbrk(hosts, ",:"); mark; mark = strpbrk(mark + 1, ",:")) {
        const uint32_t given = (uint32_t)strtoul(mark + 1, NULL, 10);
        slots += *mark == ',' ? 1 : given - (given > 0);
    }
    return slots;
}

/* All before the command. Fewer hosts get their share of the ranks. */
static bool add_launcher(const LaunchLine *line, const char *hosts, Arguments *words, TurbidError *error) {
    *words = (Arguments){0};
    char ranks[NUMBER_SIZE] = "";
    const uint64_t asked = hosts && line->ranks ? (uint32_t)strtoul(line->words[line->ranks], NULL, 10) : 0;
    if (asked) {
        const uint64_t share = asked * count_slots(hosts) / count_slots(line->words[line->hosts]);
        snprintf(ranks, sizeof ranks, "%" PRIu64, share ? share : 1);
    }
    for (size_t i = 0; i < line->command; i++) {
        const char *word = hosts && i == line->hosts ? hosts : line->words[i];
        TRY(add(words, asked && i == line->ranks ? ranks : word, error));
    }
    return true;
}

static bool add_option(Arguments *words, const char *option, TurbidError *error) {
    char *flag = NULL;
    if (asprintf(&flag, "--%s", option) < 0) return fail(error, "out of memory");
    const bool ok = add(words, flag, error);
    free(flag);
    return ok;
}

bool launch_line_for_run(const LaunchLine *line, LineChanges changes, Arguments *words, TurbidError *error) {
    TRY(add_launcher(line, changes.hosts, words, error));
    TRY(add(words, line->words[line->command], error));
    TRY(add(words, "--supervised", error));
    for (size_t i = 0; i < line->run.option_count; i++)
        if (!changes.drops_force || strcmp(line->run.options[i], "force") != 0)
            TRY(add_option(words, line->run.options[i], error));
    char seconds[NUMBER_SIZE];
    snprintf(seconds, sizeof seconds, "%.3f", changes.max_time);
    if (changes.max_time > 0)
        TRY(arguments_add(words, "--max-time", seconds, error)); /* the last one counts */
    const char *input = line->run.operands[0];
    if (*input == '-') TRY(add(words, "--", error));
    TRY(add(words, input, error));
    for (char **word = line->words + line->rest; *word; word++) TRY(add(words, *word, error));
    return true;
}

bool launch_line_for_probe(const LaunchLine *line, const char *host, Arguments *words, TurbidError *error) {
    return add_launcher(line, host, words, error) && add(words, "--version", error);
}
