/* The rows of a text or CSV file, one at a time. libcsv splits them. */
#ifndef TURBID_CONFIG_SHEET_H
#define TURBID_CONFIG_SHEET_H

#include "config/tree.h"

typedef struct {
    char *text, *rest;   /* the file without a byte order mark, and its next line */
    size_t size;         /* of the text */
    Origin next, origin; /* of that line, and of the last row taken */
    char **cells;        /* of that row, without the quotes and blanks around them */
    size_t count;        /* up to the last cell that is not empty */
    char separator;      /* a space stands for any number of them */
    char *cell_texts;
    size_t cell_room;
    /* Numbers that cannot both mean what they seem to; the lines are 0 for none. */
    size_t decimal_comma_line, grouping_point_line;
    char grouping_point[16];
    TurbidError *error;
} Sheet;

/* Loads the file that `name` names; `tree` keeps its path. Even after a failure, the sheet is to be freed. */
bool sheet_open(const Node *name, size_t most_mib, Tree *tree, Sheet *sheet, TurbidError *error);
void sheet_free(Sheet *sheet);

size_t sheet_line_length(const Sheet *sheet);
/* Takes the next line as a row, whatever its quotation marks. */
bool sheet_take_line(Sheet *sheet);
/* Takes the next row, whose quoted cells may hold line breaks. */
bool sheet_take_row(Sheet *sheet);

/* Respells a number of this row for parse_real, unless it is ambiguous, as 1,234 is between commas. */
void sheet_settle_number(Sheet *sheet, char *cell);
/* Once all cells are settled, refuses 1.234 in a file that has decimal commas. */
bool sheet_check_decimal_marks(const Sheet *sheet);

bool starts_like_number(const char *cell);
/* Whether it heads a column of remarks, as "Notes" does. */
bool is_remarks_heading(const char *cell);
/* Refuses a remark that may be the decimals of the number before it, as in 0,5. */
bool sheet_check_remark(const Sheet *sheet, size_t column);

#endif
