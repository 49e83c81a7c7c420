/* The diffraction by a grating, as a kind of result. Its items are the points of its sweep. */
#include "h5/array.h"
#include "result/efficiencies_read.h"
#include "result/exact.h"
#include "result/grating_file.h"
#include "result/grating_json.h"
#include "result/problem_type.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BOX_NUMBERS = sizeof(OrderBox) / sizeof(int32_t) };

static Problem held_by(const Result *result) { return grating_problem(&result->gratings); }

static void lend(Problem problem, Result *result) { result->gratings = *problem.gratings; }

static bool copy(Problem problem, Result *result, TurbidError *error) {
    (void)error;
    result->gratings = gratings_share(problem.gratings);
    return true;
}

static ProblemSize size(Problem problem) {
    const uint64_t points = problem.gratings->points;
    return (ProblemSize){
        .items = points, .counters = gratings_counters(problem.gratings), .parts = 1, .part_items = points};
}

static bool is_same(Problem problem, Problem other) {
    const GratingSweep *one = problem.gratings, *two = other.gratings;
    if (one->has_box && two->has_box && memcmp(&one->box, &two->box, sizeof one->box) != 0) return false;
    return strcmp(one->text, two->text) == 0;
}

static bool list_blocks(Problem problem, BlockTable *table) {
    const GratingSweep *gratings = problem.gratings;
    *table = (BlockTable){.count = gratings_blocks(gratings, NULL),
                          .parts = gratings->points,
                          .part_rows = 1,
                          .has_counts = true,
                          .points = gratings->points,
                          .quantum_rows = 1};
    if (!table_allocate(table)) return false;
    gratings_blocks(gratings, table->blocks);
    for (size_t i = 0; i < table->count; i++) table->quanta[i] = table->blocks[i].quantum;
    for (uint64_t item = 0; item < gratings->points; item++)
        table->owners[item] = gratings_point(gratings, item);
    return true;
}

static char *summary_json(const Result *result) { return gratings_summary_json(&result->summary); }

static void write_grating(Container *file, const Result *result, FileRole role) {
    write_problem_text(file, "grating", result->gratings.text);
    write_list(file, file->root, "exact/orders", TYPE_INT32, BOX_NUMBERS, &result->gratings.box, false);
    if (role == ROLE_RESULT) efficiencies_write(file, result);
}

static bool read_problem(ResultFile *file, Result *result, TurbidError *error) {
    GratingSweep *gratings = &result->gratings;
    Container *container = &file->container;
    char *text = read_text(container, "/grating");
    const bool ok = intact(file, "its grating", error) &&
                    gratings_create(grating_input_read_stored(file->path, text, error), gratings, error);
    free(text);
    if (!ok) return false;
    const Array box = array_open(container, "/exact/orders", TYPE_INT32);
    array_read(container, &box, (Range){0, BOX_NUMBERS}, &gratings->box);
    require(container, box_is_sound(gratings->box));
    gratings->has_box = true;
    release(container, box.dataset);
    return intact(file, "its orders", error);
}

static bool has_block(const BlockTable *table, const char *name) {
    for (size_t i = 0; i < table->count; i++)
        if (strcmp(table->blocks[i].name, name) == 0) return true;
    return false;
}

static bool open_sums(ResultFile *file, Result *result, TurbidError *error) {
    exact_read_blocks(file, result);
    TRY(intact(file, "its exact sums", error));
    result->gratings.lacks_truncation = !has_block(&file->map.stored, "truncation_error");
    exact_map_blocks(file, result);
    return intact(file, "its exact sums", error);
}

static bool verify_estimates(ResultFile *file, const Result *result, TurbidError *error) {
    (void)result;
    TRY(verify_part(file, "/orders", "its orders", error));
    return verify_part(file, "/totals", "its totals", error);
}

static void finish_merge(Result *merged) {
    const bool has_all = merged->sums.items >= merged->gratings.points;
    snprintf(merged->summary.status, WORD_SIZE, has_all ? STATUS_DONE : STATUS_UNFINISHED);
}

const ProblemType GRATING_TYPE = {
    .dataset = "grating",
    .words = {.input = "input", .items = "points", .contents = "a grating's efficiencies"},
    .held_by = held_by,
    .lend = lend,
    .copy = copy,
    .size = size,
    .is_same = is_same,
    .list_blocks = list_blocks,
    .summary_json = summary_json,
    .write = write_grating,
    .read_problem = read_problem,
    .open_sums = open_sums,
    .verify_estimates = verify_estimates,
    .finish_merge = finish_merge,
};
