#include "cli/message.h"

#include "cli/command.h"

#include <string.h>

/* Where the command names a flag by its letter. */
static const struct {
    const char *library, *command;
} SHORT_FORMS[] = {{OPTION("output"), "-o"}, {"larger " OPTION("photons"), "larger -n"}};

/* The name of the option that `text` starts with in backquotes, if a command has it; else NULL. */
static const char *option_at(const char *text) {
    if (*text != '`') return NULL;
    for (const Command *const *command = COMMANDS; *command; command++)
        for (const Option *option = (*command)->options; option->name; option++) {
            const size_t length = strlen(option->name);
            if (strncmp(text + 1, option->name, length) == 0 && text[1 + length] == '`') return option->name;
        }
    return NULL;
}

/* Appends the flag or the character that `text` starts with, and returns the rest of `text`. */
static const char *append_next(char **end, const char *text) {
    for (size_t i = 0; i < sizeof SHORT_FORMS / sizeof *SHORT_FORMS; i++) {
        const size_t length = strlen(SHORT_FORMS[i].library);
        if (strncmp(text, SHORT_FORMS[i].library, length) != 0) continue;
        *end = stpcpy(*end, SHORT_FORMS[i].command);
        return text + length;
    }
    const char *name = option_at(text);
    if (!name) {
        *(*end)++ = *text;
        return text + 1;
    }
    *end = stpcpy(stpcpy(*end, "--"), name);
    return text + strlen(name) + 2;
}

void print_message(const char *prefix, const char *message) {
    /* No flag is longer than the words that it replaces. */
    if (!*message) return;
    char given[2 * sizeof(TurbidError)], shown[sizeof given], *end = shown;
    snprintf(given, sizeof given, "%s", message);
    for (const char *text = given; *text;) text = append_next(&end, text);
    *end = '\0';
    fprintf(stderr, "turbid: %s%s\n", prefix, shown);
}

/* The text may hold the user's own words, so only the library's whole phrases are changed. */
static void print_text(const char *text, FILE *stream) {
    static const struct {
        const char *library, *command;
    } PHRASES[] = {{" bytes) with " OPTION("threads"), " bytes) with --threads"},
                   {"; a new run with " OPTION("importance"), "; a new run with --importance"},
                   {"; " OPTION("json") " prints a line", "; --json prints a line"}};
    for (size_t i = 0; i < sizeof PHRASES / sizeof *PHRASES; i++) {
        const char *phrase = strstr(text, PHRASES[i].library);
        if (!phrase) continue;
        fprintf(stream, "%.*s%s", (int)(phrase - text), text, PHRASES[i].command);
        text = phrase + strlen(PHRASES[i].library);
    }
    fputs(text, stream);
}

static bool print_event(void *stream, const TurbidEvent *event) {
    if (event->kind == TURBID_TEXT) print_text(event->text, stream ? stream : stdout);
    if (event->kind == TURBID_NOTE && *event->text == ' ') fprintf(stderr, "%s\n", event->text);
    if (event->kind == TURBID_NOTE && *event->text != ' ') print_message("", event->text);
    if (event->kind == TURBID_WARNING) print_message("warning: ", event->text);
    return true;
}

const TurbidListener PRINTER = {print_event, NULL};
