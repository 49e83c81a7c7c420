#include "result/estimates.h"

#include "base/threads.h"
#include "h5/writers.h"
#include "result/detected.h"
#include "result/scales.h"
#include "result/watch.h"

#include <stdio.h>
#include <stdlib.h>

/* Walks through the points of a sweep: once for the whole balance, and once for each other array. Each
 * thread has one, and they lie in a row. The first speaks for all, and alone may use the file. */
typedef struct {
    Container *file;
    uint32_t threads;
    const Result *result;
    const SweepGrid *grid; /* may be NULL */
    Parts parts;
    Series *all; /* those of the result's own scene */
    size_t series_count;
    SummaryArray *summaries;
    size_t summary_count;
    /* The point that is being written. */
    uint64_t point;
    const Scene *scene;
    Scene made; /* what `scene` points to in a sweep */
    Layout layout;
    Sums sums;
    Series *list; /* NULL until move_to_series needs it */
    bool failed;
} Cursor;

/* What one or two arrays hold. */
typedef struct Subject {
    /* Gives the elements `span` of the cursor's point. */
    void (*fill)(const Cursor *at, const struct Subject *subject, Range span, double *values, double *errors);
    size_t index; /* of a series */
    Component component;
    const SummaryArray *summary;
    bool is_sparse; /* the bins of a tally, without a sweep, of which only the non-zero ones need writing */
} Subject;

static void move_to(Cursor *at, uint64_t point) {
    if (at->point == point) return;
    at->point = point;
    free(at->list);
    at->list = NULL;
    if (at->grid) {
        scene_free(&at->made);
        const bool is_made = scene_point_make(&at->result->scene, point, &at->made, &(TurbidError){0});
        at->failed |= !is_made;
        at->scene = is_made ? &at->made : &at->result->scene;
    }
    at->layout = layout_of(at->scene);
    at->sums = point_sums(&at->result->scene, &at->parts, &at->result->sums, point);
}

/* As move_to, and lists the point's series, which the totals do not need. */
static void move_to_series(Cursor *at, uint64_t point) {
    move_to(at, point);
    if (!at->list) at->list = series_list_for_layout(at->scene, &at->layout, &(size_t){0});
    at->failed |= !at->list;
}

/* Fills some elements of the chunk that starts at `first`. */
typedef void Filler(Cursor *at, void *context, uint64_t first, Range elements);

static void fill_on_threads(Cursor *at, Filler *fill, void *context, Range chunk) {
    enum { LEAST_SHARED = 256 };
    const uint32_t threads = range_size(chunk) < LEAST_SHARED ? 1 : at->threads;
#pragma omp parallel for num_threads(threads)
    for (uint32_t i = 0; i < threads; i++)
        fill(&at[i], context, chunk.first, thread_share(chunk, i, threads));
    for (uint32_t i = 0; i < threads; i++) require(at->file, !at[i].failed);
}

/* Whether the values, or the errors, are NaN in place of 0 in bins that no light reached. */
static bool is_nan_in_the_dark(const Cursor *at, const Subject *subject, bool of_errors) {
    const Sums *sums = &at->sums;
    return subject->is_sparse && (subject->component == COMPONENT_PHASE ||
                                  (of_errors && (sums->batches < 2 || sums->squared < sums->counters)));
}

/* Whether a chunk may be left unwritten. */
static bool is_dark(const Cursor *at, const Subject *subject, Range bins) {
    if (!subject->is_sparse) return false;
    const Series *series = &at->list[subject->index];
    const uint64_t first = bin_counter(&series->tally, &series->layout, bins.first);
    const uint64_t last = bin_counter(&series->tally, &series->layout, bins.end - 1);
    return !range_size(nonzero_run(at->sums.nonzero, first,
                                   last + (series->layout.width > 1 ? TRANSFORM_PARTS : 1))) &&
           are_zero_in_the_dark(&series->tally, &series->layout, &at->sums, bins);
}

typedef struct {
    const Subject *subject;
    uint64_t each; /* the elements of one point */
    Cursor *cursors;
    uint32_t writers;        /* a single one shares each chunk among the threads */
    double *values, *errors; /* of a chunk */
} Filling;

