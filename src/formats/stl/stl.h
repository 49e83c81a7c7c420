/* Closed surfaces of triangles, from binary and ASCII STL files. Messages do not name the file. */
#ifndef TURBID_FORMATS_STL_STL_H
#define TURBID_FORMATS_STL_STL_H

#include "scene/reader.h"

enum { MAX_TRIANGLES = 10000000 };

/* The caller frees the corners, also after a failure. */
bool stl_read(const char *path, Triangles *triangles, TurbidError *error);

/* The rest is in triangles.c. This makes room for `count`, and keeps those that it has. */
bool triangles_reserve(Triangles *triangles, uint64_t count, TurbidError *error);

/* How messages name a triangle. */
typedef struct {
    uint64_t first;        /* the number of the first */
    const uint64_t *lines; /* of each; or NULL */
} TriangleNumbers;

/* Refuses coordinates out of range and an open surface, and drops the triangles that have equal corners. */
bool triangles_finish(Triangles *triangles, TriangleNumbers numbers, TurbidError *error);

#endif
