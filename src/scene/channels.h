/* The pairs of a source and a detector that a scene wants. */
#ifndef TURBID_SCENE_CHANNELS_H
#define TURBID_SCENE_CHANNELS_H

#include "scene/keys.h"

extern const ValueType CHANNELS_VALUE;

/* Its channels, or without any every pair, with the detectors fastest. A pair's source is 0 unless the
 * sources are separate. */
size_t scene_pair_count(const Scene *scene);
Pair scene_pair(const Scene *scene, size_t index);
bool scene_wants_pair(const Scene *scene, Pair pair);

#endif
