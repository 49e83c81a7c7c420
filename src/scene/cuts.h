/* The true surfaces within the voxels that they cut. Each such voxel has a binary space partitioning (BSP)
 * tree, whose nodes are planes or quadrics and whose leaves are tissues. Trees may share subtrees.
 *
 * Lengths are in the scene's units and count from the voxel's lowest corner. Results store these words, so
 * their meaning must not change. */
#ifndef TURBID_SCENE_CUTS_H
#define TURBID_SCENE_CUTS_H

#include <stdbool.h>
#include <stdint.h>

/* A kind in the top three bits, and in the others a tissue or the place of a record among the words. */
typedef uint32_t Link;

enum { LINK_KIND_SHIFT = 29, MAX_CUT_WORDS = 1 << LINK_KIND_SHIFT };

typedef enum {
    LINK_TISSUE, /* a leaf: 0 outside, else 1 + the index in the geometry's tissues */
    LINK_OPTICS, /* a leaf in a volume that has maps of mua and mus: a CutOptics */
    LINK_PLANE,  /* a CutPlane */
    LINK_FITTED, /* a CutPlane fitted to labels, which need not quite meet that of the next voxel */
    LINK_QUADRIC /* a CutQuadric */
} LinkKind;

#define LINK(kind, value) ((uint32_t)(kind) << LINK_KIND_SHIFT | (uint32_t)(value))
#define LINK_KIND(link) ((LinkKind)((link) >> LINK_KIND_SHIFT))
#define LINK_VALUE(link) ((link) & (MAX_CUT_WORDS - 1U))
#define IS_LEAF(link) ((link) < LINK(LINK_PLANE, 0))

typedef struct {
    uint32_t tissue;
    float mua, mus;
} CutOptics;

/* The height of a point p is normal . p - offset. The records of the sides come earlier among the words. */
typedef struct {
    Link sides[2];   /* where the height is negative, and where it is not */
    float normal[3]; /* a unit vector */
    float offset;
} CutPlane;

/* With q = p - origin, the height is |M q|^2 + normal . q - offset. */
typedef struct {
    CutPlane linear; /* its normal may have any length */
    float origin[3];
    float rows[3][3]; /* of M */
} CutQuadric;

typedef struct {
    uint32_t voxel; /* its number in the volume */
    Link root;
} CutVoxel;

/* Zeroed, it is empty. Both arrays are from malloc. */
typedef struct {
    uint64_t voxel_count, word_count;
    CutVoxel *voxels; /* by rising number */
    uint32_t *words;
} Cuts;

/* Zeros for the counts that it has. False when memory runs out. */
bool cuts_allocate(Cuts *cuts);
void cuts_free(Cuts *cuts);

/* The first cut voxel whose number is not below this one; the end of the array if there is none. */
const CutVoxel *cuts_from(const Cuts *cuts, uint64_t voxel);
bool cuts_has_voxel(const Cuts *cuts, uint64_t voxel);

/* `optics` is NULL for a leaf that has none. */
typedef bool (*LeafVisitor)(void *context, uint32_t *tissue, const CutOptics *optics);
/* Lets `visit` see or change the tissue of each leaf. False if it returns false, if a link leads out of the
 * words or not to an earlier record, or if memory runs out. */
bool cuts_visit_leaves(const Cuts *cuts, LeafVisitor visit, void *context);

#endif
