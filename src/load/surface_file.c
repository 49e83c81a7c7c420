/* The file that a shape of type `surface` names. */
#include "load/files.h"

bool surface_file_read(const Reader *reader, const Node *name, Triangles *triangles) {
    (void)triangles;
    return refuse_node(reader->error, name, "cannot read the surface");
}
