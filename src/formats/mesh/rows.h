/* A mesh from rows of numbers, whichever file holds them. Messages do not name the file. */
#ifndef TURBID_FORMATS_MESH_ROWS_H
#define TURBID_FORMATS_MESH_ROWS_H

#include "config/array.h"
#include "scene/image.h"

/* MMC's label for the elements of a wide-field detector. */
enum { DETECTOR_LABEL = -2 };

/* The nodes come first, and the image's `first_number` is set before the elements. */
typedef struct {
    Image *image;
    bool has_outside, has_detector; /* some label is below 1, or DETECTOR_LABEL */
    TurbidError *error;
} MeshRows;

bool rows_reserve_nodes(const MeshRows *rows, uint64_t count);
bool rows_reserve_elements(const MeshRows *rows, uint64_t count);
/* Four nodes, and a label if `count` is 5. The label is otherwise 1. */
bool rows_set_element(MeshRows *rows, uint64_t element, const double *numbers, uint64_t count);

/* An array of rank 1 or 2, seen as rows. */
typedef struct {
    const NumberArray *array;
    bool is_transposed;
} RowTable;

bool rows_take_nodes(const MeshRows *rows, RowTable table);
/* Sets `first_number` to 0 or 1, if the elements prove that. */
bool rows_find_first_number(const MeshRows *rows, RowTable elements);
bool rows_take_elements(MeshRows *rows, RowTable table);
/* Whether the elements have a fifth column. */
bool rows_have_labels(RowTable elements);
/* With `must_agree`, they may not change those that the elements have. */
bool rows_take_labels(MeshRows *rows, const NumberArray *labels, bool must_agree);

#endif
