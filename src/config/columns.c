#include "config/columns.h"

#include "config/headings.h"
#include "config/number.h"
#include "config/sheet.h"
#include "config/words.h"
#include "config/yaml.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_FILE_MIB = 4 };

typedef struct {
    Sheet sheet;
    const SweptDocument *document;
    const Node *labels;
    Tree *tree;
    Columns *columns;
    bool is_label[MAX_COLUMNS], is_remark[MAX_COLUMNS];
} ColumnReader;

static const char *cell_at(const Sheet *sheet, size_t column) {
    return column < sheet->count ? sheet->cells[column] : "";
}

/* Where remarks come first, "# 1 sample,450,0.5" may be a row or one that is commented out. */
static bool skip_comment(ColumnReader *reader) {
    Sheet *sheet = &reader->sheet;
    if (!sheet_take_line(sheet)) return false;
    bool may_be_row = reader->is_remark[0];
    for (size_t i = 1; i < reader->columns->count; i++)
        if (reader->columns->names[i] && !*cell_at(sheet, i)) may_be_row = false;
    sheet->count = 0;
    return !may_be_row ||
           refuse_at(
               sheet->error, sheet->origin,
               "this may be a comment or a row whose remark starts with '#'; remove the line or the '#'");
}

static bool take_row(ColumnReader *reader) {
    Sheet *sheet = &reader->sheet;
    if (!strncmp(sheet->rest, "# ", 2)) return skip_comment(reader);
    if (!sheet_take_row(sheet)) return false;
    if (sheet->count > MAX_COLUMNS)
        return refuse_at(sheet->error, sheet->origin, "there are more than %d columns", MAX_COLUMNS);
    for (size_t i = 0; i < sheet->count; i++)
        if (!is_utf8(sheet->cells[i]))
            return refuse_at(sheet->error, sheet->origin, "this is not UTF-8 text; save it as CSV in UTF-8");
    return true;
}

/* A line of the sheet to come back to. */
typedef struct {
    char *rest;
    Origin next;
} Place;

static Place place_of(const Sheet *sheet) { return (Place){sheet->rest, sheet->next}; }

static void go_to(Sheet *sheet, Place place) {
    sheet->rest = place.rest;
    sheet->next = place.next;
}

/* Whether the next row has the mark outside its quoted cells. */
static bool is_parted_by(const char *row, char mark) {
    for (const char *at = row; *at && *at != '\r' && *at != '\n'; at++) {
        if (*at == mark) return true;
        const char *end = *at == '"' && (at == row || strchr(";\t, \"", at[-1])) ? strchr(at + 1, '"') : NULL;
        if (end) at = end;
    }
    return false;
}

/* A file of one column has none, and its commas are within cells. */
static void choose_separator(Sheet *sheet) {
    const char *separator = ";\t,\x1f";
    while (separator[1] && !is_parted_by(sheet->rest, *separator)) separator++;
    sheet->separator = *separator;
}

/* How surely the row is the header: 3 with a dotted key of the document, 2 with the like of one, 1 with any
 * text. */
static uint32_t header_rank(const ColumnReader *reader) {
    const Sheet *sheet = &reader->sheet;
    uint32_t rank = sheet->count > 0;
    for (size_t i = 0; i < sheet->count; i++) {
        const char *cell = sheet->cells[i], *end = cell + strspn(cell, "abcdefghijklmnopqrstuvwxyz_");
        if (heading_starts_with_key(reader->document, cell)) return 3;
        if (end > cell && *end == '.' && strcspn(end, " ") > 3) rank = 2;
    }
    return rank;
}

/* A header may have line breaks in quoted cells, but a title may have a stray quotation mark. */
static bool take_title_or_header(ColumnReader *reader) {
    Sheet *sheet = &reader->sheet;
    const Place line = place_of(sheet);
    choose_separator(sheet);
    TurbidError *error = sheet->error, ignored = {0};
    sheet->error = &ignored;
    const bool has_keys = *line.rest != '#' && sheet_take_row(sheet) && header_rank(reader) > 1;
    sheet->error = error;
    if (has_keys) return true;
    go_to(sheet, line);
    return sheet_take_line(sheet);
}

static bool has_number(const Sheet *sheet) {
    for (size_t i = 0; i < sheet->count; i++)
        if (parse_real(sheet->cells[i], &(double){0})) return true;
    return false;
}

/* Skips any title, and takes the separator from the header's line. */
static bool find_header(ColumnReader *reader) {
    Sheet *sheet = &reader->sheet;
    Place header = place_of(sheet), commented = {0};
    for (uint32_t best = 0; best < 3 && *sheet->rest;) {
        const Place line = place_of(sheet);
        const bool is_comment = !strncmp(line.rest, "# ", 2);
        if (is_comment) sheet->rest += 2;
        const Place text = place_of(sheet);
        if (!take_title_or_header(reader)) return false;
        const uint32_t rank = *line.rest == '#' && !is_comment ? 1 : header_rank(reader);
        if (is_comment) commented = rank > 1 ? text : (Place){0};
        if (is_comment || rank <= best) continue;
        /* NumPy writes the header as a comment, just above the numbers. */
        header = !best && commented.rest && has_number(sheet) ? commented : line;
        best = rank;
    }
    go_to(sheet, header);
    choose_separator(sheet);
    return true;
}

