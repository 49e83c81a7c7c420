/* The plane and the frame in which a scene is shown by default. */
#ifndef TURBID_ANALYSIS_VIEW_SCENE_FRAME_H
#define TURBID_ANALYSIS_VIEW_SCENE_FRAME_H

#include "scene/scene.h"

/* Along the world's x, y and z. */
typedef struct {
    double from[3], to[3];
    double body[2][3]; /* the lowest and highest coordinates of the tissue; infinite where it has no end */
    size_t normal;     /* of the plane that shows the optodes best */
    double level;      /* of that plane: at the first source, unless that misses the tissue */
} SceneFrame;

/* It holds the tissue and the optodes, but none so far away that the tissue would be a speck. */
SceneFrame scene_frame(const Scene *scene);

#endif
