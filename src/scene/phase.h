/* Phase functions. A table's value is linear in the cosine between its rows. */
#ifndef TURBID_SCENE_PHASE_H
#define TURBID_SCENE_PHASE_H

#include "scene/scene.h"

double phase_table_cosine(const NumberTable *table, size_t row);
static inline double phase_table_value(const NumberTable *table, size_t row) {
    return table->values[table->columns * row + 1];
}
/* The integral over the cosine, from the row before to this one. */
double phase_table_part(const NumberTable *table, size_t row);
double phase_table_total(const NumberTable *table);

double medium_mean_cosine(const Medium *medium);

enum { MATRIX_RATIOS = 5 };
/* Whether it has `mie` or a `scattering_matrix`. */
bool medium_has_matrix(const Medium *medium);
/* S12, S22, S33, S34 and S44, each over S11, at a row of its phase_table. Zeros where S11 is zero. */
void medium_matrix(const Medium *medium, size_t row, double ratios[MATRIX_RATIOS]);
bool has_mie_media(const Scene *scene);

#endif
