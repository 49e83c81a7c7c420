/* The alias table of a source's cells, and their shapes. */
#include "scene/source_cells.h"
#include "transport/builder.h"

/* The first cell from `cell` on that has more than the mean light, or else at most that; `count` for none. */
static uint32_t next_cell(const Source *source, double scale, uint32_t cell, uint32_t count, bool is_bright) {
    while (cell < count && (source_cell_light(source, cell) * scale > 1) != is_bright) cell++;
    return cell;
}

/* Vose's construction, in one sweep: each dim cell's column is filled up from the current bright cell, which
 * counts as dim once it has less than a column left. What is left at the end is rounding. */
static void fill_columns(const Source *source, uint32_t count, AliasColumn *columns) {
    const double scale = count / source_total_light(source);
    for (uint32_t i = 0; i < count; i++) columns[i] = (AliasColumn){1, i};
    uint32_t bright = next_cell(source, scale, 0, count, true);
    if (bright == count) return;
    double left = source_cell_light(source, bright) * scale;
    for (uint32_t dim = next_cell(source, scale, 0, count, false); dim < count;
         dim = next_cell(source, scale, dim + 1, count, false)) {
        columns[dim] = (AliasColumn){(float)(source_cell_light(source, dim) * scale), bright};
        left -= 1 - source_cell_light(source, dim) * scale;
        for (uint32_t next; left < 1 && (next = next_cell(source, scale, bright + 1, count, true)) < count;) {
            columns[bright] = (AliasColumn){(float)left, next};
            left += source_cell_light(source, next) * scale - 1;
            bright = next;
        }
    }
}

static bool add_ramps(const Builder *builder, const NumberTable *profile, CellsModel *cells) {
    float(*ramps)[2] = builder_add(builder, &cells->shapes, cells->count, sizeof *ramps);
    for (uint32_t i = 0; ramps && i < cells->count; i++) {
        double ramp[2];
        profile_ramp(profile, i, ramp);
        for (size_t end = 0; end < 2; end++) ramps[i][end] = (float)ramp[end];
    }
    return ramps != NULL;
}

static bool add_corners(const Builder *builder, const NumberTable *table, CellsModel *cells) {
    float(*corners)[CORNER_NUMBERS] = builder_add(builder, &cells->shapes, cells->count, sizeof *corners);
    for (size_t i = 0; corners && i < CORNER_NUMBERS; i++)
        for (size_t cell = 0; cell < cells->count; cell++)
            corners[cell][i] = (float)table->values[(1 + i) * table->columns + cell];
    return corners != NULL;
}

bool add_cells(const Builder *builder, const Source *source, CellsModel *cells) {
    *cells = (CellsModel){.count = (uint32_t)source_cell_count(source), .spare_bits = 31};
    if (!cells->count) return true;
    while (cells->count - 1 > UINT32_MAX >> cells->spare_bits) cells->spare_bits--;
    AliasColumn *columns = builder_add(builder, &cells->columns, cells->count, sizeof *columns);
    if (!columns) return false;
    fill_columns(source, cells->count, columns);
    if (source->profile.rows) return add_ramps(builder, &source->profile, cells);
    return source->cells != CELLS_TETRAHEDRA || add_corners(builder, &source->values, cells);
}
