#include "scene/tables.h"

#include "scene/sweep.h"

enum { SOURCE_TABLES = 5 };

static size_t table_count(const Scene *scene) {
    return scene->spectrum_count + scene->media_count + SOURCE_TABLES * scene->source_count +
           scene->detector_count;
}

static const NumberTable *given_phase(const Medium *medium) {
    if (medium->mie.is_given) return &medium->mie.sizes;
    return medium->scattering_matrix.rows ? &medium->scattering_matrix : &medium->phase_table;
}

static const NumberTable *table_at(const Scene *scene, size_t index) {
    if (index < scene->spectrum_count) return &scene->spectra[index].table;
    index -= scene->spectrum_count;
    if (index < scene->media_count) return given_phase(&scene->media[index]);
    index -= scene->media_count;
    if (index >= SOURCE_TABLES * scene->source_count)
        return &scene->detectors[index - SOURCE_TABLES * scene->source_count].irf;
    const Source *source = &scene->sources[index / SOURCE_TABLES];
    const NumberTable *tables[SOURCE_TABLES] = {&source->pattern, &source->orders, &source->profile,
                                                &source->values, &source->angles};
    return tables[index % SOURCE_TABLES];
}

TableTotals scene_table_totals(const Scene *scene) {
    TableTotals totals = {0};
    for (size_t i = 0; i < table_count(scene); i++) {
        const NumberTable *table = table_at(scene, i);
        totals.numbers += table->rows * table->columns;
        totals.rows += table->rows;
    }
    return totals;
}

bool scene_names_tables(const Scene *scene) {
    const TableTotals totals = scene_table_totals(scene);
    return totals.numbers + totals.rows > MAX_TABLE_ITEMS;
}

static bool list_named_tables(const Scene *scene, TableSet *set) {
    const size_t count = scene_names_tables(scene) ? table_count(scene) : 0;
    for (size_t i = 0; i < count; i++) {
        SharedTable *table = table_at(scene, i)->shared;
        if (table && !table_set_add(set, shared_table_share(table))) return false;
    }
    return true;
}

static bool list_of_point(const Sweep *sweep, uint64_t index, TableSet *set) {
    Scene point;
    const bool ok =
        sweep_make_point(sweep, index, &point, &(TurbidError){0}) && list_named_tables(&point, set);
    scene_free(&point);
    return ok;
}

bool scene_list_named_tables(const Scene *scene, bool with_points, TableSet *set) {
    TRY(list_named_tables(scene, set));
    if (!with_points || !scene->sweep || !sweep_has_points(scene->sweep)) return true;
    for (uint64_t i = 0; i < scene_points(scene); i++) TRY(list_of_point(scene->sweep, i, set));
    return true;
}
