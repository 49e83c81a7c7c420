#include "api/arrays.h"

#include "scene/geometry_kind.h"
#include "scene/swept_units.h"
#include "scene/turn.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* As in a grating's file. The first five have the axes m and n. */
enum {
    ORDERS_REFLECTED,
    ORDERS_TRANSMITTED,
    ORDERS_Q,
    ORDERS_U,
    ORDERS_V,
    ALL_REFLECTED,
    ALL_TRANSMITTED,
    TRUNCATION_ERROR,
    HIGHEST_ORDER,
    GRATING_ARRAYS
};
static const char *const GRATING_NAMES[GRATING_ARRAYS] = {"orders/reflected",
                                                          "orders/transmitted",
                                                          "orders/q",
                                                          "orders/u",
                                                          "orders/v",
                                                          "totals/reflected",
                                                          "totals/transmitted",
                                                          "totals/truncation_error",
                                                          "totals/highest_order"};

const SweepGrid *result_grid(const Result *result) {
    static const SweepGrid NO_SWEEP;
    if (result->kind == PROBLEM_GRATING) return grating_input_grid(result->gratings.input);
    return result->scene.sweep ? &result->scene.sweep->grid : &NO_SWEEP;
}

static const char *source_label(const Scene *scene, size_t place) {
    return entry_name(scene, AXIS_SOURCE, place);
}
static const char *detector_label(const Scene *scene, size_t place) {
    return entry_name(scene, AXIS_DETECTOR, place);
}
static const char *stokes_label(const Scene *scene, size_t place) {
    return entry_name(scene, AXIS_STOKES, place);
}
static const char *medium_label(const Scene *scene, size_t place) {
    return scene_region_medium(scene, place)->name;
}
static const char *key_label(const Scene *scene, size_t place) { return scene->derivatives[place].key; }
static const char *component_label(const Scene *scene, size_t place) {
    (void)scene;
    return AXIS_NAMES[AXIS_X + place];
}

static ArrayAxis tally_axis(const Scene *scene, const Tally *tally, size_t index) {
    for (AxisKind kind = 0; kind < AXIS_KINDS; kind++) {
        if (!tally->axes[kind].bins || index-- > 0) continue;
        const ShownAxis shown = shown_axis(scene, tally, kind);
        ArrayAxis axis = {shown.name, "", shown.axis.bins, .bins = shown.axis, .has_edges = !is_listed(kind)};
        if (kind == AXIS_ELEMENT) return (ArrayAxis){shown.name, "1", .size = shown.axis.bins};
        if (is_named(kind))
            axis.label = kind == AXIS_SOURCE     ? source_label
                         : kind == AXIS_DETECTOR ? detector_label
                                                 : stokes_label;
        else
            axis.units = shown.counts_voxels ? "1" : axis_units(scene, shown.kind);
        return axis;
    }
    return (ArrayAxis){0};
}

static ArrayAxis order_axis(OrderBox box, size_t index) {
    if (index > 1) return (ArrayAxis){0};
    return (ArrayAxis){index ? "n" : "m", "1", (uint64_t)(box.last[index] - box.first[index]) + 1,
                       .first = box.first[index]};
}

static ArrayAxis medium_axis(const Scene *scene) {
    return (ArrayAxis){"medium", "", scene_region_count(scene), .label = medium_label,
                       .tissues = geometry_has_labels(&scene->geometry) ? scene->geometry.tissues : NULL};
}

static ArrayAxis summary_axis(const Scene *scene, const SummaryArray *array, size_t index) {
    if (array->by_source && index-- == 0)
        return (ArrayAxis){AXIS_NAMES[AXIS_SOURCE], "", scene->source_count, .label = source_label};
    if (index > 0 || array->axis == BY_NOTHING) return (ArrayAxis){0};
    if (array->axis == BY_TISSUE) return medium_axis(scene);
    const char *name = SUMMARY_AXIS_NAMES[array->axis];
    const uint64_t length = summary_array_length(array, scene);
    if (array->axis == BY_CHANNEL) return (ArrayAxis){name, "", length, .label = detector_label};
    if (array->axis == BY_STOKES) return (ArrayAxis){name, "", length, .label = stokes_label};
    if (array->axis == BY_KEY) return (ArrayAxis){name, "", length, .label = key_label};
    return (ArrayAxis){name, "s", length,
                       .bins = {length, .frequencies = scene->detectors[array->index].lags}};
}

static ArrayAxis records_axis(const Scene *scene, const NamedArray *array, size_t index) {
    const RecordColumn *column = &RECORD_COLUMNS[array->field];
    const uint64_t width = record_column_width(scene, column);
    if (index == 0) return (ArrayAxis){"record", "1", .size = array->rows};
    if (index == 1 && is_stokes_column(column))
        return (ArrayAxis){"parameter", "", width, .label = stokes_label};
    if (index == 1 && column->word == RECORD_PATHS) return medium_axis(scene);
    if (index == 1 && width > 1) return (ArrayAxis){"component", "", width, .label = component_label};
    return (ArrayAxis){0};
}

ArrayAxis array_axis(const Result *result, const NamedArray *array, size_t index) {
    if (array->kind == ARRAY_RECORDS) return records_axis(&result->scene, array, index);
    const SweepGrid *grid = result_grid(result);
    if (index < grid->axis_count) {
        const SweptKey *key = grid_axis_key(grid, (uint32_t)index);
        const char *units = result->kind == PROBLEM_GRATING ? "" : swept_key_units(&result->scene, key);
        return (ArrayAxis){key->name, units, grid->sizes[index], .key = key};
    }
    index -= grid->axis_count;
    if (array->kind == ARRAY_SERIES) return tally_axis(&result->scene, &array->series.tally, index);
    if (array->kind == ARRAY_SUMMARY) return summary_axis(&result->scene, &array->summary, index);
    return array->field <= ORDERS_V ? order_axis(result->gratings.box, index) : (ArrayAxis){0};
}

