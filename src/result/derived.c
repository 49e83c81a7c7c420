#include "result/derived.h"

#include "h5/array.h"
#include "tally/block_table.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *derived_name(const Result *result) {
    const Scene *scene = &result->scene;
    if (!scene->tally_count || !is_derived(scene->tallies->quantity)) return "a convolution";
    return scene->tallies->quantity == QUANTITY_PRESSURE ? "a pressure" : "a temperature";
}

bool tally_values_create(TallyValues *values, const Tally *tally, TurbidError *error) {
    *values =
        (TallyValues){calloc(tally_bins(tally), sizeof(double)), calloc(tally_bins(tally), sizeof(double))};
    return (values->mean && values->error) || fail(error, "out of memory for the tally %s", tally->name);
}

void tally_values_free(TallyValues *values) {
    free(values->mean);
    free(values->error);
    *values = (TallyValues){0};
}

void derived_free(Derived *derived) {
    result_free(&derived->result);
    for (size_t i = 0; i < MAX_TALLIES; i++) tally_values_free(&derived->values[i]);
}

static void take_quanta(Scene *scene, BlockTable *table) {
    free(scene->quanta);
    scene->quanta = table->quanta;
    table->quanta = NULL;
}

bool scene_drop_squares(Scene *scene, TurbidError *error) {
    BlockTable table;
    const bool ok = table_of_scene(scene, &table) || fail(error, "out of memory");
    for (size_t i = 0; ok && i < table.count; i++)
        table.quanta[i] = strchr(table.blocks[i].name, '.') ? 0 : table.blocks[i].quantum;
    if (ok) take_quanta(scene, &table);
    block_table_free(&table);
    return ok;
}

static bool is_of_totals(const Block *block) {
    return !strchr(block->name, '/') ||
           strncmp(block->name, "balance/emission", strlen("balance/emission")) == 0;
}

/* Both tables have the totals' blocks, in the same order. */
static void copy_totals(const BlockTable *from, const Sums *sums, BlockTable *to, Sums *into) {
    const Block *source = from->blocks;
    for (size_t i = 0; i < to->count; i++) {
        const Block *target = &to->blocks[i];
        to->quanta[i] = target->quantum;
        if (!is_of_totals(target)) continue;
        while (strcmp(source->name, target->name) != 0) source++;
        to->quanta[i] = source->quantum;
        for (uint64_t k = 0; to->quanta[i] != 0 && k < block_size(target); k++)
            sums_add_at(into, target->first + k, sums_at(sums, source->first + k));
    }
}

bool totals_carry_over(const Result *from, Result *to, TurbidError *error) {
    BlockTable source = {0}, target = {0};
    const bool ok = ((table_of_scene(&from->scene, &source) && table_of_scene(&to->scene, &target)) ||
                     fail(error, "out of memory")) &&
                    sums_create(&to->sums, table_counters(&target), error);
    if (ok) {
        copy_totals(&source, &from->sums, &target, &to->sums);
        to->sums.items = from->sums.items;
        to->sums.batches = from->sums.batches;
        take_quanta(&to->scene, &target);
    }
    block_table_free(&source);
    block_table_free(&target);
    return ok;
}

bool derived_carry_over(const Result *from, Result *to, TurbidError *error) {
    if (!totals_carry_over(from, to, error)) return false;
    to->summary = from->summary;
    summary_drop_target(&to->summary);
    snprintf(to->summary.status, WORD_SIZE, STATUS_DERIVED);
    snprintf(to->summary.digest, WORD_SIZE, "none");
    to->ranges = calloc(from->range_count, sizeof *to->ranges);
    if (!to->ranges) return fail(error, "out of memory");
    to->range_count = from->range_count;
    memcpy(to->ranges, from->ranges, from->range_count * sizeof *to->ranges);
    return true;
}

static void fill(Container *file, const Tally *tally, const char *part, uint64_t count,
                 const double *values) {
    char path[3 * NAME_SIZE];
    snprintf(path, sizeof path, "/tallies/%s/%s", tally->name, part);
    const Array array = array_open(file, path, TYPE_DOUBLE);
    require(file, shape_elements(&array.shape) == count);
    array_write(file, &array, (Range){0, count}, values);
    release(file, array.dataset);
}

/* An ordinary result with empty tallies is written first, so that there is one writer of the layout. */
bool derived_write(const Derived *derived, const char *path, const char *name, TurbidError *error) {
    if (!result_write(&derived->result, path, name, error)) return false;
    Container file = container_update(path);
    const Scene *scene = &derived->result.scene;
    for (size_t i = 0; i < scene->tally_count && !file.failed; i++) {
        const Tally *tally = &scene->tallies[i];
        fill(&file, tally, "mean", tally_bins(tally), derived->values[i].mean);
        fill(&file, tally, "stderr", tally_bins(tally), derived->values[i].error);
        fill(&file, tally, "outside_mean", 1, &(double){NAN});
        fill(&file, tally, "outside_stderr", 1, &(double){NAN});
    }
    return container_close(&file) ||
           fail(error, "cannot write %s: %s", name, file.cause ? strerror(file.cause) : "HDF5 failed");
}
