/* What the models of all geometries share. A model is the form in which the kernel reads a geometry: in
 * single precision, with positions counted from the anchor, which is the point where the first source's light
 * starts. */
#ifndef TURBID_GEOMETRY_COMMON_MODEL_H
#define TURBID_GEOMETRY_COMMON_MODEL_H

#include <stdbool.h>
#include <stdint.h>

/* Stands for an infinite length where infinity times zero could arise. */
#define ENDLESS 1e30

/* Where an array starts in a block of data, in bytes. Unlike a pointer, it still holds on a GPU. */
typedef uint64_t Offset;

/* A hop is scored at one point, or at this many. */
enum { MAX_HOP_DEPOSITS = 3 };

/* Every geometry's model is a struct that starts with `const char *data`, the block of its arrays. */
#define GEOMETRY_ARRAY(geometry, Type, field)                                                                \
    ((const Type *)(const void *)((geometry)->data + (geometry)->field))

/* The sides of a geometry's bounding box, as bits. */
#define LOW_SIDE(axis) (1U << (axis))
#define HIGH_SIDE(axis) (8U << (axis))

/* The outside is looked for at so many distances behind a ray, each 4 times the last, up to `back_up`. */
enum { BACK_UP_TRIES = 5 };
#define BACK_UP_DISTANCE(site, attempt) ((site)->back_up / (float)(1 << 2 * (BACK_UP_TRIES - 1 - (attempt))))

/* Where a source lies, as far as a geometry needs to know that for its rays. */
typedef struct {
    /* The sides that the source lies beyond. All its light then comes from outside, even where the rim of a
     * tilted beam dips into the tissue. */
    uint32_t beyond;
    bool starts_in_cell; /* a ray starts in the cell that holds its point, whichever way it heads */
    float back_up;   /* a ray that starts in tissue comes from outside, if that lies within this length behind
                        it */
    float extent[3]; /* bounds the size of its rays' coordinates, and so their rounding errors */
} SourceSite;

#endif
