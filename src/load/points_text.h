/* The points of a sweep as text, for other ranks and for the result. */
#ifndef TURBID_LOAD_POINTS_TEXT_H
#define TURBID_LOAD_POINTS_TEXT_H

#include "base/error.h"
#include "scene/sweep.h"

/* One YAML document for each. The caller frees it; NULL when memory runs out. */
char *points_to_yaml(const Sweep *sweep);
/* Gives a stored sweep its points, without their volumes. Cuts up `text`. */
bool points_from_yaml(const char *name, char *text, Sweep *sweep, TurbidError *error);

/* How points are made from their sweep's stored scene: as plain copies, or with the swept values set and then
 * read like a stored scene or like an input, which settles the defaults that it leaves open. */
typedef enum { POINTS_COPIED, POINTS_AS_STORED, POINTS_AS_INPUT } PointMaking;

/* Gives a stored sweep such points, in place of any that it had. They may not be those that ran, so check the
 * digest. */
bool points_from_keys(const char *name, const char *text, PointMaking making, Sweep *sweep,
                      TurbidError *error);
/* A hash of what the points are, whatever their seed and photon count. Empty when memory runs out. */
const char *points_digest(Sweep *sweep);

/* The same for one scene, as text that the caller frees, and without its limit of records. */
char *scene_identity(const Scene *scene);

#endif
