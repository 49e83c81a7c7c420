#include "result/detected.h"

#include "result/file.h"
#include "result/scales.h"
#include "scene/polarisation.h"
#include "tally/parts.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Records of earlier physics versions lack their scatterings and momentum transfer. */
enum { FIRST_WITH_COLLISIONS = 4 };

const RecordColumn RECORD_COLUMNS[RECORD_COLUMN_COUNT] = {
    {"number", RECORD_NUMBER, .is_whole = true},
    {"source", RECORD_SOURCE, .is_whole = true},
    {"weight", .word = RECORD_WEIGHT},
    {"time", .word = RECORD_OPTICAL_PATH},
    {"position", .word = RECORD_POSITION},
    {"direction", .word = RECORD_DIRECTION},
    {"paths", .word = RECORD_PATHS},
    {"scatterings", RECORD_PATHS, .row = ROW_SCATTERINGS},
    {"momentum_transfer", RECORD_PATHS, .row = ROW_MOMENTUM},
    {"stokes", RECORD_PATHS, .row = PATH_ROWS},
    {"point", RECORD_POINT, .is_whole = true}};

bool has_record_column(const Scene *scene, const RecordColumn *column) {
    return is_stokes_column(column) ? scene_is_polarised(scene)
                                    : column->word != RECORD_POINT || scene->sweep;
}

const char *record_column_units(const Scene *scene, const RecordColumn *column) {
    if (column->word == RECORD_POSITION || (column->word == RECORD_PATHS && column->row == ROW_LENGTH))
        return UNITS_NAMES[scene->units];
    return column->word == RECORD_OPTICAL_PATH ? "ns" : "1";
}

size_t record_column_word(const Scene *scene, const RecordColumn *column) {
    return column->word + column->row * scene_region_count(scene);
}

uint64_t record_column_width(const Scene *scene, const RecordColumn *column) {
    if (is_stokes_column(column)) return RECORD_STOKES_WORDS;
    if (column->word == RECORD_PATHS) return scene_region_count(scene);
    return column->word >= RECORD_POSITION ? 3 : 1;
}

typedef union {
    uint64_t whole;
    double real;
} Cell;

double record_real(const uint32_t *word) {
    float value;
    memcpy(&value, word, sizeof value);
    return value;
}

void record_vector(const uint32_t *words, RecordWord word, const double anchor[3], const Turn *turn,
                   double vector[3]) {
    for (size_t i = 0; i < 3; i++)
        vector[i] = record_real(words + word + i) + (word == RECORD_POSITION ? anchor[i] : 0);
    turn_to_world(turn, vector);
}

static Cell cell_of(const Result *result, const Turn *turn, uint64_t record, const RecordColumn *column,
                    size_t component) {
    const RecordWord word = column->word;
    const Records *records = &result->records;
    const uint32_t *bits =
        &records->words[record * records->width + record_column_word(&result->scene, column)];
    if (word == RECORD_NUMBER) return (Cell){.whole = records->numbers[record]};
    if (word == RECORD_SOURCE || word == RECORD_POINT) return (Cell){.whole = *bits};
    if (word == RECORD_OPTICAL_PATH)
        return (Cell){.real = record_real(bits) / scene_light_speed(&result->scene)};
    if (word != RECORD_POSITION && word != RECORD_DIRECTION)
        return (Cell){.real = record_real(bits + component)};
    if (result->record_vectors)
        return (Cell){.real = result->record_vectors[record][word - RECORD_POSITION + component]};
    double vector[3];
    record_vector(bits - word, word, records->anchor, turn, vector);
    return (Cell){.real = vector[component]};
}

static bool is_of_detector(const Records *records, uint64_t record, size_t detector) {
    return records->words[record * records->width + RECORD_DETECTOR] == detector;
}

static Array open_column(const RecordTable *table, const RecordColumn *column) {
    char path[3 * NAME_SIZE];
    snprintf(path, sizeof path, "/detectors/%s/records/%s",
             table->result->scene.detectors[table->detector].name, column->name);
    return array_open(&table->file->container, path, column->is_whole ? TYPE_UINT64 : TYPE_DOUBLE);
}

