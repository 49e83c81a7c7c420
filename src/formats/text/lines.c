#include "formats/text/lines.h"

#include "config/number.h"
#include "config/words.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static const char BYTE_ORDER_MARK[] = "\xef\xbb\xbf";
/* DOS editors end a file with Ctrl-Z. */
static const char BLANKS[] = " \t\v\f\x1a";

bool lines_read(Draft *draft, const char *text, size_t size, bool (*read)(Lines *lines)) {
    if (memchr(text, '\0', size))
        return refuse(draft->error, "%s:1: expected plain text, not UTF-16 or binary data; save it as UTF-8",
                      draft->name);
    char *copy = strndup(text, size);
    if (!copy) return fail(draft->error, "out of memory");
    const size_t mark = strlen(BYTE_ORDER_MARK);
    const bool ok = read(&(Lines){draft, copy + (strncmp(copy, BYTE_ORDER_MARK, mark) ? 0 : mark), 0});
    free(copy);
    return ok;
}

Line line_next(Lines *lines, const char *expected) {
    Line line = {.number = lines->number ? lines->number : 1, .expected = expected};
    while (!line.count && *lines->rest) {
        char *text = lines->rest, *end = text + strcspn(text, "\r\n"), *place = NULL;
        lines->rest = end + (*end != '\0') + (end[0] == '\r' && end[1] == '\n');
        line.number = ++lines->number;
        *end = '\0';
        text[strcspn(text, "#")] = '\0';
        for (char *word = strtok_r(text, BLANKS, &place); word && line.count < MAX_LINE_WORDS;
             word = strtok_r(NULL, BLANKS, &place))
            line.words[line.count++] = word;
    }
    return line;
}

static bool refuse_because(const Lines *lines, const Line *line, const char *advice) {
    if (!line->count) return refuse_line(lines, line, "expected %s, but the file ends", line->expected);
    char found[100] = "";
    for (size_t i = 0; i < line->count; i++) {
        const size_t length = strlen(found);
        snprintf(found + length, sizeof found - length, "%s%s", i ? " " : "", line->words[i]);
    }
    if (strstr(found, NO_BREAK_SPACE)) advice = "; " NO_BREAK_ADVICE;
    return refuse_line(lines, line, "expected %s, not '%s'%s", line->expected, found, advice);
}

bool line_refuse(const Lines *lines, const Line *line) { return refuse_because(lines, line, ""); }

bool line_has_form(const Lines *lines, const Line *line, const char *form) {
    const size_t least = strcspn(form, "|");
    for (size_t i = 0; i < line->count; i++) {
        const char *word = line->words[i];
        double number;
        const bool is_number = parse_real(word, &number);
        form += *form == '|';
        if (!*form) return refuse_because(lines, line, is_number ? "" : "; a remark must start with #");
        if (*form++ == 'n' && !is_number)
            return refuse_because(lines, line, strchr(word, ',') ? ", which " COMMA_ADVICE : "");
    }
    return line->count >= least || line_refuse(lines, line);
}

bool line_read(Lines *lines, const char *form, const char *expected, Line *line) {
    *line = line_next(lines, expected);
    return line_has_form(lines, line, form);
}

double line_real(const Line *line, size_t word) {
    double number = 0;
    parse_real(line->words[word], &number);
    return number;
}

bool line_count(const Lines *lines, const Line *line, size_t word, uint64_t most, uint64_t *count) {
    return (parse_count(line->words[word], count) && *count >= 1 && *count <= most) ||
           refuse_line(lines, line, "expected %s; '%.40s' is not a whole number from 1 to %" PRIu64,
                       line->expected, line->words[word], most);
}
