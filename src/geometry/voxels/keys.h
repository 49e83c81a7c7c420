/* The parts of a geometry of voxels. docs/voxels.md describes the keys. */
#ifndef TURBID_GEOMETRY_VOXELS_KEYS_H
#define TURBID_GEOMETRY_VOXELS_KEYS_H

#include "config/keys.h"
#include "scene/turn.h"

/* In voxel_keys.c. The last is for a key that voxels_finish reads itself. */
extern const ValueType SIZE_VALUE, SPACING_VALUE, WALLS_VALUE, LABELS_VALUE, FILL_VALUE, AFFINE_VALUE,
    DIGEST_VALUE, TEXT_VALUE;

/* In shapes.c. Painting goes by the centres of voxels; `tissue_of` is indexed by label. A shape also
 * puts its medium's mua and mus into the maps that the image has. */
extern const Record SOLID_RECORD;
bool shapes_paint(const Reader *reader, const Node *list, const Geometry *geometry, const uint16_t *tissue_of,
                  const Image *image);

/* In image.c. Adds to the image what the keys' files hold, and to the geometry their size, spacing and
 * affine. */
bool image_read(const Reader *reader, const Node *node, Image *image, Geometry *geometry);

/* In frame.c. The directions of the array's axes, in the frame of the input's positions. */
Turn frame_turn(const Geometry *geometry);
/* These do nothing without `frame: world`. The first sets the origin; the second comes when all is read. */
bool frame_place_volume(const Reader *reader, const Node *node, Geometry *geometry);
bool frame_turn_scene(const Node *node, Scene *scene, TurbidError *error);

/* In voxels.c. Completes the tissues and, unless the scene is a stored one, makes the volume. */
bool voxels_finish(const Reader *reader, const Node *node, Geometry *geometry);

#endif