/* As it is spelt under `labels`, or NULL. */
static const char *find_label(const Node *labels, const char *heading) {
    const char *found = NULL;
    const bool is_list = labels && labels->kind == NODE_LIST;
    for (const Node *label = is_list ? labels->first : labels; label; label = is_list ? label->next : NULL) {
        if (label->kind != NODE_TEXT) continue;
        if (!strcmp(label->text, heading)) return label->text;
        if (word_index((const char *const[]){label->text, NULL}, heading) == 0) found = label->text;
    }
    return found;
}

/* Brackets at the end of a heading hold a unit, unless they are part of a medium's or a label's name. */
static bool name_column(ColumnReader *reader, size_t column) {
    const Sheet *sheet = &reader->sheet;
    char *heading = sheet->cells[column];
    for (char *at = strchr(heading, '\n'); at; at = strchr(at, '\n')) *at = ' ';
    const char *label = find_label(reader->labels, heading), *unit = NULL;
    char *dot = strrchr(heading, '.');
    if (!label) unit = heading_cut_unit(dot ? dot : heading);
    if (!label) label = find_label(reader->labels, heading);
    reader->is_label[column] = label != NULL;
    if (!label && !heading_match_case(reader->document, heading, sheet->origin, sheet->error)) return false;
    reader->columns->names[column] = tree_keep(reader->tree, label ? label : heading, sheet->error);
    return reader->columns->names[column] &&
           (label || !unit ||
            !(key_has_dimension(reader->document, heading) ||
              heading_resembles_key(reader->document, heading)) ||
            heading_check_unit(reader->document, heading, unit, sheet->origin, sheet->error));
}

static bool read_header(ColumnReader *reader) {
    Sheet *sheet = &reader->sheet;
    if (!find_header(reader) || !take_row(reader)) return false;
    reader->columns->header = sheet->origin;
    reader->columns->count = sheet->count;
    for (size_t i = 0; i < sheet->count; i++) {
        if (parse_real(sheet->cells[i], &(double){0}))
            return refuse_at(sheet->error, sheet->origin,
                             "expected a header of keys such as media.skin.mua, not '%.80s'",
                             sheet->cells[i]);
        if (*sheet->cells[i] && !name_column(reader, i)) return false;
    }
    return sheet->count || refuse_at(sheet->error, sheet->origin, "the file is empty");
}

static bool sets_key(const ColumnReader *reader, size_t column) {
    return reader->columns->names[column] && !reader->is_label[column] && !reader->is_remark[column];
}

/* A first column that counts the rows from 0 or 1, as pandas and R write one without a heading. */
typedef struct {
    double first;
    size_t rows;
    bool is_broken;
} Index;

static void index_offer(Index *index, const char *cell) {
    double number = -1;
    if (!parse_real(cell, &number)) index->is_broken = true;
    if (!index->rows) index->first = number == 1;
    if (number != index->first + (double)index->rows++) index->is_broken = true;
}

/* A column holds remarks if its heading says so, or if that is like no key and its cells are like no values:
 * none is a number, a list or a map, and one is empty or has several words. */
static bool find_remarks(ColumnReader *reader) {
    Sheet *sheet = &reader->sheet;
    Columns *columns = reader->columns;
    const Place start = place_of(sheet);
    bool has_value[MAX_COLUMNS] = {0}, has_prose[MAX_COLUMNS] = {0};
    Index index = {0};
    for (size_t row = 0; *sheet->rest; row += sheet->count > 0) {
        if (!take_row(reader)) return false;
        if (*cell_at(sheet, 0)) index_offer(&index, sheet->cells[0]);
        for (size_t i = 0; sheet->count && i < columns->count; i++) {
            const char *cell = cell_at(sheet, i);
            has_value[i] |= starts_like_number(cell) || *cell == '[' || *cell == '{';
            /* The first row may be one of units. */
            has_prose[i] |= (row && !*cell) || strchr(cell, ' ');
        }
    }
    go_to(sheet, start);
    for (size_t i = 0; i < columns->count; i++) {
        const char *name = columns->names[i];
        reader->is_remark[i] = sets_key(reader, i) &&
                               (is_remarks_heading(name) || (has_prose[i] && !has_value[i] &&
                                                             !heading_resembles_key(reader->document, name)));
        if (reader->is_remark[i]) columns->names[i] = NULL;
    }
    if (!columns->names[0] && index.rows && !index.is_broken) reader->is_remark[0] = true;
    return true;
}

/* A row holds units if its cells under keys are all units, and one is under a label or a numeric key; or if
 * it is all dashes. A single dash or a 1 proves nothing, as it may be a missing value or a number. */