static void fill_subject(Cursor *at, void *context, uint64_t first, Range elements) {
    const Filling *filling = context;
    const uint64_t each = filling->each;
    for (uint64_t next = elements.first, end = 0; next < elements.end && !at->failed; next = end) {
        const uint64_t start = next / each * each;
        end = start + each < elements.end ? start + each : elements.end;
        move_to_series(at, next / each);
        if (at->list)
            filling->subject->fill(at, filling->subject, (Range){next - start, end - start},
                                   filling->values + (next - first), filling->errors + (next - first));
    }
}

static bool make_chunk(void *context, uint32_t writer, Range chunk, void *const values[]) {
    Filling filling = *(const Filling *)context;
    Cursor *at = &filling.cursors[writer];
    filling.values = values[0];
    filling.errors = values[1];
    move_to_series(at, chunk.first / filling.each);
    if (at->failed || is_dark(at, filling.subject, chunk)) return false;
    if (filling.writers == 1)
        fill_on_threads(at, fill_subject, &filling, chunk);
    else
        fill_subject(at, &filling, chunk.first, chunk);
    return !at->failed;
}

/* Without a second name, only the values are written. */
static void write_arrays(Cursor *at, const Axes *axes, const char *const names[2], const char *units,
                         const Subject *subject) {
    Container *file = at->file;
    const size_t count = names[1] ? 2 : 1;
    Array arrays[2];
    for (size_t i = 0; i < count; i++)
        arrays[i] = quantity_create(file, axes, names[i], units, is_nan_in_the_dark(at, subject, i));
    const uint64_t elements = shape_elements(&axes->shape);
    Filling filling = {subject, elements / scene_points(&at->result->scene), at,
                       .writers = array_writers(file, arrays, at->threads)};
    arrays_write_made(file, arrays, count, filling.writers, (ChunkMaker){&filling, make_chunk});
    for (uint32_t i = 0; i < at->threads; i++) require(file, !at[i].failed);
    for (size_t i = 0; i < count; i++) release(file, arrays[i].dataset);
}

static void put(Estimate estimate, double *value, double *error) {
    *value = estimate.mean;
    *error = estimate.error;
}

static void fill_bins(const Cursor *at, const Subject *subject, Range span, double *values, double *errors) {
    series_estimate(&at->list[subject->index], &at->sums, subject->component, span, values, errors);
}

static Series outside_of(const Series *series) {
    Series outside = {0};
    outside_tally(&series->tally, &series->layout, &outside.tally, &outside.layout);
    return outside;
}

static void fill_outside(const Cursor *at, const Subject *subject, Range span, double *values,
                         double *errors) {
    const Series outside = outside_of(&at->list[subject->index]);
    series_estimate(&outside, &at->sums, subject->component, span, values, errors);
}

static void fill_summary_array(const Cursor *at, const Subject *subject, Range span, double *values,
                               double *errors) {
    for (uint64_t i = span.first; i < span.end; i++)
        put(summary_array_estimate(subject->summary, at->scene, &at->layout, &at->sums, i), values++,
            errors++);
}

/* The axes of a group that `part` has too. It borrows them. */
static Axes axes_within(const Cursor *at, const Axes *axes, const Tally *whole, const Tally *part) {
    Axes within = *axes;
    within.shape.rank = at->grid ? (int)at->grid->axis_count : 0;
    int place = within.shape.rank;
    for (AxisKind kind = 0; kind < AXIS_KINDS; kind++) {
        if (part->axes[kind].bins) {
            within.scales[within.shape.rank] = axes->scales[place];
            within.shape.sizes[within.shape.rank++] = axes->shape.sizes[place];
        }
        if (whole->axes[kind].bins) place++;
    }
    return within;
}

static void write_component(Cursor *at, const Axes *axes, const char *prefix, const Tally *tally,
                            const Subject *subject) {
    char units[UNITS_SIZE] = PHASE_UNITS, names[2][NAME_SIZE];
    if (subject->component == COMPONENT_MEAN) tally_units(at->scene, tally, units);
    for (size_t i = 0; i < 2; i++)
        snprintf(names[i], NAME_SIZE, "%s%s", prefix, COMPONENT_DATASETS[subject->component][i]);
    write_arrays(at, axes, (const char *const[]){names[0], names[1]}, units, subject);
}

