/* A medium's `phase_table` and `scattering_matrix`. The owner of both is a Medium. */
#ifndef TURBID_SCENE_PHASE_KEYS_H
#define TURBID_SCENE_PHASE_KEYS_H

#include "scene/keys.h"

extern const ValueType PHASE_TABLE_VALUE;
/* It also gives the medium its phase_table and matrix_ratios. */
extern const ValueType SCATTERING_MATRIX_VALUE;

#endif