static bool is_row_of_units(const ColumnReader *reader) {
    bool has_key_unit = false, has_label_unit = false, has_value = false;
    size_t dashes = 0, names = 0;
    for (size_t i = 0; i < reader->columns->count; i++) {
        const char *cell = cell_at(&reader->sheet, i), *name = reader->columns->names[i];
        names += name != NULL;
        dashes += name && !strcmp(cell, "-");
        if (!name || !*cell || !strcmp(cell, "-")) continue;
        if (!is_unit(cell) && (sets_key(reader, i) || starts_like_number(cell))) return false;
        const bool is_sure = is_unit(cell) && !parse_real(cell, &(double){0});
        has_key_unit |= is_sure && sets_key(reader, i) && key_has_dimension(reader->document, name);
        has_label_unit |= is_sure && !sets_key(reader, i);
        has_value |= sets_key(reader, i);
    }
    return has_key_unit || (has_label_unit && !has_value) || (names > 1 && dashes == names);
}

static bool check_units(const ColumnReader *reader) {
    const Sheet *sheet = &reader->sheet;
    for (size_t i = 0; i < reader->columns->count; i++)
        if (sets_key(reader, i) && !heading_check_unit(reader->document, reader->columns->names[i],
                                                       cell_at(sheet, i), sheet->origin, sheet->error))
            return false;
    return true;
}

static const Node *read_cell(ColumnReader *reader, char *text) {
    Sheet *sheet = &reader->sheet;
    Node *cell = tree_add(reader->tree, NULL, NULL, sheet->origin, sheet->error);
    if (!cell) return NULL;
    if (*text != '[' && *text != '{') {
        sheet_settle_number(sheet, text);
        if (!may_group_digits(text, ','))
            return tree_set_text(reader->tree, cell, text, sheet->error) ? cell : NULL;
        error_at(sheet->error, sheet->origin, NULL, "'%s' " COMMA_ADVICE, text);
        return NULL;
    }
    if (tree_read_yaml(reader->tree, cell, text, strlen(text), &(TurbidError){0})) return cell;
    error_at(sheet->error, sheet->origin, NULL,
             "'%.80s' is not a whole list or map; a cell with commas needs quotation marks", text);
    return NULL;
}

static bool add_cell(ColumnReader *reader, size_t column, size_t row) {
    Sheet *sheet = &reader->sheet;
    Columns *columns = reader->columns;
    const char *text = cell_at(sheet, column), *name = columns->names[column];
    if (reader->is_remark[column]) return sheet_check_remark(sheet, column);
    if (!name)
        return !*text ||
               refuse_at(sheet->error, sheet->origin, "column %zu holds '%.80s', but has no header%s",
                         column + 1, text,
                         column && sheet->separator == ',' ? "; a decimal comma splits a number in two" : "");
    if (!*text) return refuse_at(sheet->error, sheet->origin, "the cell under '%.80s' is empty", name);
    if (!(row & (row - 1))) {
        void *cells = reallocarray((void *)columns->cells[column], 2 * row + 1, sizeof(const Node *));
        if (!cells) return fail(sheet->error, "out of memory");
        columns->cells[column] = (const Node **)cells;
    }
    columns->cells[column][row] = read_cell(reader, sheet->cells[column]);
    return columns->cells[column][row] != NULL;
}

static bool has_only_remarks(const ColumnReader *reader) {
    for (size_t i = 0; i < reader->sheet.count; i++)
        if (*reader->sheet.cells[i] && !reader->is_remark[i]) return false;
    return true;
}

static bool read_rows(ColumnReader *reader) {
    Sheet *sheet = &reader->sheet;
    Columns *columns = reader->columns;
    while (*sheet->rest) {
        if (!take_row(reader)) return false;
        if (has_only_remarks(reader)) continue;
        if (!columns->rows && is_row_of_units(reader)) {
            if (!check_units(reader)) return false;
            continue;
        }
        for (size_t i = 0; i < columns->count || i < sheet->count; i++)
            if (!add_cell(reader, i, columns->rows)) return false;
        columns->rows++;
    }
    return sheet_check_decimal_marks(sheet) &&
           (columns->rows || refuse_at(sheet->error, columns->header, "there are no rows below the header"));
}

static bool has_names(const Columns *columns, TurbidError *error) {
    for (size_t i = 0; i < columns->count; i++)
        if (columns->names[i]) return true;
    return refuse_at(error, columns->header, "expected a header of keys such as media.skin.mua");
}

bool columns_read(const SweptDocument *document, const Node *name, Tree *tree, Columns *columns,
                  TurbidError *error) {
    *columns = (Columns){0};
    ColumnReader reader = {
        .document = document, .labels = node_find(name->parent, "labels"), .tree = tree, .columns = columns};
    const bool ok = sheet_open(name, MAX_FILE_MIB, tree, &reader.sheet, error) && read_header(&reader) &&
                    find_remarks(&reader) && has_names(columns, error) && read_rows(&reader);
    sheet_free(&reader.sheet);
    return ok;
}

void columns_free(Columns *columns) {
    for (size_t i = 0; i < columns->count; i++) free((void *)columns->cells[i]);
    *columns = (Columns){0};
}