static void write_summary_array(Cursor *at, const Axes *axes, const SummaryArray *array) {
    write_arrays(at, axes, array->datasets, array->units, &(Subject){fill_summary_array, .summary = array});
}

/* What a detector's group holds beside its power. */
static void write_readings(Cursor *at, const Axes *axes, size_t detector) {
    for (const SummaryArray *array = at->summaries; array < at->summaries + at->summary_count; array++)
        if (array->kind == OF_PACKETS && array->index == detector) write_summary_array(at, axes, array);
    if (at->result->scene.records) write_records(at->file, axes->group, at->result, &at->layout, detector);
}

static void write_series(Cursor *at, size_t index) {
    const Series series = at->all[index], outside = outside_of(&series);
    Axes axes = axes_create(at->file, at->file->root, series.group, at->grid);
    axes_add_tally(at->file, &axes, &at->result->scene, &series.tally);
    const bool has_fields = is_adjoint(&series.tally);
    const bool is_sparse =
        at->sums.nonzero.blocks && !at->grid && index < at->scene->tally_count && !has_fields;
    const bool is_stored =
        !has_fields || (shape_elements(&axes.shape) <= MOST_STORED_PRODUCTS && !at->sums.remote);
    const Axes fewer = axes_within(at, &axes, &series.tally, &outside.tally);
    for (Component component = 0; is_stored && component < tally_components(&series.tally); component++) {
        write_component(at, &axes, "", &series.tally,
                        &(Subject){fill_bins, index, .component = component, .is_sparse = is_sparse});
        if (!series.is_reading && !has_fields)
            write_component(at, &fewer, "outside_", &outside.tally,
                            &(Subject){fill_outside, index, .component = component});
    }
    if (series.is_reading) write_readings(at, &axes, series.detector);
    axes_close(at->file, &axes);
}

/* The arrays of one total, and a chunk of each. */
typedef struct {
    Axes axes;
    Array arrays[2];
    double values[2][CHUNK_ELEMENTS];
} TotalArrays;

/* Making a point costs far more than estimating one of its totals, so all are written in one pass. */
static void fill_all_totals(Cursor *at, void *context, uint64_t first, Range points) {
    TotalArrays *totals = context;
    const size_t count = balance_count(&at->result->scene);
    for (uint64_t point = points.first; point < points.end && !at->failed; point++) {
        move_to(at, point);
        for (size_t total = 0; total < count; total++)
            put(balance_entry(at->scene, &at->layout, &at->sums, total),
                &totals[total].values[0][point - first], &totals[total].values[1][point - first]);
    }
}

static void fill_balance(Cursor *at, TotalArrays *totals, size_t count) {
    const Shape *shape = &totals->axes.shape;
    for (Range chunk = {0}; chunk.end < shape_elements(shape) && !at->file->failed;) {
        chunk = chunk_at(shape, chunk.end);
        fill_on_threads(at, fill_all_totals, totals, chunk);
        for (TotalArrays *total = totals; total < totals + count; total++)
            for (size_t i = 0; i < 2; i++) array_write(at->file, &total->arrays[i], chunk, total->values[i]);
    }
}

static void write_balance(Cursor *at) {
    Container *file = at->file;
    const size_t count = balance_count(at->scene);
    TotalArrays *totals = calloc(count, sizeof *totals);
    require(file, totals != NULL);
    if (!totals) return;
    const Handle group = group_create(file, file->root, "balance");
    for (TotalArrays *total = totals; total < totals + count; total++) {
        total->axes = axes_create(file, group, balance_name(at->scene, (size_t)(total - totals)), at->grid);
        for (size_t i = 0; i < 2; i++)
            total->arrays[i] =
                quantity_create(file, &total->axes, COMPONENT_DATASETS[COMPONENT_MEAN][i], "1", false);
    }
    fill_balance(at, totals, count);
    for (TotalArrays *total = totals; total < totals + count; total++) {
        for (size_t i = 0; i < 2; i++) release(file, total->arrays[i].dataset);
        axes_close(file, &total->axes);
    }
    release(file, group);
    free(totals);
}

