#include "cli/command.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_OPTIONS = 32, FIRST_CODE = 256, HELP_COLUMN = 24 };

static const Option HELP = {"help", 'h', NULL, "print this help"};

/* A command's options and --help, also as getopt_long takes them: option i has the code FIRST_CODE + i. */
typedef struct {
    Option options[MAX_OPTIONS];
    size_t count;
    struct option words[MAX_OPTIONS + 1];
    char letters[2 * MAX_OPTIONS + 3];
} Grammar;

static void grammar_add(Grammar *grammar, const Option *option) {
    grammar->words[grammar->count] =
        (struct option){option->name, option->value ? required_argument : no_argument, NULL,
                        FIRST_CODE + (int)grammar->count};
    grammar->options[grammar->count++] = *option;
    char *end = strchr(grammar->letters, '\0');
    end[0] = option->letter;
    if (option->letter && option->value) end[1] = ':';
}

static Grammar grammar_of(const Command *command) {
    Grammar grammar = {0};
    stpcpy(grammar.letters, command->wraps_command ? "+:" : ":");
    for (const Option *option = command->options; option->name && grammar.count + 1 < MAX_OPTIONS; option++)
        grammar_add(&grammar, option);
    grammar_add(&grammar, &HELP);
    return grammar;
}

static const Option *option_of(const Grammar *grammar, int code) {
    for (size_t i = 0; code && i < grammar->count; i++)
        if (code == grammar->words[i].val || code == grammar->options[i].letter) return &grammar->options[i];
    return NULL;
}

static bool refuse_option(const Command *command, const Grammar *grammar, const char *word,
                          TurbidError *error) {
    const Option *option = option_of(grammar, optopt);
    if (option && option->value) return refuse(error, "--%s needs a value: %s", option->name, option->value);
    if (option) return refuse(error, "--%s takes no value", option->name);
    if (optopt) return refuse(error, "unknown option -%c; see 'turbid %s --help'", optopt, command->name);
    return refuse(error, "unknown or ambiguous option %s; see 'turbid %s --help'", word, command->name);
}

bool arguments_parse(const Command *command, int argc, char **argv, Arguments *arguments,
                     TurbidError *error) {
    *arguments = (Arguments){.operands = argv + 1, .operand_count = (size_t)(argc - 1)};
    if (command->parses_itself) return true;
    const Grammar grammar = grammar_of(command);
    for (int code = 0; (code = getopt_long(argc, argv, grammar.letters, grammar.words, NULL)) != -1;) {
        const Option *option = option_of(&grammar, code);
        if (!option) return refuse_option(command, &grammar, argv[optind - 1], error);
        TRY(arguments_add(arguments, option->name, option->value ? optarg : NULL, error));
    }
    arguments->operands = argv + optind;
    arguments->operand_count = (size_t)(argc - optind);
    if (option_value(arguments, HELP.name)) return true;
    if (arguments->operand_count < command->least_operands)
        return refuse(error, "missing operand; usage: turbid %s %s", command->name, command->usage);
    if (arguments->operand_count > command->most_operands)
        return refuse(error, "extra operand '%s'; usage: turbid %s %s",
                      arguments->operands[command->most_operands], command->name, command->usage);
    return true;
}

bool arguments_add(Arguments *arguments, const char *name, const char *value, TurbidError *error) {
    char **options =
        (char **)reallocarray((void *)arguments->options, arguments->option_count + 2, sizeof *options);
    if (!options) return fail(error, "out of memory");
    arguments->options = options;
    char *text = NULL;
    if (asprintf(&text, "%s%s%s", name, value ? "=" : "", value ? value : "") < 0)
        return fail(error, "out of memory");
    options[arguments->option_count++] = text;
    options[arguments->option_count] = NULL;
    return true;
}

void arguments_free(Arguments *arguments) {
    for (size_t i = 0; i < arguments->option_count; i++) free(arguments->options[i]);
    free((void *)arguments->options);
    *arguments = (Arguments){0};
}

const char *option_value(const Arguments *arguments, const char *name) {
    const size_t length = strlen(name);
    for (size_t i = arguments->option_count; i-- > 0;) {
        const char *text = arguments->options[i];
        if (strcspn(text, "=") == length && strncmp(text, name, length) == 0)
            return text + length + (text[length] == '=');
    }
    return NULL;
}

void command_print_help(const Command *command, FILE *stream) {
    fprintf(stream, "Usage: turbid %s %s\n  %s\n\nOptions:\n", command->name, command->usage,
            command->purpose);
    const Grammar grammar = grammar_of(command);
    for (size_t i = 0; i < grammar.count; i++) {
        const Option *option = &grammar.options[i];
        int width = option->letter ? fprintf(stream, "  -%c, ", option->letter) : fprintf(stream, "      ");
        width += fprintf(stream, "--%s %s", option->name, option->value ? option->value : "");
        fprintf(stream, "%*s  %s\n", width < HELP_COLUMN ? HELP_COLUMN - width : 0, "", option->help);
    }
}
