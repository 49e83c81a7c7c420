/* A mesh of tetrahedra as the kernel reads it. Its cells are the elements, and positions count from the
 * middle of its bounding box. Face 4 e + i is the side of element e that lies opposite its node i. */
#ifndef TURBID_GEOMETRY_MESH_MODEL_H
#define TURBID_GEOMETRY_MESH_MODEL_H

#include "geometry/common/box_tree.h"

/* What lies beyond a face: an element, with this bit set if its region is another, or else the outside. */
#define BEYOND_SURFACE UINT32_C(0x80000000)
#define BEYOND_OUTSIDE UINT32_C(0xfffffffe)
/* The face lies on the bounding box, so light that leaves by it cannot come back. */
#define BEYOND_BOX UINT32_C(0xffffffff)

/* A ray whose cosine with a face's normal is smaller runs along that face. It is above the rounding error of
 * the cosine, so no ray is passed round and round an edge. */
#define LEAST_APPROACH 0x1p-21f

/* A face between the tissue and the outside. */
typedef struct {
    float corners[3][3];
    uint32_t face;
} OuterFace;

typedef struct mesh_model {
    const char *data;
    /* For each face 4 floats: the outward unit normal, and its product with any point of the face. The two
     * elements of a face have the same numbers, with opposite signs. */
    Offset planes;
    Offset beyond;      /* uint32_t, for each face */
    Offset regions;     /* uint16_t, for each element */
    Offset outer_faces; /* the items of `surface` number these */
    BoxTree elements, surface;
    float half_size[3]; /* of the bounding box */
    float center[3];    /* of that box, from the anchor */
    float least_hop;    /* a hop to a face is at least so long, so that the packet moves on */
    float longest_hop;  /* and at most the longest edge */
    float rounding;     /* a point that is so near to a face lies on it */
    bool refracts;      /* Fresnel's law holds where indices differ */
} MeshModel;

#endif