static void write_summary_group(Cursor *at, const SummaryArray *array) {
    const Scene *scene = &at->result->scene;
    Axes axes = axes_create(at->file, at->file->root, array->group, at->grid);
    if (array->by_source)
        axes_add_tally(at->file, &axes, scene, &(Tally){.axes[AXIS_SOURCE] = scene_source_axis(scene)});
    const char *name = SUMMARY_AXIS_NAMES[array->axis];
    const uint64_t length = summary_array_length(array, scene);
    if (array->axis == BY_TISSUE) axes_add_tissues(at->file, &axes, scene);
    if (array->axis == BY_LAG)
        axes_add_numbers(at->file, &axes, name, "s", scene->detectors[array->index].lags, length);
    if (array->axis == BY_KEY) {
        const char *keys[MAX_DERIVATIVES];
        for (size_t i = 0; i < length; i++) keys[i] = scene->derivatives[i].key;
        axes_add_names(at->file, &axes, name, keys, length);
    }
    if (array->axis == BY_STOKES) axes_add_names(at->file, &axes, name, STOKES_NAMES, length);
    if (array->axis == BY_CHANNEL)
        axes_add_tally(at->file, &axes, scene, &(Tally){.axes[AXIS_DETECTOR] = counting_axis(length)});
    write_summary_array(at, &axes, array);
    axes_close(at->file, &axes);
}

enum { POINT_PHOTONS, POINT_PRECISION, POINT_IS_MET };

static void fill_point(const Cursor *at, const Subject *subject, Range span, double *values, double *errors) {
    (void)span;
    Summary summary = at->result->summary;
    if (subject->index != POINT_PHOTONS) watch_assess(at->scene, &at->sums, &summary);
    const double figures[] = {(double)at->sums.items, summary.precision_reached,
                              (double)summary.precision_met};
    put((Estimate){figures[subject->index], 0}, values, errors);
}

/* Of a sweep whose points may differ in their photons. */
static void write_points(Cursor *at) {
    static const char *const NAMES[] = {"photons", "precision_reached", "precision_met"};
    const bool has_target = at->result->summary.precision_target > 0;
    if (!has_target && at->result->sums.items == at->parts.items) return;
    Axes axes = axes_create(at->file, at->file->root, "points", at->grid);
    for (size_t i = 0; i <= (has_target ? POINT_IS_MET : POINT_PHOTONS); i++)
        write_arrays(at, &axes, (const char *const[]){NAMES[i], NULL}, "1",
                     &(Subject){fill_point, .index = i});
    axes_close(at->file, &axes);
}

static void write_all(Cursor *at) {
    Container *file = at->file;
    write_balance(at);
    if (at->grid) write_points(at);
    if (at->scene->roi_count) release(file, group_create(file, file->root, "regions"));
    release(file, group_create(file, file->root, "tallies"));
    if (at->scene->detector_count) release(file, group_create(file, file->root, "detectors"));
    for (size_t i = 0; i < at->series_count && !file->failed; i++)
        if (!at->all[i].is_total) write_series(at, i); /* write_balance has written the totals */
    for (const SummaryArray *array = at->summaries; array < at->summaries + at->summary_count; array++)
        if (array->kind != OF_TOTAL && array->kind != OF_PACKETS) write_summary_group(at, array);
}

static void with_cursor(Container *file, const Result *result, void (*write)(Cursor *at)) {
    const Scene *scene = &result->scene;
    Cursor start = {.file = file,
                    .threads = result->sums.counters > CHUNK_ELEMENTS ? result_threads(result) : 1,
                    .result = result,
                    .grid = scene->sweep ? &scene->sweep->grid : NULL,
                    .parts = parts_of(scene),
                    .point = UINT64_MAX,
                    .scene = scene};
    start.all = series_list(scene, &start.series_count);
    start.summaries = summary_arrays_list(scene, &start.summary_count);
    Cursor *at = calloc(start.threads, sizeof *at);
    for (uint32_t i = 0; at && i < start.threads; i++) at[i] = start;
    if (at) move_to_series(at, 0);
    require(file, at && start.all && start.summaries && !at->failed);
    if (at && !file->failed) write(at);
    for (uint32_t i = 0; at && i < start.threads; i++) {
        scene_free(&at[i].made);
        free(at[i].list);
    }
    free(at);
    free(start.all);
    free(start.summaries);
}

void estimates_write(Container *file, const Result *result) { with_cursor(file, result, write_all); }
void balance_write(Container *file, const Result *result) { with_cursor(file, result, write_balance); }
