/* A table's numbers: from an array, or from the rows of a text or CSV file below any title and header. */
#include "base/memory.h"
#include "config/number.h"
#include "config/sheet.h"
#include "config/words.h"
#include "load/files.h"
#include "scene/tables.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_FILE_MIB = 512, FEW_BYTES = 1 << 16 };
#define BLANKS " \t"

typedef struct {
    Sheet sheet;
    Key number;
    Tree *tree;
    Node *rows;
    double *values;
    size_t room, columns;
    size_t margin;  /* the empty cells before the first row */
    size_t remarks; /* their column, or SIZE_MAX */
    size_t tabs;    /* in the last line, if blanks part its cells */
    char header[256];
    size_t theta, phi;     /* the columns with such headings, counted from 1; 0 for none */
    size_t headings;       /* their count where blanks part them, since a heading may then be several cells */
    size_t fewest_columns; /* that the key takes */
    size_t header_cells;   /* in the last row of headings, from its first that is not empty */
    bool is_indented;      /* whether the last line starts with one tab */
    bool lacks_first_heading;
    bool is_spectrum; /* its wavelength takes the place of theta */
} TableFile;

/* Such as #N/A, #DIV/0! or #NAME? */
static bool is_spreadsheet_error(const char *mark) {
    const char *end = mark + 1 + strspn(mark + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ/0");
    return !strncmp(mark, "#N/A", 4) || (end > mark + 1 && (*end == '!' || *end == '?'));
}

/* A spreadsheet's error is a cell, not a comment, and so is what stands in quotation marks. */
static void blank_comment(char *line, size_t length) {
    char *mark = memchr(line, '#', length);
    bool is_quoted = false;
    for (const char *at = line; mark && at < mark; at++) is_quoted ^= *at == '"';
    if (mark && !is_quoted && !is_spreadsheet_error(mark) &&
        (mark == line + strspn(line, BLANKS) || mark[1] == ' '))
        memset(mark, ' ', length - (size_t)(mark - line));
}

/* Whether a tab alone parts two cells, so that any commas lie within cells. */
static bool is_tabbed(const char *line, size_t length) {
    for (size_t at = strspn(line, BLANKS); at < length;) {
        const size_t blanks = strspn(line + at, BLANKS), end = at + blanks;
        if (blanks && end < length && line[at - 1] != ',' && line[end] != ',' &&
            memchr(line + at, '\t', blanks))
            return true;
        at = end + 1;
    }
    return false;
}

static bool take_row(TableFile *file) {
    Sheet *sheet = &file->sheet;
    char *line = sheet->rest;
    const size_t length = sheet_line_length(sheet);
    blank_comment(line, length);
    /* Remarks may hold any mark, so below their heading its separator stays. */
    if (file->remarks == SIZE_MAX) {
        sheet->separator = ' ';
        if (memchr(line, ',', length) && !is_tabbed(line, length)) sheet->separator = ',';
        if (memchr(line, ';', length)) sheet->separator = ';';
    }
    file->tabs = 0;
    file->is_indented = sheet->separator == ' ' && line[0] == '\t' && line[1] != '\t';
    for (size_t i = 0; sheet->separator == ' ' && i < length; i++) {
        file->tabs += line[i] == '\t';
        if (line[i] == '\t') line[i] = ' ';
    }
    return file->remarks == SIZE_MAX ? sheet_take_line(sheet) : sheet_take_row(sheet);
}

static bool is_number(const char *cell) {
    char number[64];
    snprintf(number, sizeof number, "%.63s", cell);
    char *comma = strchr(number, ',');
    if (comma) *comma = '.';
    return parse_real(number, &(double){0});
}

/* One word before numbers is more likely a slip in the first row, and so is a mark for a missing number. */
static bool is_heading(char *const *cells, size_t count) {
    static const char *const MISSING[] = {"nan", "na", "n/a", NULL};
    if (starts_like_number(cells[0]) || word_index(MISSING, cells[0]) >= 0 ||
        (*cells[0] == '#' && is_spreadsheet_error(cells[0])))
        return false;
    for (size_t i = 1; i < count; i++)
        if (!is_number(cells[i])) return true;
    return count == 1;
}

/* What looked like a heading of remarks may have ended a title, or may stand above numbers. */
static bool first_row_has_remarks(const TableFile *file) {
    const Sheet *sheet = &file->sheet;
    if (sheet->count > file->remarks) return !is_number(sheet->cells[file->remarks]);
    return sheet->count == file->remarks && sheet->count > 1;
}

/* One of the words, and perhaps a unit. */
static bool is_named(const char *cell, const char *const *words) {
    char word[16];
    const size_t length = strspn(cell, LETTERS);
    snprintf(word, sizeof word, "%.*s", (int)(length < sizeof word ? length : 0), cell);
    return word_index(words, word) >= 0 && strchr("([_/", cell[length + strspn(cell + length, " ")]);
}

/* The header starts at the row that names the angle, as titles may use any word. */
static void note_heading(TableFile *file, size_t first) {
    static const char *const THETA[] = {"theta", "angle", "cos", "cosine", NULL}, *const PHI[] = {
                                                                                      "phi", "azimuth", NULL};
    static const char *const WAVELENGTH[] = {"wavelength", "lambda", NULL};
    Sheet *sheet = &file->sheet;
    const size_t last = sheet->count - 1;
    const bool has_remarks = is_remarks_heading(sheet->cells[last]), is_blank = sheet->separator == ' ';
    file->header_cells = sheet->count - first - has_remarks;
    file->lacks_first_heading = first == 1 || (file->is_indented && file->tabs == sheet->count);
    if (last == first) return;
    size_t theta = 0, phi = 0, angles = 0;
    for (size_t i = first; i <= last; i++) {
        const bool is_theta = is_named(sheet->cells[i], file->is_spectrum ? WAVELENGTH : THETA);
        angles += is_theta;
        if (is_theta) theta = i + 1;
        if (is_named(sheet->cells[i], PHI)) phi = i + 1;
    }
    if (angles) *file->header = '\0';
    if (angles == 1) {
        file->headings = is_blank ? last + 1 - has_remarks : 0;
        file->theta = theta;
        file->phi = phi;
    }
    for (size_t i = first; i <= last; i++) {
        const size_t used = strlen(file->header);
        snprintf(file->header + used, sizeof file->header - used, "%.40s ", sheet->cells[i]);
    }
    if (!has_remarks || (is_blank && !file->tabs)) return;
    file->remarks = is_blank ? file->tabs : last;
    if (is_blank) sheet->separator = '\t';
}

/* pandas heads the columns of an array 0, 1, 2 and so on, and starts the next row with its index 0. */
static bool is_numbered_header(const TableFile *file, size_t first) {
    const Sheet *sheet = &file->sheet;
    if (!(first == 1 || file->is_indented) || sheet->rest[0] != '0' || !strchr(",;\t", sheet->rest[1]))
        return false;
    for (size_t i = first; i < sheet->count; i++) {
        double number;
        if (!parse_real(sheet->cells[i], &number) || number != (double)(i - first)) return false;
    }
    return true;
}

static bool counts_rows(const TableFile *file) {
    const double first = file->values[0] == 1;
    for (size_t row = 0; row < file->rows->count; row++)
        if (file->values[row * file->columns] != first + (double)row) return false;
    return true;
}

/* pandas and R write the numbers of the rows first, under an empty heading. */
static bool drop_index(TableFile *file) {
    if (!file->lacks_first_heading || file->margin || file->columns != file->header_cells + 1 ||
        file->columns <= file->fewest_columns)
        return true;
    /* One cell above two columns may be a title. */
    if (!counts_rows(file))
        return file->header_cells == 1 || refuse_at(file->sheet.error, file->rows->first->origin,
                                                    "column 1 has no heading, but does not count the rows "
                                                    "from 0 or 1; remove it, or give it a heading");
    file->columns--;
    /* Between blanks, the empty heading was no cell. */
    file->margin = !file->headings;
    for (size_t row = 0; row < file->rows->count; row++)
        memmove(file->values + row * file->columns, file->values + row * (file->columns + 1) + 1,
                file->columns * sizeof(double));
    return true;
}

/* Whether the first column runs over all angles or cosines, as no phase function's values do. */
static bool starts_with_angles(const TableFile *file) {
    const double first = file->values[0], last = file->values[(file->rows->count - 1) * file->columns];
    const double least = first < last ? first : last, most = first < last ? last : first;
    return least < 0 || (least == 0 && most == 180);
}

/* Headings put theta first in a phase table, and theta and phi in orders. A title may look like them. */
static void order_columns(TableFile *file) {
    const size_t theta = file->theta - 1 - file->margin, phi = file->phi - 1 - file->margin,
                 count = file->columns;
    const bool is_phase = count == 2 && theta == 1 && (file->is_spectrum || !starts_with_angles(file));
    const bool is_orders = count == 3 && theta < 3 && phi < 3;
    if ((file->headings && file->headings != count) || count != file->fewest_columns ||
        !(is_phase || is_orders))
        return;
    for (double *row = file->values; row < file->values + file->rows->count * count; row += count) {
        const double ordered[] = {row[theta], row[is_phase ? 0 : phi], is_phase ? 0 : row[3 - theta - phi]};
        memcpy(row, ordered, count * sizeof *row);
    }
}

static bool make_room(TableFile *file) {
    const Sheet *sheet = &file->sheet;
    const size_t needed = (file->rows->count + 1) * file->columns;
    if (needed > MAX_TABLE_NUMBERS || file->rows->count == MAX_SCENE_ROWS)
        return refuse_at(sheet->error, sheet->origin, "a table may have at most %d numbers and %d rows",
                         MAX_TABLE_NUMBERS, MAX_SCENE_ROWS);
    if (needed <= file->room) return true;
    file->room = 2 * needed < MAX_TABLE_NUMBERS ? 2 * needed : MAX_TABLE_NUMBERS;
    const size_t bytes = file->room * sizeof(double);
    if (bytes > FEW_BYTES && !memory_check(memory_room(""), bytes, 1, sheet->error)) return false;
    double *values = realloc(file->values, bytes);
    if (values) file->values = values;
    return values || fail(sheet->error, "out of memory for %s", sheet->origin.name);
}

static bool read_number(TableFile *file, size_t column, double *number) {
    Sheet *sheet = &file->sheet;
    char *text = sheet->cells[column];
    sheet_settle_number(sheet, text);
    const Node cell = {.kind = *text ? NODE_TEXT : NODE_EMPTY, .origin = sheet->origin, .text = text};
    if (REAL_VALUE.read(&(Reader){.error = sheet->error}, &file->number, &cell, number)) return true;
    const TurbidError cause = *sheet->error;
    error_set(sheet->error, cause.status, "%s (in column %zu)", cause.message, column + 1);
    return false;
}

static bool add_row(TableFile *file, size_t first, size_t end) {
    Sheet *sheet = &file->sheet;
    const size_t row = file->rows->count;
    if (!row) {
        file->columns = end - first;
        file->margin = first;
        if (file->is_indented) file->lacks_first_heading = false;
    }
    if (end - first != file->columns)
        return refuse_at(sheet->error, sheet->origin,
                         "rows differ in length: this row has %zu, but the first, on line %zu, has %zu",
                         end - first, file->rows->first->origin.line, file->columns);
    if (first != file->margin)
        return refuse_at(sheet->error, sheet->origin,
                         "this row starts in column %zu, but the first in column %zu; fill in empty cells",
                         first + 1, file->margin + 1);
    if (!make_room(file)) return false;
    for (size_t i = 0; i < file->columns; i++)
        if (!read_number(file, first + i, &file->values[row * file->columns + i])) return false;
    return sheet_check_remark(sheet, file->remarks) &&
           tree_add(file->tree, file->rows, NULL, sheet->origin, sheet->error);
}

static bool read_rows(TableFile *file) {
    Sheet *sheet = &file->sheet;
    while (*sheet->rest) {
        char *line = sheet->rest;
        if (!take_row(file)) return false;
        const size_t end = sheet->count < file->remarks ? sheet->count : file->remarks;
        size_t first = 0;
        while (first < end && !*sheet->cells[first]) first++;
        if (first == end) continue;
        /* R's write.table leaves the first heading out, and quotes only the row's name. */
        if (!file->rows->count && !strncmp(line, "\"1\"", 3) && line[3] && line[4] != '"')
            file->lacks_first_heading = true;
        if (!file->rows->count &&
            (is_heading(sheet->cells + first, end - first) || is_numbered_header(file, first)))
            note_heading(file, first);
        else if (!file->rows->count && file->remarks != SIZE_MAX && !first_row_has_remarks(file)) {
            file->remarks = SIZE_MAX;
            sheet->rest = line;
            sheet->next = sheet->origin;
        } else if (!add_row(file, first, end))
            return false;
    }
    file->rows->text = tree_keep(file->tree, file->header, sheet->error);
    return file->rows->text && sheet_check_decimal_marks(sheet) &&
           (file->rows->count || refuse_node(sheet->error, file->rows, "there are no rows of numbers"));
}

static SharedTable *parse(TableFile *file) {
    if (!read_rows(file) || !drop_index(file)) {
        free(file->values);
        return NULL;
    }
    order_columns(file);
    SharedTable *table = shared_table_create(file->values, file->rows->count, file->columns);
    if (!table) error_set(file->sheet.error, TURBID_FAILED, "out of memory");
    return table;
}

static SharedTable *table_of_array(const Node *name, Node *rows, TurbidError *error) {
    const NumberArray *array = name->array;
    /* Messages about the table then name its key. */
    *rows = (Node){NODE_EMPTY, name->origin, name->key, .parent = name->parent};
    if (array->rank != 2) {
        error_at(error, name->origin, name,
                 "a table is an array of 2 dimensions, rows and columns, not of %zu", array->rank);
        return NULL;
    }
    if (array->count > MAX_TABLE_NUMBERS || array->shape[0] > MAX_SCENE_ROWS) {
        error_at(error, name->origin, name, "a table may have at most %d numbers and %d rows",
                 MAX_TABLE_NUMBERS, MAX_SCENE_ROWS);
        return NULL;
    }
    double *values = malloc(array->count * sizeof *values);
    /* Adding zero turns -0 into 0, as reading a number does. */
    for (uint64_t i = 0; values && i < array->count; i++) values[i] = number_array_at(array, i) + 0.0;
    SharedTable *table = values ? shared_table_create(values, array->shape[0], array->shape[1]) : NULL;
    if (!table) error_set(error, TURBID_FAILED, "out of memory");
    return table;
}

SharedTable *table_file_read(const Key *key, const Node *name, Tree *tree, Node *rows, TurbidError *error) {
    if (name->array) return table_of_array(name, rows, error);
    TableFile file = {
        .number = {.least = key->least, .most = key->most}, .tree = tree, .rows = rows, .remarks = SIZE_MAX};
    file.is_spectrum = !strcmp(key->name, "table");
    const bool is_curve =
        strstr(key->name, "table") || !strcmp(key->name, "irf") || !strcmp(key->name, "profile");
    file.fewest_columns = !strcmp(key->name, "orders") ? 3 : is_curve ? 2 : 1;
    SharedTable *table = NULL;
    if (sheet_open(name, MAX_FILE_MIB, tree, &file.sheet, error)) {
        rows->kind = NODE_LIST;
        rows->origin = file.sheet.origin;
        table = parse(&file);
    }
    sheet_free(&file.sheet);
    return table;
}
