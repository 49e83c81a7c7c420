/* The keys that geometries with labels share. */
#ifndef TURBID_GEOMETRY_COMMON_KEYS_H
#define TURBID_GEOMETRY_COMMON_KEYS_H

#include "scene/keys.h"

extern const ValueType LABELS_VALUE, DIGEST_VALUE;
/* For the names of files and datasets, which the loader takes from their nodes. */
extern const ValueType TEXT_VALUE;
bool has_digest(const void *geometry);

#define LABELS_KEY                                                                                           \
    "labels", &LABELS_VALUE, offsetof(Geometry, tissues), .count_offset = offsetof(Geometry, tissue_count)
#define DIGEST_KEY KEY(Geometry, digest, DIGEST_VALUE), .is_written = has_digest

/* Refuses a volume whose digest is not the one that the scene gives. */
bool take_digest(const Node *node, Geometry *geometry, TurbidError *error);
/* Takes the volume, digest and tissues of a scene that was read before. */
bool share_volume(const Geometry *twin, Geometry *geometry, TurbidError *error);

#endif
