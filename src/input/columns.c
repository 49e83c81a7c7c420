#include "input/columns.h"

#include "input/number.h"
#include "input/table.h"
#include "input/words.h"
#include "input/yaml_tree.h"

#include <stdlib.h>
#include <string.h>

#define LOWER_CASE "abcdefghijklmnopqrstuvwxyz"

typedef struct {
    Tree *tree;
    TurbidError *error;
    char *rest;          /* of the text */
    Origin next, origin; /* of the next row, and of this one */
    char separator;
    char *cells[MAX_COLUMNS];
    size_t count;                               /* up to the last cell that is not empty */
    const Node *decimal_comma, *grouping_point; /* cells that cannot both mean what they seem to */
} Sheet;

static size_t line_end_length(const char *at) { return at[0] == '\r' && at[1] == '\n' ? 2 : *at != '\0'; }

static char *trim(char *text) {
    const size_t wide = strlen(NO_BREAK_SPACE);
    while (*text == ' ' || *text == '\t' || !strncmp(text, NO_BREAK_SPACE, wide))
        text += *text == *NO_BREAK_SPACE ? wide : 1;
    for (size_t length = strlen(text); length; text[length] = '\0')
        if (text[length - 1] == ' ' || text[length - 1] == '\t')
            length--;
        else if (length >= wide && !strcmp(text + length - wide, NO_BREAK_SPACE))
            length -= wide;
        else
            break;
    return text;
}

/* Unquotes the next cell in place, and says whether its row goes on. NULL if a quote is not closed. */
static char *take_cell(Sheet *sheet, bool *has_more) {
    char *cell = sheet->rest + strspn(sheet->rest, " "), *to = cell;
    bool is_quoted = *cell == '"';
    char *at = cell + is_quoted;
    for (; *at && (is_quoted || (*at != sheet->separator && *at != '\r' && *at != '\n')); at++) {
        sheet->next.line += *at == '\n';
        if (is_quoted && *at == '"' && at[1] != '"')
            is_quoted = false;
        else {
            at += is_quoted && *at == '"';
            *to++ = *at;
        }
    }
    *has_more = *at == sheet->separator;
    sheet->rest = at + line_end_length(at);
    *to = '\0';
    return is_quoted ? NULL : trim(cell);
}

static bool take_row(Sheet *sheet) {
    sheet->origin = sheet->next;
    sheet->count = 0;
    const bool is_comment = sheet->rest[0] == '#' && sheet->rest[1] == ' ';
    bool has_more = true;
    for (size_t i = 0; has_more; i++) {
        char *cell = take_cell(sheet, &has_more);
        if (!cell) return refuse_at(sheet->error, sheet->origin, "a quotation mark is not closed");
        if (is_comment) continue;
        if (!is_utf8(cell))
            return refuse_at(sheet->error, sheet->origin, "this is not UTF-8 text; save it as CSV in UTF-8");
        if (i < MAX_COLUMNS)
            sheet->cells[i] = cell;
        else if (*cell)
            return refuse_at(sheet->error, sheet->origin, "there are more than %d columns", MAX_COLUMNS);
        if (*cell) sheet->count = i + 1;
    }
    sheet->next.line++;
    return true;
}

/* Whether a cell of the line starts like media.skin. */
static bool has_dotted_key(const char *line, size_t length) {
    for (const char *at = line; at < line + length; at += strcspn(at, ",;\t\r\n") + 1) {
        const char *cell = at + strspn(at, " \""), *end = cell + strspn(cell, LOWER_CASE "_");
        if (end > cell && *end == '.' && !strchr(" \t\r\n", end[1]) && strcspn(end, " ") > 3) return true;
    }
    return false;
}

/* Skips any title above the first line with a dotted key, and takes the separator from that line. */
static void find_header(Sheet *sheet) {
    char *line = sheet->rest;
    for (size_t number = 1; *line; number++) {
        const size_t length = strcspn(line, "\r\n");
        if (*line != '#' && has_dotted_key(line, length)) {
            sheet->rest = line;
            sheet->next.line = number;
            break;
        }
        line += length + line_end_length(line + length);
    }
    line = sheet->rest + strspn(sheet->rest, "\r\n");
    const size_t length = strcspn(line, "\r\n");
    /* A file of one column has none, and its commas are within cells. */
    const char *separator = ";\t,\x1f";
    while (separator[1] && !memchr(line, *separator, length)) separator++;
    sheet->separator = *separator;
}

