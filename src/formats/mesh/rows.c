#include "formats/mesh/rows.h"

#include "base/memory.h"
#include "scene/scene.h"

#include <inttypes.h>
#include <math.h>

static bool check_count(const MeshRows *rows, uint64_t count, uint64_t most, const char *what, size_t bytes) {
    if (count < 1 || count > most)
        return refuse(rows->error, "it has %" PRIu64 " %s, but a mesh may have 1 to %" PRIu64, count, what,
                      most);
    return memory_check_input(count * bytes, rows->error);
}

bool rows_reserve_nodes(const MeshRows *rows, uint64_t count) {
    Mesh *mesh = &rows->image->mesh;
    TRY(check_count(rows, count, MAX_NODES_IN_MESH, "nodes", sizeof *mesh->nodes));
    mesh->node_count = count;
    mesh->nodes = calloc(count, sizeof *mesh->nodes);
    return mesh->nodes || fail(rows->error, "out of memory for the mesh");
}

bool rows_reserve_elements(const MeshRows *rows, uint64_t count) {
    Image *image = rows->image;
    Mesh *mesh = &image->mesh;
    TRY(check_count(rows, count, MAX_ELEMENTS, "elements", sizeof *mesh->elements + sizeof *image->labels));
    mesh->element_count = count;
    mesh->elements = calloc(count, sizeof *mesh->elements);
    image->labels = calloc(count, sizeof *image->labels);
    return (mesh->elements && image->labels) || fail(rows->error, "out of memory for the mesh");
}

static bool set_label(MeshRows *rows, uint64_t element, double label) {
    if (!(label >= -MAX_LABEL && label <= MAX_LABEL && label == (int32_t)label))
        return refuse(rows->error,
                      "element %" PRIu64 " has label %.10g, but a label is a whole number up to %d",
                      rows->image->first_number + element, label, MAX_LABEL);
    rows->has_outside |= label < 1;
    rows->has_detector |= label == DETECTOR_LABEL;
    rows->image->labels[element] = (uint16_t)(label < 1 ? 0 : label);
    return true;
}

bool rows_set_element(MeshRows *rows, uint64_t element, const double *numbers, uint64_t count) {
    const Mesh *mesh = &rows->image->mesh;
    const uint64_t first = rows->image->first_number, last = first + mesh->node_count - 1;
    for (size_t i = 0; i < 4; i++) {
        const double node = numbers[i];
        if (!(node >= (double)first && node <= (double)last && node == (uint32_t)node))
            return refuse(rows->error,
                          "element %" PRIu64 " has node %.15g, but the nodes go from %" PRIu64 " to %" PRIu64,
                          first + element, node, first, last);
        mesh->elements[element][i] = (uint32_t)((uint32_t)node - first);
    }
    return set_label(rows, element, count > 4 ? numbers[4] : 1);
}

static uint64_t row_count(RowTable table) { return table.array->shape[table.is_transposed]; }
static uint64_t column_count(RowTable table) { return table.array->shape[!table.is_transposed]; }

static double table_at(RowTable table, uint64_t row, uint64_t column) {
    const uint64_t width = table.array->shape[1];
    return number_array_at(table.array, table.is_transposed ? column * width + row : row * width + column);
}

/* A row has `least` numbers or one more. Fortran, Julia and MATLAB's h5write store a row in each column, and
 * do not say so; but then the rows are too long. */
static RowTable upright(RowTable table, uint64_t least) {
    const uint64_t rows = row_count(table);
    table.is_transposed ^= column_count(table) > least + 1 && (rows == least || rows == least + 1);
    return table;
}

static bool check_shape(const MeshRows *rows, RowTable table, uint64_t least, const char *row) {
    if (table.array->rank != 2)
        return refuse(rows->error, "it has %zu dimensions, but must have 2, with %s", table.array->rank, row);
    const uint64_t columns = column_count(table);
    return columns == least || columns == least + 1 ||
           refuse(rows->error, "its shape is %" PRIu64 " x %" PRIu64 ", but it must have %s",
                  row_count(table), columns, row);
}

