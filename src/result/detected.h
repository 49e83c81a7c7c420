/* The records of the photons that a detector caught, as columns. */
#ifndef TURBID_RESULT_DETECTED_H
#define TURBID_RESULT_DETECTED_H

#include "h5/container.h"
#include "result/result.h"
#include "scene/turn.h"

typedef struct {
    const char *name; /* of its dataset */
    RecordWord word;
    PathRow row;   /* where the word is RECORD_PATHS; the Stokes vector comes after the last */
    bool is_whole; /* of uint64_t; otherwise of double */
} RecordColumn;

enum { RECORD_COLUMN_COUNT = 11 };
extern const RecordColumn RECORD_COLUMNS[RECORD_COLUMN_COUNT];
/* Only a sweep has the last, `point`, and only polarised light `stokes`. */
bool has_record_column(const Scene *scene, const RecordColumn *column);
static inline bool is_stokes_column(const RecordColumn *column) { return column->row == PATH_ROWS; }

double record_real(const uint32_t *word);
/* A record's position or direction, in the coordinates that the scene was given in. */
void record_vector(const uint32_t *words, RecordWord word, const double anchor[3], const Turn *turn,
                   double vector[3]);

const char *record_column_units(const Scene *scene, const RecordColumn *column);
/* Where the column starts in a record. */
size_t record_column_word(const Scene *scene, const RecordColumn *column);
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

/* The rows of one point of a sweep. */
bool record_table_point(const RecordTable *table, uint64_t point, Range *rows, TurbidError *error);

/* `group` is the detector's. */
void write_records(Container *file, Handle group, const Result *result, const Layout *layout,
                   size_t detector);

#endif
