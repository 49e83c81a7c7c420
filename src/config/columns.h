/* The named columns of a CSV file, as spreadsheets save it. */
#ifndef TURBID_CONFIG_COLUMNS_H
#define TURBID_CONFIG_COLUMNS_H

#include "config/headings.h"

enum { MAX_COLUMNS = 64 };

typedef struct {
    Origin header;
    const char *names[MAX_COLUMNS]; /* NULL for one that is empty or holds remarks */
    const Node **cells[MAX_COLUMNS];
    size_t count, rows;
} Columns;

/* Reads the file that a sweep's entry `name` names. Cells are texts, or YAML if they start with a bracket or
 * a brace; they and the names live in `tree`. Even after a failure, `columns` is to be freed. */
bool columns_read(const SweptDocument *document, const Node *name, Tree *tree, Columns *columns,
                  TurbidError *error);
void columns_free(Columns *columns);

#endif