bool record_table_rows(const RecordTable *table, uint64_t *rows, TurbidError *error) {
    if (table->file) {
        const Array numbers = open_column(table, RECORD_COLUMNS);
        release(&table->file->container, numbers.dataset);
        *rows = numbers.shape.sizes[0];
        return intact(table->file, "its records", error);
    }
    const Records *records = &table->result->records;
    *rows = 0;
    for (uint64_t i = 0; i < records->count; i++) *rows += is_of_detector(records, i, table->detector);
    return true;
}

bool record_table_read(const RecordTable *table, const RecordColumn *column, Range elements, void *values,
                       TurbidError *error) {
    if (table->file && column->row != ROW_LENGTH &&
        table->result->summary.physics_version < FIRST_WITH_COLLISIONS) {
        for (uint64_t i = 0; i < range_size(elements); i++) ((double *)values)[i] = NAN;
        return true;
    }
    if (table->file) {
        const Array array = open_column(table, column);
        array_read(&table->file->container, &array, elements, values);
        release(&table->file->container, array.dataset);
        return intact(table->file, "its records", error);
    }
    const Result *result = table->result;
    const Turn turn = scene_turn(&result->scene);
    const uint64_t width = record_column_width(&result->scene, column);
    for (uint64_t record = 0, element = 0; record < result->records.count && element < elements.end;
         record++) {
        if (!is_of_detector(&result->records, record, table->detector)) continue;
        for (uint64_t i = 0; i < width; i++, element++) {
            if (element < elements.first || element >= elements.end) continue;
            const Cell cell = cell_of(result, &turn, record, column, i);
            memcpy((char *)values + (element - elements.first) * sizeof cell, &cell, sizeof cell);
        }
    }
    return true;
}

/* Raises `rows->first` to the first of the rows whose point is not below this one. */
static bool skip_to_point(const RecordTable *table, uint64_t point, Range *rows, TurbidError *error) {
    for (uint64_t end = rows->end, found = 0; rows->first < end;) {
        const uint64_t middle = rows->first + (end - rows->first) / 2;
        TRY(record_table_read(table, &RECORD_COLUMNS[RECORD_COLUMN_COUNT - 1], (Range){middle, middle + 1},
                              &found, error));
        if (found < point)
            rows->first = middle + 1;
        else
            end = middle;
    }
    return true;
}

bool record_table_point(const RecordTable *table, uint64_t point, Range *rows, TurbidError *error) {
    *rows = (Range){0};
    TRY(record_table_rows(table, &rows->end, error));
    if (!table->result->scene.sweep) return true;
    TRY(skip_to_point(table, point, rows, error));
    Range later = *rows;
    TRY(skip_to_point(table, point + 1, &later, error));
    rows->end = later.first;
    return true;
}

/* The axes of a group of records, in this order. */
enum { BY_NUMBER, BY_COMPONENT, BY_REGION, BY_PARAMETER };

/* `rows` lists the detector's records, and `buffer` holds a chunk. The caller releases the dataset. */
static Handle write_column(Container *file, const Axes *axes, const Result *result, size_t column,
                           const uint64_t *rows, Cell *buffer) {
    const Shape shape = axes->shape;
    const uint64_t count = shape.sizes[0], width = shape.rank > 1 ? shape.sizes[1] : 1;
    const Array array =
        array_create(file, axes->group, RECORD_COLUMNS[column].name,
                     RECORD_COLUMNS[column].is_whole ? TYPE_UINT64 : TYPE_DOUBLE, shape, true);
    write_units(file, array.dataset, record_column_units(&result->scene, &RECORD_COLUMNS[column]));
    const Turn turn = scene_turn(&result->scene);
    for (Range span = {0}; span.end < count * width && !file->failed;) {
        span = chunk_at(&shape, span.end);
        for (uint64_t i = span.first; i < span.end; i++)
            buffer[i - span.first] =
                cell_of(result, &turn, rows[i / width], &RECORD_COLUMNS[column], i % width);
        array_write(file, &array, span, buffer);
    }
    return array.dataset;
}

/* Borrows the table's scales. */
static Axes column_axes(const Axes *table, const RecordColumn *column) {
    const RecordWord word = column->word;
    const int across = is_stokes_column(column) ? BY_PARAMETER
                       : word == RECORD_PATHS   ? BY_REGION
                                                : BY_COMPONENT;
    return (Axes){
        table->group,
        {word >= RECORD_POSITION ? 2 : 1, {table->shape.sizes[BY_NUMBER], table->shape.sizes[across]}},
        {table->scales[BY_NUMBER], table->scales[across]}};
}

