/* What a closed surface of triangles encloses. It falls into shells, the parts that share no corner. A shell
 * that lies wholly within another is a hole in that, and shells that overlap are one body. Triangles may face
 * either way. */
#ifndef TURBID_GEOMETRY_VOXELS_SHELLS_H
#define TURBID_GEOMETRY_VOXELS_SHELLS_H

#include "geometry/common/box_walk.h"
#include "scene/reader.h"

typedef struct {
    Triangles triangles;
    double center[3], margin; /* of the tree's boxes */
    BoxTree tree;
    char *data;
    uint32_t *shell_of; /* each triangle's, named by its first triangle */
    bool *is_hole;      /* by that name */
} Shells;

/* Only the triangles are set before. False when memory runs out. */
bool shells_prepare(Shells *shells);
/* Also after a failure. */
void shells_free(const Shells *shells);

bool shells_enclose(const Shells *shells, const double point[3]);
Triple in_tree_of(const Shells *shells, const double point[3]);

#endif
