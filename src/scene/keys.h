/* What the tables of a scene's keys have in common. */
#ifndef TURBID_SCENE_KEYS_H
#define TURBID_SCENE_KEYS_H

#include "scene/reader.h"

#define COORDINATE .least = -MAX_LENGTH, .most = MAX_LENGTH
#define REFRACTIVE_INDEX .least = MIN_INDEX, .most = MAX_INDEX
/* Of a radius or a bin: single precision must hold its square and its inverse. */
#define MIN_SIZE 1e-9
#define SIZE .least = MIN_SIZE, .most = MAX_LENGTH

/* Like KEY, for a field of the struct `Own` that a kind keeps in its owner's OwnData. */
#define OWN_KEY(Owner, Own, field, type)                                                                     \
    .name = #field, .value = &(type), .offset = offsetof(Owner, own) + offsetof(Own, field)

extern const ValueType MEDIUM_VALUE; /* the size_t index of a medium, given by its name */
/* These only write, since a sweep's keys are taken out of the tree before a scene is read. */
extern const ValueType SWEEP_VALUE, REUSE_PATHS_VALUE, SHARED_PLACES_VALUE;

extern const Record MEDIUM_RECORD, GEOMETRY_RECORD, SOURCE_RECORD, DETECTOR_RECORD, TALLY_RECORD, ROI_RECORD;

/* The node of one of the scene's sources. */
static inline const Node *source_node(const Node *root, const Source *source) {
    return *source->name ? node_find(node_find(root, "sources"), source->name) : node_find(root, "source");
}

#endif
