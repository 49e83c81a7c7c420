/* What a type of source is. The folder sources/ has one SourceKind for each. */
#ifndef TURBID_SCENE_SOURCE_KIND_H
#define TURBID_SCENE_SOURCE_KIND_H

#include "base/error.h"
#include "scene/beam.h"
#include "scene/scene.h"

struct Key;
struct Node;
struct Reader;

/* The functions are optional. Without any, the source is a point. */
typedef struct SourceKind {
    const char *name, *other_spelling; /* values of `type`; the second may be NULL */
    const struct Key *keys;            /* of a Source, in the order in which they are written */
    Spread spread;                     /* unless a key gives another */
    bool lacks_direction;              /* it shines alike in all directions, and has no such key */
    bool has_end;                      /* it runs from `position` to `end` */
    bool has_depth;                    /* it reaches out of the plane through its position */
    /* Checks and derives what involves several of its keys. The geometry has been read. */
    bool (*finish)(const struct Reader *reader, const struct Node *node, Source *source);
    /* Once the whole scene has been read. */
    bool (*check_in_scene)(const Scene *scene, const Source *source, const struct Node *node,
                           TurbidError *error);
    /* Gives its shape to a beam that has its frame and its spread. `n` is the refractive index around it. */
    void (*shape_beam)(const Source *source, double n, Beam *beam);
} SourceKind;

#endif
