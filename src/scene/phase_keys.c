#include "scene/phase_keys.h"

#include "config/number.h"
#include "scene/phase.h"
#include "scene/table_keys.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { COLUMN_S11 = 1, COLUMN_S12, COLUMN_S33, COLUMN_S34, COLUMN_S22, COLUMN_S44, MATRIX_COLUMNS };
/* A table that was printed with three digits may pass the physical bound by this factor. */
static const double ROUNDING = 1.01;

/* The first two columns. */
static bool check_phase(const NumberTable *table, const Node *rows, TurbidError *error) {
    const size_t columns = table->columns;
    const double *values = table->values, first = values[0], last = values[columns * (table->rows - 1)];
    const double least = fmin(first, last), most = fmax(first, last);
    if (!(least == 0 && most == 180) && !(least == -1 && most == 1))
        return refuse_node(
            error, table_row(rows, table->rows - 1),
            "the first column must run from 0 to 180 (degrees) or from -1 to 1 (cosines), not from %s to %s",
            real_text(first).text, real_text(last).text);
    for (size_t row = 0; row < table->rows; row++, values += columns) {
        if (values[1] < 0)
            return refuse_node(error, table_row(rows, row), "a phase function cannot be negative");
        if (row && (values[0] - *(values - columns)) * (last - first) < 0)
            return refuse_node(error, table_row(rows, row), "the angles are out of order");
    }
    return phase_table_total(table) > 0 || refuse_node(error, rows, "the phase function is zero everywhere");
}

static bool check_phase_table(const NumberTable *table, const Node *rows, TurbidError *error) {
    if (table->columns != 2)
        return refuse_node(error, table_row(rows, 0), "expected two columns, an angle and a value, not %zu",
                           table->columns);
    return check_phase(table, rows, error);
}

static bool read_phase_table(const Reader *reader, const Key *key, const Node *node, void *owner) {
    return table_read(reader, key, node, owner, check_phase_table);
}

const ValueType PHASE_TABLE_VALUE = {read_phase_table, table_write};

/* Gives the row's elements in the order of medium_matrix, and returns the least S11 with which they are a sum
 * of Jones matrices: that at which Cloude's coherency matrix has no negative eigenvalue. */
static double least_s11(const NumberTable *table, size_t row, double elements[MATRIX_RATIOS]) {
    const double *s = table->values + row * table->columns;
    const bool is_full = table->columns == MATRIX_COLUMNS;
    const double s12 = s[COLUMN_S12], s22 = s[is_full ? COLUMN_S22 : COLUMN_S11], s33 = s[COLUMN_S33],
                 s34 = s[COLUMN_S34], s44 = s[is_full ? COLUMN_S44 : COLUMN_S33];
    memcpy(elements, (const double[]){s12, s22, s33, s34, s44}, MATRIX_RATIOS * sizeof *elements);
    return fmax(sqrt(4 * s12 * s12 + (s33 + s44) * (s33 + s44) + 4 * s34 * s34) - s22, fabs(s33 - s44) + s22);
}

/* Published tables have these columns in many orders. */
static bool check_heading(const Node *rows, TurbidError *error) {
    const char *heading = rows->kind == NODE_LIST && rows->text ? rows->text : "", *before = NULL;
    for (const char *const *name = (const char *const[]){"11", "12", "33", "34", "22", "44", NULL}; *name;
         name++) {
        const char *at = strstr(heading, *name);
        if (at && before && at < before)
            return refuse_node(error, rows,
                               "the columns must be in the order angle, S11, S12, S33, S34, S22, S44");
        if (at) before = at;
    }
    return true;
}

static bool check_matrix(const NumberTable *table, const Node *rows, TurbidError *error) {
    if (table->columns != COLUMN_S22 && table->columns != MATRIX_COLUMNS)
        return refuse_node(
            error, table_row(rows, 0),
            "expected the columns angle, S11, S12, S33, S34, and perhaps S22 and S44, not %zu columns",
            table->columns);
    TRY(check_heading(rows, error));
    TRY(check_phase(table, rows, error));
    for (size_t row = 0; row < table->rows; row++) {
        double elements[MATRIX_RATIOS];
        if (least_s11(table, row, elements) > ROUNDING * phase_table_value(table, row))
            return refuse_node(error, table_row(rows, row),
                               "no particles have this matrix, as the other elements are too large for S11; "
                               "all must be on one scale, not divided by S11");
    }
    return true;
}

static bool split_matrix(Medium *medium, TurbidError *error) {
    const NumberTable *table = &medium->scattering_matrix;
    double *phase = calloc(2 * table->rows, sizeof *phase);
    double *ratios = calloc(MATRIX_RATIOS * table->rows, sizeof *ratios);
    for (size_t row = 0; phase && ratios && row < table->rows; row++) {
        memcpy(phase + 2 * row, table->values + row * table->columns, 2 * sizeof *phase);
        double *elements = ratios + MATRIX_RATIOS * row;
        const double s11 = fmax(least_s11(table, row, elements), phase_table_value(table, row));
        for (size_t i = 0; s11 > 0 && i < MATRIX_RATIOS; i++) elements[i] /= s11;
    }
    if (phase) medium->phase_table = table_view(shared_table_create(phase, table->rows, 2));
    if (ratios) medium->matrix_ratios = table_view(shared_table_create(ratios, table->rows, MATRIX_RATIOS));
    return (medium->phase_table.rows && medium->matrix_ratios.rows) || fail(error, "out of memory");
}

static bool read_matrix(const Reader *reader, const Key *key, const Node *node, void *owner) {
    return table_read(reader, key, node, owner, check_matrix) && split_matrix(owner, reader->error);
}

const ValueType SCATTERING_MATRIX_VALUE = {read_matrix, table_write};
