/* The axes that tallies and detectors both have. */
#ifndef TURBID_SCENE_AXIS_KEYS_H
#define TURBID_SCENE_AXIS_KEYS_H

#include "scene/keys.h"

extern const Record LINEAR_AXIS_RECORD;

/* `axis` is the offset of an Axis in its owner. */
#define FREQUENCIES_KEY(word, axis)                                                                          \
    .name = (word), .value = &REALS_VALUE, .offset = (axis) + offsetof(Axis, frequencies),                   \
    .count_offset = (axis) + offsetof(Axis, bins), .most = 1e9, .most_count = MAX_FREQUENCIES

bool check_frequencies(const Axis *axis, const Node *list, TurbidError *error);

#endif