static bool read_header(Sheet *sheet, Columns *columns) {
    find_header(sheet);
    do {
        if (!take_row(sheet)) return false;
    } while (!sheet->count && *sheet->rest);
    columns->header = sheet->origin;
    columns->count = sheet->count;
    for (size_t i = 0; i < sheet->count; i++) {
        double number;
        if (parse_real(sheet->cells[i], &number))
            return refuse_at(sheet->error, sheet->origin,
                             "expected a header of keys such as media.skin.mua, not '%.80s'",
                             sheet->cells[i]);
        if (!*sheet->cells[i]) continue;
        columns->names[i] = tree_keep(sheet->tree, sheet->cells[i], sheet->error);
        if (!columns->names[i]) return false;
    }
    return sheet->count || refuse_at(sheet->error, sheet->origin, "the file is empty");
}

/* Spreadsheets separate by semicolons where the comma is the decimal mark. */
static bool settle_decimal_mark(Sheet *sheet, const Node *cell, char *text) {
    if (may_group_digits(text, '.')) sheet->grouping_point = cell;
    char *comma = strchr(text, ',');
    const bool is_ambiguous = sheet->separator != ';' && may_group_digits(text, ',');
    double number;
    if (comma) {
        *comma = '.';
        const bool is_number = parse_real(text, &number);
        if (!is_number || is_ambiguous) *comma = ',';
        if (is_number && is_ambiguous) return refuse_node(sheet->error, cell, "'%s' " COMMA_ADVICE, text);
        if (is_number) sheet->decimal_comma = cell;
    }
    return true;
}

static const Node *read_cell(Sheet *sheet, char *text) {
    Node *cell = tree_add(sheet->tree, NULL, NULL, sheet->origin, sheet->error);
    if (!cell) return NULL;
    if (*text != '[' && *text != '{')
        return settle_decimal_mark(sheet, cell, text) && tree_set_text(sheet->tree, cell, text, sheet->error)
                   ? cell
                   : NULL;
    if (tree_read_yaml(sheet->tree, cell, text, strlen(text), &(TurbidError){0})) return cell;
    error_at(sheet->error, sheet->origin, NULL,
             "'%.80s' is not a whole list or map; a cell with commas needs quotation marks", text);
    return NULL;
}

static bool add_row(Sheet *sheet, Columns *columns) {
    const size_t row = columns->rows++;
    for (size_t i = 0; i < columns->count || i < sheet->count; i++) {
        const bool is_filled = i < sheet->count && *sheet->cells[i];
        if (!columns->names[i] && is_filled)
            return refuse_at(sheet->error, sheet->origin, "column %zu holds '%.80s', but has no header%s",
                             i + 1, sheet->cells[i],
                             sheet->separator == ',' ? "; a decimal comma splits a number in two" : "");
        if (!columns->names[i]) continue;
        if (!is_filled)
            return refuse_at(sheet->error, sheet->origin, "the cell under '%.80s' is empty",
                             columns->names[i]);
        if (!(row & (row - 1))) {
            void *cells = reallocarray((void *)columns->cells[i], 2 * row + 1, sizeof(const Node *));
            if (!cells) return fail(sheet->error, "out of memory");
            columns->cells[i] = (const Node **)cells;
        }
        columns->cells[i][row] = read_cell(sheet, sheet->cells[i]);
        if (!columns->cells[i][row]) return false;
    }
    return true;
}

static bool read_rows(Sheet *sheet, size_t most_rows, Columns *columns) {
    while (*sheet->rest) {
        if (!take_row(sheet) || (sheet->count && !add_row(sheet, columns))) return false;
        if (columns->rows > most_rows)
            return refuse_at(sheet->error, sheet->origin, "a sweep may have at most %zu rows", most_rows);
    }
    if (sheet->decimal_comma && sheet->grouping_point)
        return refuse_node(sheet->error, sheet->grouping_point,
                           "'%s' may have grouped digits, as line %zu has a decimal comma; use one mark",
                           sheet->grouping_point->text, sheet->decimal_comma->origin.line);
    return columns->rows || refuse_at(sheet->error, columns->header, "there are no rows below the header");
}

bool columns_read(const Node *name, size_t most_rows, Tree *tree, Columns *columns, TurbidError *error) {
    *columns = (Columns){0};
    Sheet sheet = {.tree = tree, .error = error};
    char *text = sheet.rest = table_file_load(name, tree, &sheet.next, error);
    const bool ok = text && read_header(&sheet, columns) && read_rows(&sheet, most_rows, columns);
    free(text);
    return ok;
}

void columns_free(Columns *columns) {
    for (size_t i = 0; i < columns->count; i++) free((void *)columns->cells[i]);
    *columns = (Columns){0};
}