Estimate array_grating_estimate(const Result *result, const NamedArray *array, uint64_t element) {
    const GratingSweep *gratings = &result->gratings;
    const uint64_t each = array->field <= ORDERS_V ? box_orders(gratings->box) : 1;
    const uint64_t point = element / each;
    const Truncation truncation = gratings_truncation(gratings, &result->sums, point);
    const Efficiency part = array->field <= ORDERS_V
                                ? gratings_order(gratings, &result->sums, point, element % each)
                                : gratings_totals(gratings, &result->sums, point).total;
    switch (array->field) {
    case ORDERS_REFLECTED:
    case ALL_REFLECTED: return (Estimate){part.reflected, truncation.error};
    case ORDERS_TRANSMITTED:
    case ALL_TRANSMITTED: return (Estimate){part.transmitted, truncation.error};
    case ORDERS_Q:
    case ORDERS_U:
    case ORDERS_V: return (Estimate){part.polarization[array->field - ORDERS_Q], NAN};
    case TRUNCATION_ERROR: return (Estimate){truncation.error, NAN};
    default:
        return (Estimate){
            gratings->lacks_truncation || isnan(part.reflected) ? NAN : (double)truncation.orders, NAN};
    }
}

static bool reserve(ArrayList *list, size_t more, TurbidError *error) {
    NamedArray *items = reallocarray(list->items, list->count + more + 1, sizeof *items);
    if (!items) return fail(error, "out of memory");
    list->items = items;
    return true;
}

/* The list must have room. */
static void append(ArrayList *list, const Result *result, NamedArray array) {
    array.size = 1;
    for (size_t i = 0; array_axis(result, &array, i).name; i++)
        array.size *= array_axis(result, &array, i).size;
    list->items[list->count++] = array;
}

static bool list_grating(const Result *result, ArrayList *list, TurbidError *error) {
    TRY(reserve(list, GRATING_ARRAYS, error));
    for (size_t i = 0; i < GRATING_ARRAYS; i++) {
        NamedArray array = {ARRAY_GRATING, .units = "1", .field = i};
        snprintf(array.name, sizeof array.name, "%s", GRATING_NAMES[i]);
        append(list, result, array);
    }
    return true;
}

static bool list_series(const Result *result, ArrayList *list, TurbidError *error) {
    size_t count;
    Series *series = series_list(&result->scene, &count);
    const bool ok = series ? reserve(list, count, error) : fail(error, "out of memory");
    for (size_t i = 0; ok && i < count; i++) {
        NamedArray array = {ARRAY_SERIES, .series = series[i]};
        snprintf(array.name, sizeof array.name, "%s", series[i].name);
        tally_units(&result->scene, &series[i].tally, array.units);
        append(list, result, array);
    }
    free(series);
    return ok;
}

static bool list_summary(const Result *result, ArrayList *list, TurbidError *error) {
    size_t count;
    SummaryArray *arrays = summary_arrays_list(&result->scene, &count);
    const bool ok = arrays ? reserve(list, count, error) : fail(error, "out of memory");
    for (size_t i = 0; ok && i < count; i++) {
        NamedArray array = {ARRAY_SUMMARY, .summary = arrays[i]};
        snprintf(array.name, sizeof array.name, "%s", arrays[i].name);
        snprintf(array.units, sizeof array.units, "%s", arrays[i].units);
        append(list, result, array);
    }
    free(arrays);
    return ok;
}

static bool list_records(const RecordTable *table, ArrayList *list, TurbidError *error) {
    const Scene *scene = &table->result->scene;
    NamedArray array = {ARRAY_RECORDS, .detector = table->detector};
    TRY(record_table_rows(table, &array.rows, error));
    TRY(reserve(list, RECORD_COLUMN_COUNT, error));
    for (; array.field < RECORD_COLUMN_COUNT; array.field++) {
        const RecordColumn *column = &RECORD_COLUMNS[array.field];
        if (!has_record_column(scene, column)) continue;
        if (column->word == RECORD_NUMBER) continue; /* a double cannot hold every photon's number */
        snprintf(array.name, sizeof array.name, "%s/records/%s", scene->detectors[table->detector].name,
                 column->name);
        snprintf(array.units, sizeof array.units, "%s", record_column_units(scene, column));
        append(list, table->result, array);
    }
    return true;
}

bool arrays_list(const Result *result, ResultFile *file, ArrayList *list, TurbidError *error) {
    *list = (ArrayList){0};
    TRY(result->kind == PROBLEM_GRATING ? list_grating(result, list, error)
                                        : list_series(result, list, error));
    list->first_of_summary = list->count;
    if (result->kind == PROBLEM_TRANSPORT && !summary_is_derived(&result->summary))
        TRY(list_summary(result, list, error));
    list->first_of_records = list->count;
    if (!result->scene.records || !summary_is_done(&result->summary)) return true;
    for (size_t i = 0; i < result->scene.detector_count; i++)
        TRY(list_records(&(RecordTable){result, file, i}, list, error));
    return true;
}

const NamedArray *arrays_find(const ArrayList *list, const char *name) {
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->items[i].name, name) == 0) return &list->items[i];
    return NULL;
}
