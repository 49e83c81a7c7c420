/* A command is a table of options and a function. `main` parses the line, answers --help, and reports errors,
 * those of writing to stdout included. */
#ifndef TURBID_CLI_COMMAND_H
#define TURBID_CLI_COMMAND_H

#include "base/error.h"

#include <stdio.h>
#include <turbid/turbid.h>

typedef struct {
    const char *name;
    char letter;       /* 0 for none */
    const char *value; /* such as "FILE"; NULL for a switch */
    const char *help;
} Option;

#define JSON_OPTION                                                                                          \
    { "json", 0, NULL, "print the summary as one line of JSON" }

typedef struct {
    char **operands; /* up to NULL */
    size_t operand_count;
    char **options; /* as the library takes them, in the order typed; NULL if there are none */
    size_t option_count;
} Arguments;

typedef struct {
    const char *name;
    const char *usage;   /* what follows the name, such as "RESULT [TALLY] -o FILE" */
    const char *purpose; /* one line, such as "draw a tally as PNG, SVG or PDF" */
    size_t least_operands, most_operands;
    bool wraps_command;    /* its own options end at the first operand */
    bool parses_itself;    /* all its words are operands, even --help */
    const Option *options; /* up to one whose name is NULL; --help is implied */
    /* One of these is set. Under a launcher `act` runs on rank 0 alone; `act_together` runs on every rank,
     * and fails on all or on none. */
    bool (*act)(const Arguments *arguments, TurbidError *error);
    bool (*act_together)(const Arguments *arguments, TurbidCommunicator *comm, TurbidError *error);
} Command;

extern const Command COMMAND_RUN, COMMAND_CHECK, COMMAND_INFO, COMMAND_MERGE, COMMAND_CONVOLVE, COMMAND_HEAT,
    COMMAND_PRESSURE, COMMAND_PLOT, COMMAND_EXPORT, COMMAND_QUERY, COMMAND_GRATING, COMMAND_SUPERVISE,
    COMMAND_MCX;

/* Up to NULL. */
extern const Command *const COMMANDS[];

/* The last value given for the option of that long name, "" for a switch, or NULL. */
const char *option_value(const Arguments *arguments, const char *name);

static inline const char *const *given_options(const Arguments *arguments) {
    return (const char *const *)arguments->options;
}

/* `argv[0]` is the command's name. Release `arguments` with arguments_free, also after a failure. */
bool arguments_parse(const Command *command, int argc, char **argv, Arguments *arguments, TurbidError *error);
/* Adds an option; `value` is NULL for a switch. */
bool arguments_add(Arguments *arguments, const char *name, const char *value, TurbidError *error);
void arguments_free(Arguments *arguments);
void command_print_help(const Command *command, FILE *stream);

#endif
