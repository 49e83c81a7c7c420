#include "config/sheet.h"

#include "config/number.h"
#include "config/words.h"

#include <csv.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define MINUS_SIGN "\u2212"
#define DIGITS "0123456789"
enum { BLOCK_BYTES = 1 << 16, MAX_CELLS = 1 << 24 };

/* Stops at a zero byte or past the limit, as a device may never end. */
static bool load(const Node *name, FILE *file, size_t most_mib, Sheet *sheet) {
    const char *path = sheet->next.name;
    for (size_t room = BLOCK_BYTES; !sheet->text || !feof(file); room *= 2) {
        if (room > most_mib << 20) room = (most_mib << 20) + 1;
        char *text = realloc(sheet->text, room + 1);
        if (!text) return fail(sheet->error, "out of memory for %s", path);
        sheet->text = text;
        sheet->size += fread(text + sheet->size, 1, room - sheet->size, file);
        text[sheet->size] = '\0';
        if (ferror(file)) return refuse_node(sheet->error, name, "cannot read %s: %s", path, strerror(errno));
        if (sheet->size > most_mib << 20)
            return refuse_node(sheet->error, name, "%s has more than %zu MiB", path, most_mib);
        if (strlen(text) != sheet->size)
            return refuse_node(sheet->error, name, "%s is not UTF-8 text; save it as CSV in UTF-8", path);
    }
    return true;
}

bool sheet_open(const Node *name, size_t most_mib, Tree *tree, Sheet *sheet, TurbidError *error) {
    char path[PATH_MAX + 1];
    node_path(name, path, sizeof path);
    *sheet = (Sheet){.next = {.name = tree_keep(tree, path, error), .line = 1}, .error = error};
    if (!sheet->next.name) return false;
    FILE *file = fopen(path, "rbe");
    if (!file) return refuse_node(error, name, "cannot read %s: %s", path, strerror(errno));
    const bool ok = load(name, file, most_mib, sheet);
    fclose(file);
    if (!ok) return false;
    const size_t mark = strlen(BYTE_ORDER_MARK);
    sheet->rest = sheet->text + (strncmp(sheet->text, BYTE_ORDER_MARK, mark) ? 0 : mark);
    sheet->origin = sheet->next;
    sheet->cell_texts = malloc(sheet->size + 2);
    return sheet->cell_texts || fail(error, "out of memory for %s", path);
}

void sheet_free(Sheet *sheet) {
    free(sheet->text);
    free(sheet->cell_texts);
    free((void *)sheet->cells);
    *sheet = (Sheet){0};
}

size_t sheet_line_length(const Sheet *sheet) { return strcspn(sheet->rest, "\r\n"); }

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

/* What libcsv's callbacks fill. */
typedef struct {
    Sheet *sheet;
    char *end; /* of the cells' texts */
    size_t cells;
    bool has_ended, lacks_memory;
} Row;

static void add_cell(void *text, size_t length, void *context) {
    Row *row = context;
    Sheet *sheet = row->sheet;
    if (length) memcpy(row->end, text, length);
    row->end[length] = '\0';
    char *cell = trim(row->end);
    if (row->lacks_memory || row->cells > MAX_CELLS || (!*cell && sheet->separator == ' ')) return;
    row->end += length + 1;
    if (row->cells == sheet->cell_room) {
        void *cells = reallocarray((void *)sheet->cells, 2 * row->cells + 8, sizeof(char *));
        row->lacks_memory = !cells;
        if (!cells) return;
        sheet->cells = (char **)cells;
        sheet->cell_room = 2 * row->cells + 8;
    }
    sheet->cells[row->cells++] = cell;
    if (*cell) sheet->count = row->cells;
}

static void end_row(int terminator, void *context) {
    (void)terminator;
    ((Row *)context)->has_ended = true;
}

static void feed(struct csv_parser *parser, const char *text, size_t length, Row *row) {
    if (csv_parse(parser, text, length, add_cell, end_row, row) != length) row->lacks_memory = true;
}

