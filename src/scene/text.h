/* Scenes and the points of sweeps as YAML text, for the result and for other ranks. */
#ifndef TURBID_SCENE_TEXT_H
#define TURBID_SCENE_TEXT_H

#include "base/error.h"
#include "config/document.h"
#include "scene/geometry_kind.h"
#include "scene/sweep.h"
#include "scene/table_set.h"

/* The scene with every default spelt out. Reading it back gives the same scene to the bit, and equal scenes
 * give equal text. The caller frees it; NULL when memory runs out. */
char *scene_to_yaml(const Scene *scene);
/* The same without the seed, the photon count, the limit of records and the thermal keys: equal for runs that
 * may be merged. */
char *scene_identity(const Scene *scene);
/* For two scenes of one identity. */
bool scenes_have_same_heat(const Scene *one, const Scene *other);

/* Reads the text of scene_to_yaml. It opens no file, and leaves a geometry without its volume and a sweep
 * without its points. `geometries` is GEOMETRY_KINDS. `tables` has those that the scene and its points name
 * by their digests, or is NULL. `name` stands for the text in messages. After a failure the scene is zeroed.
 */
bool stored_scene_read(const char *name, const char *text, const GeometryKind *const *geometries,
                       const TableSet *tables, Scene *scene, TurbidError *error);
/* The same, but as an input that names no file: defaults are chosen, and shapes are painted into a volume. */
bool plain_scene_read(const char *name, const char *text, const GeometryKind *const *geometries,
                      const TableSet *tables, Scene *scene, TurbidError *error);

/* Writes a scene without a sweep, and reads it back as a stored one with these settings. `document` starts as
 * zeros and tells where each key stands; free it also after a failure. */
bool scene_reread(const char *name, const Scene *scene, const GeometryKind *const *geometries,
                  Settings settings, Document *document, Scene *changed, TurbidError *error);

/* One YAML document for each point of a scene's sweep. `photons` has the count that each states, or is NULL
 * for the one asked for. The caller frees the text; NULL when memory runs out. */
char *points_to_yaml(const Scene *scene, const uint64_t *photons);
/* Gives a stored sweep its points, without their volumes. */
bool points_from_yaml(const char *name, const char *text, Sweep *sweep, TurbidError *error);

/* How points are made from their sweep's stored scene: as plain copies, or with the swept values set and then
 * read like a stored scene or like an input, which chooses the defaults that it leaves open. */
typedef enum { POINTS_COPIED, POINTS_AS_STORED, POINTS_AS_INPUT } PointMaking;

/* Gives a stored sweep such points, without volumes, in place of any that it had. They may not be those that
 * ran, so check the digest. */
bool points_rebuild(Sweep *sweep, PointMaking making, TurbidError *error);
/* A hash of what the points are, whatever their seed and photon count. Empty when memory runs out. */
const char *points_digest(Sweep *sweep);

#endif
