/* `snap: true` moves a source or detector to the outer surface. A stored scene has the new position and
 * direction, and `snapped_by` in place of `snap`, so reading it moves nothing again. */
#ifndef TURBID_SCENE_SNAP_H
#define TURBID_SCENE_SNAP_H

#include "scene/reader.h"

// clang-format off
#define SNAP_KEYS(Owner, wants_snap, is_snapped) \
    {"snap", &SWITCH_VALUE, offsetof(Owner, snap.is_wanted), .is_written = (wants_snap)}, \
    {"snapped_by", &REAL_VALUE, offsetof(Owner, snap.distance), .most = 10 * MAX_LENGTH, .is_written = (is_snapped)}
// clang-format on

/* For the `finish` of a record that has SNAP_KEYS. */
bool snap_finish(const Reader *reader, const Node *node, Snap *snap);

/* Needs the geometry's bulk data. */
bool optodes_snap(const Node *root, Scene *scene, TurbidError *error);

#endif
