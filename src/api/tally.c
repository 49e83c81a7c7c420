/* The public functions that describe and read a result's arrays. */
#include "api/result.h"
#include "config/number.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

const char *turbid_tally_name(const TurbidResult *result, size_t index) {
    return index < result->arrays.first_of_summary ? result->arrays.items[index].name : NULL;
}

const char *turbid_estimate_name(const TurbidResult *result, size_t index) {
    const ArrayList *list = &result->arrays;
    return index < list->first_of_records - list->first_of_summary
               ? list->items[list->first_of_summary + index].name
               : NULL;
}

const char *turbid_records_name(const TurbidResult *result, size_t index) {
    const ArrayList *list = &result->arrays;
    return index < list->count - list->first_of_records ? list->items[list->first_of_records + index].name
                                                        : NULL;
}

size_t turbid_tally_size(const TurbidResult *result, const char *tally) {
    const NamedArray *array = arrays_find(&result->arrays, tally);
    return array ? array->size : 0;
}

const char *turbid_tally_units(const TurbidResult *result, const char *tally) {
    const NamedArray *array = arrays_find(&result->arrays, tally);
    return array ? array->units : NULL;
}

/* Zeroed if there is none. */
static ArrayAxis find_axis(const TurbidResult *result, const char *tally, size_t index) {
    const NamedArray *array = arrays_find(&result->arrays, tally);
    return array ? array_axis(&result->result, array, index) : (ArrayAxis){0};
}

const char *turbid_tally_axis(const TurbidResult *result, const char *tally, size_t axis, size_t *bins) {
    const ArrayAxis found = find_axis(result, tally, axis);
    *bins = found.size;
    return found.name;
}

const char *turbid_tally_axis_units(const TurbidResult *result, const char *tally, size_t axis) {
    return find_axis(result, tally, axis).units;
}

double turbid_tally_centre(const TurbidResult *result, const char *tally, size_t axis, size_t bin) {
    const ArrayAxis found = find_axis(result, tally, axis);
    double number;
    if (bin >= found.size) return NAN;
    if (found.key) return found.key->is_numeric && parse_real(found.key->values[bin], &number) ? number : NAN;
    if (found.tissues) return (double)found.tissues[bin].label;
    return found.bins.bins ? axis_center(&found.bins, bin) : found.first + (double)bin;
}

double turbid_tally_edge(const TurbidResult *result, const char *tally, size_t axis, size_t bin) {
    const ArrayAxis found = find_axis(result, tally, axis);
    return found.has_edges && bin <= found.size ? axis_edge(&found.bins, bin) : NAN;
}

const char *turbid_tally_label(const TurbidResult *result, const char *tally, size_t axis, size_t bin) {
    const ArrayAxis found = find_axis(result, tally, axis);
    if (bin >= found.size) return NULL;
    if (found.key && !found.key->is_numeric) return found.key->values[bin];
    return found.label ? found.label(&result->result.scene, bin) : NULL;
}

const char *turbid_sweep_key(const TurbidResult *result, size_t key, size_t *axis) {
    const SweepGrid *grid = result_grid(&result->result);
    if (key >= grid->key_count) return NULL;
    *axis = grid->keys[key].axis;
    return grid->keys[key].name;
}

const char *turbid_sweep_value(const TurbidResult *result, size_t key, size_t place) {
    const SweepGrid *grid = result_grid(&result->result);
    return key < grid->key_count && place < grid->sizes[grid->keys[key].axis] ? grid->keys[key].values[place]
                                                                              : NULL;
}

static bool read_records(const TurbidResult *result, const NamedArray *array, Range elements, double *values,
                         TurbidError *error) {
    const RecordColumn *column = &RECORD_COLUMNS[array->field];
    TRY(record_table_read(&(RecordTable){&result->result, result->file, array->detector}, column, elements,
                          values, error));
    /* Whole numbers have come as uint64_t, and are converted in place. */
    for (uint64_t i = 0, whole; column->is_whole && i < range_size(elements); i++) {
        memcpy(&whole, &values[i], sizeof whole);
        values[i] = (double)whole;
    }
    return true;
}

