/* Rows of numbers in text or CSV, below any title and header. */
#include "input/number.h"
#include "input/table.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_FILE_MIB = 4, MAX_FILE_BYTES = MAX_FILE_MIB << 20 };
#define BLANKS " \t"
#define FILLERS BLANKS ",;\"" /* all that empty cells leave */
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* Cuts the next cell off the line, without the blanks and quotes around it. */
static char *take_cell(char **line, const char *separators) {
    char *cell = *line + strspn(*line, BLANKS);
    char *closing = *cell == '"' ? strchr(cell + 1, '"') : NULL, *from = closing ? closing : cell;
    char *end = from + strcspn(from, separators);
    *line = *end ? end + 1 : end;
    while (end > cell && strchr(BLANKS, end[-1])) end--;
    if (closing && end == closing + 1) {
        cell++;
        end--;
    }
    *end = '\0';
    return cell;
}

/* Cells that cannot both mean what they seem to. */
typedef struct {
    const Node *decimal_comma, *grouping_point;
} Marks;

static bool split_row(char *line, Tree *tree, Node *row, Marks *marks, TurbidError *error) {
    const bool has_semicolons = strchr(line, ';');
    const char *comma = strchr(line, ','), *tab = strchr(line + strspn(line, BLANKS), '\t');
    const bool has_commas = comma && (!tab || comma[1] == '\t' || strchr(line, '\t') > strrchr(line, ','));
    const char *separators = has_semicolons ? ";" : has_commas ? "," : BLANKS;
    row->kind = NODE_LIST;
    const char *end = line + strlen(line);
    while (end > line && strchr(FILLERS, end[-1])) end--;
    while (line < end) {
        char *text = take_cell(&line, separators);
        if (!*text && !row->count) continue;
        Node *cell = tree_add(tree, row, NULL, row->origin, error);
        if (may_group_digits(text, '.')) marks->grouping_point = cell;
        /* Spreadsheets separate by semicolons where the comma is the decimal mark. */
        if (has_semicolons && strchr(text, ',')) {
            *strchr(text, ',') = '.';
            if (parse_real(text, &(double){0})) marks->decimal_comma = cell;
        }
        if (!cell || (*text && !tree_set_text(tree, cell, text, error))) return false;
    }
    return true;
}

static bool starts_like_number(const Node *cell) {
    return cell->text && strspn(cell->text, "0123456789+-.") && strpbrk(cell->text, "0123456789");
}

/* One word before numbers is more likely a slip in the first row. */
static bool is_heading(const Node *row) {
    if (starts_like_number(row->first)) return false;
    double number;
    for (const Node *cell = row->first->next; cell; cell = cell->next)
        if (!cell->text || !parse_real(cell->text, &number)) return true;
    return row->count == 1;
}

/* Such as #N/A, #DIV/0! or #NAME? */
static bool is_spreadsheet_error(const char *mark) {
    const char *end = mark + 1 + strspn(mark + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ/0");
    return !strncmp(mark, "#N/A", 4) || (end > mark + 1 && (*end == '!' || *end == '?'));
}

/* A spreadsheet's error is a cell, not a comment. */
static void cut_comment(char *line) {
    char *mark = strchr(line, '#');
    if (mark && !is_spreadsheet_error(mark) && (mark == line + strspn(line, BLANKS) || mark[1] == ' '))
        *mark = '\0';
}

static bool split_rows(char *text, Tree *tree, Node *rows, TurbidError *error) {
    rows->kind = NODE_LIST;
    Marks marks = {0};
    for (Origin origin = rows->origin; *text; origin.line++) {
        char *line = text;
        text += strcspn(text, "\r\n");
        text += text[0] == '\r' && text[1] == '\n' ? 2 : text[0] != '\0';
        line[strcspn(line, "\r\n")] = '\0';
        cut_comment(line);
        if (!line[strspn(line, FILLERS)]) continue;
        Node *row = tree_add(tree, rows, NULL, origin, error);
        if (!row || !split_row(line, tree, row, &marks, error)) return false;
        if (!row->count || (rows->count == 1 && is_heading(row))) node_remove(row);
    }
    return !(marks.decimal_comma && marks.grouping_point) ||
           refuse_at(error, marks.grouping_point->origin,
                     "'%s' may have grouped digits, as line %zu has a decimal comma; use one mark",
                     marks.grouping_point->text, marks.decimal_comma->origin.line);
}

static bool load(const Node *name, const char *path, char *text, TurbidError *error) {
    FILE *file = fopen(path, "rbe");
    const size_t size = file ? fread(text, 1, MAX_FILE_BYTES + 1, file) : 0;
    const bool ok =
        (file && !ferror(file)) || refuse_node(error, name, "cannot read %s: %s", path, strerror(errno));
    if (file) fclose(file);
    if (!ok) return false;
    if (size > MAX_FILE_BYTES) return refuse_node(error, name, "%s has more than %d MiB", path, MAX_FILE_MIB);
    return strlen(text) == size ||
           refuse_node(error, name, "%s is not UTF-8 text; save it as CSV in UTF-8", path);
}

char *table_file_load(const Node *name, Tree *tree, Origin *origin, TurbidError *error) {
    char path[PATH_MAX + 1];
    node_path(name, path, sizeof path);
    *origin = (Origin){.name = tree_keep(tree, path, error), .line = 1};
    char *text = calloc(MAX_FILE_BYTES + 2, 1);
    if (!(text || fail(error, "out of memory")) || !origin->name || !load(name, path, text, error)) {
        free(text);
        return NULL;
    }
    const size_t mark = strlen(BYTE_ORDER_MARK);
    return strncmp(text, BYTE_ORDER_MARK, mark) ? text : memmove(text, text + mark, strlen(text + mark) + 1);
}

bool table_file_read(const Node *name, Tree *tree, Node *rows, TurbidError *error) {
    char *text = table_file_load(name, tree, &rows->origin, error);
    const bool ok = text && split_rows(text, tree, rows, error);
    free(text);
    return ok;
}
