/* Loads the records of detected photons from a file, as result/detected.c wrote them. */
#include "result/detected.h"
#include "result/transport_file.h"

#include <stdlib.h>
#include <string.h>

/* The kernel's words are floats, so each stored number but a position or a direction gives its word back. */
static void store_real(Result *result, uint64_t record, size_t word, double value) {
    if (word >= RECORD_POSITION && word < RECORD_PATHS) {
        result->record_vectors[record][word - RECORD_POSITION] = value;
        return;
    }
    const float narrow =
        (float)(word == RECORD_OPTICAL_PATH ? value * scene_light_speed(&result->scene) : value);
    memcpy(&result->records.words[record * result->records.width + word], &narrow, sizeof narrow);
}

static void store_whole(Records *records, uint64_t record, RecordWord word, uint64_t value) {
    if (word == RECORD_NUMBER) records->numbers[record] = value;
    records->words[record * records->width + word] = (uint32_t)value;
}

/* Into the `rows` records that follow those so far. */
static bool read_column(const RecordTable *table, const RecordColumn *column, uint64_t rows, Result *result,
                        TurbidError *error) {
    const uint64_t width = record_column_width(&result->scene, column), first = result->records.count;
    union {
        uint64_t whole;
        double real;
    } *cells = calloc(rows, width * sizeof *cells);
    if (!cells) return fail(error, "out of memory for the records");
    const bool ok = record_table_read(table, column, (Range){0, rows * width}, cells, error);
    for (uint64_t i = 0; ok && i < rows * width; i++)
        if (column->is_whole)
            store_whole(&result->records, first + i, column->word, cells[i].whole);
        else
            store_real(result, first + i / width, record_column_word(&result->scene, column) + i % width,
                       cells[i].real);
    free(cells);
    return ok;
}

static bool read_detector(const RecordTable *table, Result *result, TurbidError *error) {
    Records *records = &result->records;
    uint64_t rows;
    TRY(record_table_rows(table, &rows, error));
    for (size_t i = 0; rows && i < RECORD_COLUMN_COUNT; i++)
        if (has_record_column(&result->scene, &RECORD_COLUMNS[i]))
            TRY(read_column(table, &RECORD_COLUMNS[i], rows, result, error));
    for (; rows; rows--) store_whole(records, records->count++, RECORD_DETECTOR, table->detector);
    return true;
}

static bool read_detectors(ResultFile *file, Result *result, TurbidError *error) {
    const Scene *scene = &result->scene;
    uint64_t total = 0;
    for (size_t detector = 0; detector < scene->detector_count; detector++) {
        uint64_t rows;
        TRY(record_table_rows(&(RecordTable){result, file, detector}, &rows, error));
        require(&file->container, rows <= scene->records * scene_points(scene) - total);
        TRY(intact(file, "its records", error));
        total += rows;
    }
    TRY(records_create(&result->records, scene, total, error));
    result->record_vectors = calloc(total + 1, sizeof *result->record_vectors);
    if (!result->record_vectors) return fail(error, "out of memory for the records");
    for (size_t detector = 0; detector < scene->detector_count; detector++)
        TRY(read_detector(&(RecordTable){result, file, detector}, result, error));
    return true;
}

bool transport_read_records(ResultFile *file, Result *result, TurbidError *error) {
    if (!result->scene.records || result->records.words || read_detectors(file, result, error)) return true;
    records_free(&result->records);
    free((void *)result->record_vectors);
    result->record_vectors = NULL;
    return false;
}