static void write_table(Container *file, Axes *table, const Result *result, const uint64_t *rows,
                        uint64_t count, Cell *buffer) {
    const Axes numbers = {table->group, .shape = list_shape(count)};
    axes_add(file, table, write_column(file, &numbers, result, 0, rows, buffer), RECORD_COLUMNS[0].name,
             count);
    axes_add_names(file, table, "component", &AXIS_NAMES[AXIS_X], 3);
    axes_add_tissues(file, table, &result->scene);
    if (scene_is_polarised(&result->scene))
        axes_add_names(file, table, "parameter", STOKES_NAMES, STOKES_PARAMETERS);
    for (size_t column = 1; column < RECORD_COLUMN_COUNT; column++) {
        if (!has_record_column(&result->scene, &RECORD_COLUMNS[column])) continue;
        const Axes axes = column_axes(table, &RECORD_COLUMNS[column]);
        const Handle dataset = write_column(file, &axes, result, column, rows, buffer);
        axes_attach(file, &axes, dataset);
        release(file, dataset);
    }
}

/* `values` has the three arrays, one after another. */
static void write_by_point(Container *file, Handle group, const SweepGrid *grid, const uint64_t *values) {
    static const char *const NAMES[] = {"records_first", "records_count", "records_lost"};
    const Axes axes = axes_create(file, group, "by_point", grid);
    for (size_t i = 0; i < 3; i++) {
        const Array array = array_create(file, axes.group, NAMES[i], TYPE_UINT64, axes.shape, true);
        for (Range span = {0}; span.end < grid_points(grid) && !file->failed;) {
            span = chunk_at(&axes.shape, span.end);
            array_write(file, &array, span, values + i * grid_points(grid) + span.first);
        }
        axes_attach(file, &axes, array.dataset);
        release(file, array.dataset);
    }
    axes_close(file, &axes);
}

/* Writes where the rows of each point lie, in a sweep. Returns the packets of all points that have no row. */
static uint64_t write_index(Container *file, Handle group, const Result *result, const Layout *layout,
                            size_t detector) {
    const Scene *scene = &result->scene;
    const Records *records = &result->records;
    const Parts parts = parts_of(scene);
    const uint64_t count = scene_points(scene);
    uint64_t *firsts = calloc(3 * count, sizeof *firsts), all_lost = 0;
    require(file, firsts != NULL);
    if (!firsts) return 0;
    uint64_t *counts = firsts + count, *lost = counts + count;
    for (uint64_t i = 0; i < records->count; i++) {
        const uint64_t point = scene->sweep ? records->words[i * records->width + RECORD_POINT] : 0;
        if (point < count) counts[point] += is_of_detector(records, i, detector);
    }
    for (uint64_t point = 0; point < count; point++) {
        const Sums own = point_sums(scene, &parts, &result->sums, point);
        const uint64_t packets = detector_packets(scene, layout, &own, detector);
        firsts[point] = point ? firsts[point - 1] + counts[point - 1] : 0;
        all_lost += lost[point] = packets > counts[point] ? packets - counts[point] : 0;
    }
    if (scene->sweep) write_by_point(file, group, &scene->sweep->grid, firsts);
    free(firsts);
    return all_lost;
}

void write_records(Container *file, Handle group, const Result *result, const Layout *layout,
                   size_t detector) {
    const Records *records = &result->records;
    uint64_t *rows = calloc(records->count + 1, sizeof *rows), count = 0;
    Cell *buffer = calloc(CHUNK_ELEMENTS, sizeof *buffer);
    require(file, rows && buffer);
    for (uint64_t i = 0; rows && i < records->count; i++)
        if (is_of_detector(records, i, detector)) rows[count++] = i;
    Axes table = axes_create(file, group, "records", NULL);
    const uint64_t lost = write_index(file, table.group, result, layout, detector);
    attribute_write(file, table.group, "lost", TYPE_UINT64, &lost);
    if (rows && buffer) write_table(file, &table, result, rows, count, buffer);
    axes_close(file, &table);
    free(buffer);
    free(rows);
}
