#include "run/identity.h"

#include "load/points_text.h"

#include <stdlib.h>
#include <string.h>

bool same_scene(const Scene *scene, const Scene *other) {
    char *text = scene_identity(scene), *other_text = scene_identity(other);
    const bool same = text && other_text && strcmp(text, other_text) == 0;
    free(other_text);
    free(text);
    return same && (!scene->sweep || strcmp(points_digest(scene->sweep), points_digest(other->sweep)) == 0);
}

bool same_gratings(const GratingSweep *gratings, const GratingSweep *other) {
    return other->text && strcmp(gratings->text, other->text) == 0;
}