static bool read_grating(TurbidResult *result, const NamedArray *array, Range elements, double *values,
                         double *errors, TurbidError *error) {
    TRY(result_handle_load_points(result, error));
    for (uint64_t i = elements.first; i < elements.end; i++) {
        const Estimate estimate = array_grating_estimate(&result->result, array, i);
        *values++ = estimate.mean;
        *errors++ = estimate.error;
    }
    return true;
}

static bool read_component(TurbidResult *result, const char *tally, Component component, size_t first,
                           size_t count, double *values, double *errors, TurbidError *error) {
    const NamedArray *array = arrays_find(&result->arrays, tally);
    if (!array) return refuse(error, "the result has no tally '%s'", tally);
    if (component >= tally_components(&array->series.tally))
        return refuse(error, "the tally %s has no frequencies, and so no phase", tally);
    if (first > array->size || count > array->size - first)
        return refuse(error, "cannot read %zu bins from number %zu: the tally %s has %" PRIu64, count, first,
                      tally, array->size);
    if (count == 0) return true;
    const Range bins = {first, first + count};
    const ResultSource source = result_handle_source(result);
    if (array->kind == ARRAY_SERIES)
        return source_read_series(&source, &array->series, component, bins, values, errors, error);
    if (array->kind == ARRAY_GRATING) return read_grating(result, array, bins, values, errors, error);
    for (size_t i = 0; i < count; i++) errors[i] = NAN;
    if (array->kind == ARRAY_RECORDS) return read_records(result, array, bins, values, error);
    return source_read_summary_array(&source, &array->summary, bins, values, errors, error);
}

bool turbid_tally_has_phase(const TurbidResult *result, const char *tally) {
    const NamedArray *array = arrays_find(&result->arrays, tally);
    return array && tally_components(&array->series.tally) > COMPONENT_PHASE;
}

bool turbid_tally_read(TurbidResult *result, const char *tally, size_t first, size_t count, double *mean,
                       double *standard_error, TurbidError *error) {
    return read_component(result, tally, COMPONENT_MEAN, first, count, mean, standard_error, error);
}

bool turbid_tally_read_phase(TurbidResult *result, const char *tally, size_t first, size_t count,
                             double *phase, double *standard_error, TurbidError *error) {
    return read_component(result, tally, COMPONENT_PHASE, first, count, phase, standard_error, error);
}

/* One of the detector's columns; NULL on failure. */
static const NamedArray *find_records(const TurbidResult *result, const char *detector, TurbidError *error) {
    char name[3 * NAME_SIZE];
    snprintf(name, sizeof name, "%s/records/weight", detector);
    const NamedArray *weights = arrays_find(&result->arrays, name);
    if (!weights)
        error_set(error, TURBID_BAD_INPUT, "the result has no records of a detector '%s'", detector);
    return weights;
}

bool turbid_records_of_point(TurbidResult *result, const char *detector, size_t point, size_t *first,
                             size_t *count, TurbidError *error) {
    const NamedArray *weights = find_records(result, detector, error);
    TRY(weights);
    const uint64_t points = scene_points(&result->result.scene);
    if (point >= points)
        return refuse(error, "there is no point %zu: the result has %" PRIu64, point, points);
    Range rows;
    TRY(record_table_point(&(RecordTable){&result->result, result->file, weights->detector}, point, &rows,
                           error));
    *first = rows.first;
    *count = range_size(rows);
    return true;
}

bool turbid_records_photons(TurbidResult *result, const char *detector, size_t first, size_t count,
                            uint64_t *photons, TurbidError *error) {
    const NamedArray *weights = find_records(result, detector, error);
    TRY(weights);
    if (first > weights->rows || count > weights->rows - first)
        return refuse(error, "cannot read %zu records from number %zu: the detector %s has %" PRIu64, count,
                      first, detector, weights->rows);
    const RecordColumn *column = RECORD_COLUMNS;
    while (column->word != RECORD_NUMBER) column++;
    const RecordTable table = {&result->result, result->file, weights->detector};
    return count == 0 || record_table_read(&table, column, (Range){first, first + count}, photons, error);
}
