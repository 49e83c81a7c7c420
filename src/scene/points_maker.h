/* The inside of a Sweep, for the files that read, make and store its points. */
#ifndef TURBID_SCENE_POINTS_MAKER_H
#define TURBID_SCENE_POINTS_MAKER_H

#include "config/sweep.h"
#include "scene/from_document.h"
#include "scene/sweep.h"

#include <pthread.h>

typedef struct PointMaker PointMaker;
typedef bool (*MakePoint)(PointMaker *maker, uint64_t index, Scene *point, TurbidError *error);

struct PointMaker {
    pthread_mutex_t lock; /* held around `make`, and while the digest is found */
    DocumentSweep keys;   /* owns the texts of the sweep's grid */
    SceneSource source;
    MakePoint make; /* NULL while the sweep has no points */
    char *text;     /* of stored points: one after another, each ending with a zero */
    size_t *starts; /* of each point in that text */

    /* The first points, as many as fit in source.kept_bytes. Copying one is quicker than making it again. */
    Scene *kept;
    uint64_t kept_count, kept_bytes;

    Scene **volumes; /* the first point with each volume */
    size_t volume_count;
    Memo volume_by_digest; /* owns those scenes */

    bool has_seed; /* for all points, in place of their own */
    uint64_t seed;
    uint64_t photons; /* likewise, unless 0 */
};

/* A sweep without points. It takes over `keys` and `source`, and leaves them zeroed. NULL on failure. */
Sweep *sweep_create(DocumentSweep *keys, SceneSource *source, TurbidError *error);
/* Leaves the sweep without points. */
void sweep_clear_points(Sweep *sweep);
/* To be called for each point in turn, once it has been made for the first time. It takes over the point. */
bool sweep_add_point(Sweep *sweep, uint64_t index, Scene *point, TurbidError *error);
/* Gives a geometry the volume of an earlier point with the same digest, if there is one. */
void share_equal_volume(const PointMaker *maker, Geometry *geometry);

/* Reads the base document with the point's values set. */
bool point_from_keys(PointMaker *maker, uint64_t index, Scene *point, TurbidError *error);
/* In points_check.c. Makes and checks every point of an input's sweep. */
bool sweep_check_points(Sweep *sweep, TurbidError *error);
/* As sweep_point_keys, for a scene. */
const Node *point_keys(const PointMaker *maker, uint64_t index, Tree *tree, TurbidError *error);

#endif
