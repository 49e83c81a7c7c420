/* An input as lines of words, without its comments and blank lines. */
#ifndef TURBID_FORMATS_TEXT_LINES_H
#define TURBID_FORMATS_TEXT_LINES_H

#include "formats/draft.h"

enum { MAX_LINE_WORDS = 24 };

typedef struct {
    size_t number;
    size_t count; /* 0 at the end of the file */
    const char *words[MAX_LINE_WORDS];
    const char *expected; /* what the line should hold, for messages */
} Line;

typedef struct {
    Draft *draft;
    char *rest;    /* is cut into words in place */
    size_t number; /* of the last line read */
} Lines;

#define refuse_line(lines, where, ...)                                                                       \
    refuse_at((lines)->draft->error, ((Origin){.name = (lines)->draft->name, .line = (where)->number}),      \
              __VA_ARGS__)

/* Has `read` take the lines of a text, past any byte-order mark. */
bool lines_read(Draft *draft, const char *text, size_t size, bool (*read)(Lines *lines));

Line line_next(Lines *lines, const char *expected);
/* `form` has a letter for each word: 'n' for a number, 'w' for anything. Those after a '|' may be absent. */
bool line_has_form(const Lines *lines, const Line *line, const char *form);
/* Takes the next line, and checks its form. */
bool line_read(Lines *lines, const char *form, const char *expected, Line *line);
/* Reports that the line is not what was expected, and returns false. */
bool line_refuse(const Lines *lines, const Line *line);

/* The value of a word that the line's form has shown to be a number. */
double line_real(const Line *line, size_t word);
bool line_count(const Lines *lines, const Line *line, size_t word, uint64_t most, uint64_t *count);

#endif
