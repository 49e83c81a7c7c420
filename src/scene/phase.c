#include "scene/phase.h"

#include "scene/angle.h"

double phase_table_cosine(const NumberTable *table, size_t row) {
    const bool has_cosines = fabs(table->values[0]) == 1;
    const double first = table->values[table->columns * row];
    return has_cosines ? first : 1 - versine_of_degrees(first);
}

double phase_table_part(const NumberTable *table, size_t row) {
    return fabs(phase_table_cosine(table, row) - phase_table_cosine(table, row - 1)) *
           (phase_table_value(table, row - 1) + phase_table_value(table, row)) / 2;
}

double phase_table_total(const NumberTable *table) {
    double total = 0;
    for (size_t row = 1; row < table->rows; row++) total += phase_table_part(table, row);
    return total;
}

double medium_mean_cosine(const Medium *medium) {
    const NumberTable *table = &medium->phase_table;
    if (!table->rows) return (1 - medium->weight2) * medium->g + medium->weight2 * medium->g2;
    double moment = 0;
    for (size_t row = 1; row < table->rows; row++) {
        const double from = phase_table_cosine(table, row - 1), to = phase_table_cosine(table, row);
        moment += fabs(to - from) / 6 *
                  (phase_table_value(table, row - 1) * (2 * from + to) +
                   phase_table_value(table, row) * (from + 2 * to));
    }
    return moment / phase_table_total(table);
}

bool medium_has_matrix(const Medium *medium) { return medium->matrix_ratios.rows; }

void medium_matrix(const Medium *medium, size_t row, double ratios[MATRIX_RATIOS]) {
    for (size_t i = 0; i < MATRIX_RATIOS; i++)
        ratios[i] = medium->matrix_ratios.values[MATRIX_RATIOS * row + i];
}

bool has_mie_media(const Scene *scene) {
    for (size_t i = 0; i < scene->media_count; i++)
        if (scene->media[i].mie.is_given) return true;
    return false;
}
