/* The parts of a geometry of voxels. docs/voxels.md describes the keys. */
#ifndef TURBID_GEOMETRY_VOXELS_KEYS_H
#define TURBID_GEOMETRY_VOXELS_KEYS_H

#include "geometry/common/keys.h"
#include "geometry/voxels/cut_writer.h"
#include "scene/turn.h"

/* In keys.c. */
extern const Key VOXELS_KEYS[];
extern const ValueType SIZE_VALUE;

/* In shapes.c. */
extern const Record SOLID_RECORD;

/* In paint.c. `tissue_of` is indexed by label. A shape also puts its medium's mua and mus into the volume's
 * maps. */
bool shapes_paint(const Reader *reader, const Node *list, const Geometry *geometry, const uint16_t *tissue_of,
                  CutWriter *writer);

/* In defaults.c. Refuses a position that was left at [0, 0, 0] where that lies on an edge of the box. */
bool voxels_check_default_points(const Node *root, const Scene *scene, TurbidError *error);

/* In frame.c. These do nothing without `frame: world`. The first sets the origin; the second comes when all
 * is read. */
bool frame_place_volume(const Reader *reader, const Node *node, Geometry *geometry);
bool frame_turn_scene(const Node *node, Scene *scene, TurbidError *error);

/* In build.c. Completes the tissues and, unless the scene is a stored one, makes the volume. */
bool voxels_finish(const Reader *reader, const Node *node, Geometry *geometry);

#endif
