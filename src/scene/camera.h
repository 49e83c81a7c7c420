/* Cameras, which give the tallies of the quantity `image`. */
#ifndef TURBID_SCENE_CAMERA_H
#define TURBID_SCENE_CAMERA_H

#include "scene/keys.h"

extern const Record CAMERA_RECORD;

/* Checks a tally's `camera` against its other keys, and gives it the axes of the pixels. */
bool camera_finish_tally(const Node *node, Tally *tally, TurbidError *error);
/* Refuses a camera that is not outside the tissue, and chooses the directions that were left out. */
bool cameras_place(const Node *root, Scene *scene, TurbidError *error);

/* As a round detector that catches light from any angle. */
Detector camera_lens(const Camera *camera);
/* The images among the scene's first tallies. */
uint32_t cameras_before(const Scene *scene, size_t tally);

#endif
