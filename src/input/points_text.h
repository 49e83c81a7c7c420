/* The points of a sweep as text, for other ranks and for the result. */
#ifndef TURBID_INPUT_POINTS_TEXT_H
#define TURBID_INPUT_POINTS_TEXT_H

#include "base/error.h"
#include "scene/sweep.h"

/* One YAML document for each. The caller frees it; NULL when memory runs out. */
char *points_to_yaml(const Sweep *sweep);
/* Gives a stored sweep its points, without their volumes. Cuts up `text`. */
bool points_from_yaml(const char *name, char *text, Sweep *sweep, TurbidError *error);
/* The same from the text of the stored scene, in place of any points that it had. Each is the first point
 * with the swept values set, unless `sets_values` is false. Defaults that followed those values are lost, so
 * check the digest. */
bool points_from_keys(const char *name, const char *text, bool sets_values, Sweep *sweep, TurbidError *error);
/* A hash of what the points are, whatever their seed and photon count. Empty when memory runs out. */
const char *points_digest(Sweep *sweep);

/* The same for one scene, as text that the caller frees, and without its limit of records. */
char *scene_identity(const Scene *scene);

#endif
