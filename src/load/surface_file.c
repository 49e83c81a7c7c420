/* The file or array that a shape of type `surface` names. */
#include "formats/stl/stl.h"
#include "load/files.h"

#include <limits.h>

static bool read_array(const NumberArray *array, Triangles *triangles, TurbidError *error) {
    if (array->rank != 3 || array->shape[1] != 3 || array->shape[2] != 3)
        return refuse(error, "a surface has the shape (n, 3, 3): triangles, their corners, and x, y and z");
    TRY(triangles_reserve(triangles, array->shape[0], error));
    triangles->count = array->shape[0];
    for (uint64_t i = 0; i < array->count; i++)
        triangles->corners[i / 9][i / 3 % 3][i % 3] = number_array_at(array, i);
    return triangles_finish(triangles, (TriangleNumbers){0}, error);
}

bool surface_file_read(const Reader *reader, const Node *name, Triangles *triangles) {
    *triangles = (Triangles){0};
    TurbidError cause;
    if (name->array)
        return read_array(name->array, triangles, &cause) || refuse_file(reader, name, "the array", &cause);
    char path[PATH_MAX + 1];
    node_path(name, path, sizeof path);
    TRY(input_files_add(opened_files(reader), path, reader->error));
    return stl_read(path, triangles, &cause) || refuse_file(reader, name, path, &cause);
}
