/* The records of the photons that a detector caught, as columns. */
#ifndef TURBID_RESULT_DETECTED_H
#define TURBID_RESULT_DETECTED_H

#include "h5/container.h"
#include "result/result.h"

typedef struct {
    const char *name; /* of its dataset */
    RecordWord word;
    bool is_whole; /* of uint64_t; otherwise of double */
} RecordColumn;

enum { RECORD_COLUMN_COUNT = 7 };
extern const RecordColumn RECORD_COLUMNS[RECORD_COLUMN_COUNT];

const char *record_column_units(const Scene *scene, const RecordColumn *column);
/* The numbers in one row. */
uint64_t record_column_width(const Scene *scene, const RecordColumn *column);

/* One detector's records, in a result whose scene asks for them. */
typedef struct {
    const Result *result;
    ResultFile *file; /* NULL if the result has them in memory */
    size_t detector;
} RecordTable;

bool record_table_rows(const RecordTable *table, uint64_t *rows, TurbidError *error);
/* `elements` are numbered row after row, and must all exist. */
bool record_table_read(const RecordTable *table, const RecordColumn *column, Range elements, void *values,
                       TurbidError *error);

/* `group` is the detector's. */
void write_records(Container *file, Handle group, const Result *result, const Layout *layout,
                   size_t detector);

#endif