static bool starts_with_row_numbers(RowTable table) {
    for (uint64_t row = 1; row < row_count(table); row++)
        if (table_at(table, row, 0) != table_at(table, 0, 0) + (double)row) return false;
    return true;
}

bool rows_take_nodes(const MeshRows *rows, RowTable table) {
    table = upright(table, 3);
    TRY(check_shape(rows, table, 3, "a row of x, y and z for each node"));
    /* iso2mesh may add a fourth column, which means nothing here. */
    if (column_count(table) == 4 && starts_with_row_numbers(table))
        return refuse(rows->error, "its first column numbers the nodes; give only x, y and z");
    TRY(rows_reserve_nodes(rows, row_count(table)));
    for (uint64_t i = 0; i < 3 * row_count(table); i++)
        rows->image->mesh.nodes[i / 3][i % 3] = table_at(table, i / 3, i % 3) + 0.0; /* never -0 */
    return true;
}

static bool check_elements(const MeshRows *rows, RowTable *table) {
    *table = upright(*table, 4);
    return check_shape(rows, *table, 4, "a row of 4 nodes, and perhaps a label, for each element");
}

/* The first row that has this node; UINT64_MAX if none has. */
static uint64_t row_with(RowTable elements, double node) {
    for (uint64_t i = 0; i < 4 * row_count(elements); i++)
        if (table_at(elements, i / 4, i % 4) == node) return i / 4;
    return UINT64_MAX;
}

bool rows_find_first_number(const MeshRows *rows, RowTable elements) {
    TRY(check_elements(rows, &elements));
    const uint64_t count = rows->image->mesh.node_count, with_zero = row_with(elements, 0),
                   with_count = row_with(elements, (double)count);
    rows->image->first_number = with_zero == UINT64_MAX;
    if (with_zero != UINT64_MAX && with_count != UINT64_MAX)
        return refuse(rows->error,
                      "element %" PRIu64 " has node 0 and element %" PRIu64 " has node %" PRIu64
                      " (counting elements from 0), but with %" PRIu64 " nodes one of these is out of range",
                      with_zero, with_count, count, count);
    return with_zero != UINT64_MAX || with_count != UINT64_MAX ||
           refuse(rows->error,
                  "no element has node 0 or node %" PRIu64
                  ", so the nodes may count from 0 or from 1; say which with 'first_node'",
                  count);
}

bool rows_take_elements(MeshRows *rows, RowTable table) {
    TRY(check_elements(rows, &table) && rows_reserve_elements(rows, row_count(table)));
    for (uint64_t row = 0; row < row_count(table); row++) {
        double numbers[5] = {0};
        for (uint64_t i = 0; i < column_count(table); i++) numbers[i] = table_at(table, row, i);
        TRY(rows_set_element(rows, row, numbers, column_count(table)));
    }
    return true;
}

bool rows_have_labels(RowTable elements) { return column_count(upright(elements, 4)) == 5; }

bool rows_take_labels(MeshRows *rows, const NumberArray *labels, bool must_agree) {
    const Image *image = rows->image;
    const uint64_t count = image->mesh.element_count;
    if (labels->count != count || (labels->shape[0] != count && labels->shape[1] != count))
        return refuse(rows->error,
                      "its shape is %" PRIu64 " x %" PRIu64 ", but it must list a label for each of %" PRIu64
                      " elements",
                      labels->shape[0], labels->count / labels->shape[0], count);
    for (uint64_t i = 0; i < count; i++) {
        const uint16_t own = image->labels[i];
        TRY(set_label(rows, i, number_array_at(labels, i)));
        if (must_agree && image->labels[i] != own)
            return refuse(rows->error,
                          "element %" PRIu64 " has label %d here, but %d in its fifth column; to take these, "
                          "name them with 'element_labels_dataset'",
                          image->first_number + i, image->labels[i], own);
    }
    return true;
}