/* libcsv gets a line at a time, as it does not count them. Returns the line's quotation marks. */
static size_t feed_line(struct csv_parser *parser, Row *row) {
    Sheet *sheet = row->sheet;
    const size_t length = sheet_line_length(sheet);
    size_t quotes = 0;
    for (size_t i = 0; i < length; i++) quotes += sheet->rest[i] == '"';
    feed(parser, sheet->rest, length, row);
    char *end = sheet->rest + length;
    sheet->rest = end + (end[0] == '\r' && end[1] == '\n' ? 2 : *end != '\0');
    sheet->next.line++;
    return quotes;
}

static bool take(Sheet *sheet, bool spans_lines) {
    struct csv_parser parser;
    if (csv_init(&parser, 0) != 0) return fail(sheet->error, "cannot start libcsv");
    csv_set_delim(&parser, (unsigned char)sheet->separator);
    csv_set_blk_size(&parser, BLOCK_BYTES);
    sheet->origin = sheet->next;
    sheet->count = 0;
    Row row = {.sheet = sheet, .end = sheet->cell_texts};
    size_t quotes = feed_line(&parser, &row);
    const bool may_go_on = spans_lines && quotes % 2;
    if (may_go_on) feed(&parser, "\n", 1, &row);
    while (may_go_on && !row.has_ended && quotes % 2 && *sheet->rest) {
        quotes += feed_line(&parser, &row);
        feed(&parser, "\n", 1, &row);
    }
    if (!may_go_on) csv_fini(&parser, add_cell, end_row, &row);
    csv_free(&parser);
    /* Text that is pasted from Markdown brings its code fence along. */
    if (sheet->count == 1 && !strncmp(sheet->cells[0], "```", 3)) sheet->count = 0;
    if (row.lacks_memory) return fail(sheet->error, "out of memory");
    if (row.cells > MAX_CELLS)
        return refuse_at(sheet->error, sheet->origin, "a row may have at most %d cells", MAX_CELLS);
    return !may_go_on || row.has_ended ||
           refuse_at(sheet->error, sheet->origin, "a quotation mark is not closed");
}

bool sheet_take_line(Sheet *sheet) { return take(sheet, false); }

static bool leads_with_digits(const char *text) { return strspn(text + strspn(text, " \"+-."), DIGITS) > 0; }

/* A stray quotation mark, such as a ditto mark, draws what follows into its cell. That then has the
 * separators and the numbers of a whole row. */
static bool holds_row(const Sheet *sheet, const char *cell, size_t row_numbers) {
    if (!strpbrk(cell, "\"\n") || *cell == '[' || *cell == '{') return false;
    size_t separators = 0, numbers = 0;
    for (const char *at = cell; *at; at++) {
        separators += *at == sheet->separator;
        if (*at == sheet->separator || *at == '\n') numbers += leads_with_digits(at + 1);
    }
    const bool is_ditto = *cell == '\n' || *cell == sheet->separator;
    return separators && separators + 1 >= sheet->count && (is_ditto || numbers >= row_numbers);
}

bool sheet_take_row(Sheet *sheet) {
    if (!take(sheet, true)) return false;
    size_t numbers = 0;
    for (size_t i = 0; i < sheet->count; i++)
        numbers += leads_with_digits(sheet->cells[i]) && !strpbrk(sheet->cells[i], "\"\n");
    for (size_t i = 0; i < sheet->count; i++)
        if (holds_row(sheet, sheet->cells[i], numbers))
            return refuse_at(
                sheet->error, sheet->origin,
                "the quotation mark in column %zu makes one cell of what looks like a row of data; "
                "remove the mark",
                i + 1);
    return true;
}

static void note_point(Sheet *sheet, const char *cell) {
    sheet->grouping_point_line = sheet->origin.line;
    snprintf(sheet->grouping_point, sizeof sheet->grouping_point, "%.15s", cell);
}

/* The bytes of a mark that groups digits, at `at` in a number: a typeset space, or the first of a comma and a
 * point. */
