/* The kernel's axes are a volume's. A scene that is given in the world coordinates of an affine is turned
 * about the point 0 until the two agree, and what users read is turned back. */
#ifndef TURBID_SCENE_TURN_H
#define TURBID_SCENE_TURN_H

#include "scene/scene.h"

typedef struct {
    double axes[3][3]; /* the direction of each of the array's axes in the world */
} Turn;
#define NO_TURN ((Turn){{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}})

/* The rotation or reflection in a geometry's affine, which must have no shear. */
Turn turn_of_affine(const Geometry *geometry);
/* While a scene is read: the directions of the array's axes, in the frame of the input's positions. */
Turn frame_turn(const Geometry *geometry);
/* From the coordinates that a scene is kept in to those it was given in. NO_TURN without `frame: world`. */
Turn scene_turn(const Scene *scene);

/* For positions and directions alike. */
void turn_to_array(const Turn *turn, double vector[3]);
void turn_to_world(const Turn *turn, double vector[3]);

typedef struct {
    size_t axis; /* 0 for x */
    bool is_reversed;
} Heading;

/* The world's axis that lies nearest to one of the array's. No two get the same. */
Heading turn_heading(const Turn *turn, size_t array_axis);
/* False for a turn that only swaps and flips the axes. */
bool turn_is_oblique(const Turn *turn);

/* An axis of a tally in the scene's own coordinates, in which it may descend. */
typedef struct {
    const char *name;
    AxisKind kind;
    Axis axis;
    bool counts_voxels; /* from 0, since the world's axes are oblique to the array's */
} ShownAxis;

ShownAxis shown_axis(const Scene *scene, const Tally *tally, AxisKind kind);

#endif