static size_t group_mark_length(const char *at) {
    static const char *const SPACES[] = {NO_BREAK_SPACE, "\u202f", "\u2009"};
    size_t length = (*at == ',' && strchr(at, '.')) || (*at == '.' && strchr(at, ','));
    for (size_t i = 0; i < sizeof SPACES / sizeof *SPACES; i++)
        if (!strncmp(at, SPACES[i], strlen(SPACES[i]))) length = strlen(SPACES[i]);
    return length && strspn(at + length, DIGITS) == 3 ? length : 0;
}

/* Drops what a spreadsheet's format adds to a number, where that has one meaning: the groups of 1,234.5 and
 * 1.234,5, and a typeset minus. Any other cell stays as it is. */
static void drop_format(Sheet *sheet, char *cell) {
    char plain[64], *end = plain;
    if (!cell[strspn(cell, DIGITS "+-.eE")] || strlen(cell) >= sizeof plain) return;
    const char *at = cell;
    if (*at == '-' || !strncmp(at, MINUS_SIGN, strlen(MINUS_SIGN))) {
        at += *at == '-' ? 1 : strlen(MINUS_SIGN);
        *end++ = '-';
    }
    const size_t whole = strspn(at, DIGITS);
    const bool may_have_groups = whole >= 1 && whole <= 3 && *at != '0';
    for (end = mempcpy(end, at, whole), at += whole; may_have_groups && group_mark_length(at); at += 3) {
        at += group_mark_length(at);
        end = mempcpy(end, at, 3);
    }
    stpcpy(end, at);
    const bool has_comma = *end == ',';
    if (has_comma) *end = '.';
    if (!parse_real(plain, &(double){0})) return;
    if (has_comma) *end = ',';
    if (!has_comma && strchr(cell, ',')) note_point(sheet, cell);
    stpcpy(cell, plain);
}

void sheet_settle_number(Sheet *sheet, char *cell) {
    drop_format(sheet, cell);
    if (may_group_digits(cell, '.')) note_point(sheet, cell);
    char *comma = strchr(cell, ',');
    /* Spreadsheets separate by semicolons where the comma is the decimal mark. */
    if (!comma || (sheet->separator != ';' && may_group_digits(cell, ','))) return;
    *comma = '.';
    if (parse_real(cell, &(double){0}))
        sheet->decimal_comma_line = sheet->origin.line;
    else
        *comma = ',';
}

bool sheet_check_decimal_marks(const Sheet *sheet) {
    const Origin origin = {.name = sheet->origin.name, .line = sheet->grouping_point_line};
    return !(sheet->decimal_comma_line && origin.line) ||
           refuse_at(sheet->error, origin,
                     "'%s' may have grouped digits, as line %zu has a decimal comma; use one mark",
                     sheet->grouping_point, sheet->decimal_comma_line);
}

bool starts_like_number(const char *cell) {
    return (strspn(cell, DIGITS "+-.") || !strncmp(cell, MINUS_SIGN, strlen(MINUS_SIGN))) &&
           strpbrk(cell, DIGITS);
}

bool is_remarks_heading(const char *cell) {
    static const char *const WORDS[] = {"note",     "notes",     "remark",     "remarks",     "comment",
                                        "comments", "reference", "references", "description", NULL};
    return word_index(WORDS, cell) >= 0;
}

bool sheet_check_remark(const Sheet *sheet, size_t column) {
    if (sheet->separator != ',' || !column || column >= sheet->count) return true;
    const char *before = sheet->cells[column - 1], *remark = sheet->cells[column];
    const bool may_be_split = starts_like_number(before) && !before[strspn(before, DIGITS "+-")] &&
                              strspn(remark, DIGITS) && parse_real(remark, &(double){0});
    return !may_be_split ||
           refuse_at(sheet->error, sheet->origin,
                     "the remark '%.40s' may be part of the number %.40s,%.40s; write a decimal point, or "
                     "add a word to the remark",
                     remark, before, remark);
}
