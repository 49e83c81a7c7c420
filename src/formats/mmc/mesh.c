/* Mesh: the nodes and elements, from files or from the input itself. */
#include "formats/mmc/dat.h"
#include "formats/mmc/parts.h"
#include "scene/vector.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <unistd.h>

/* As in MMC, a point lies in an element unless a barycentric coordinate is below minus this. */
static const double CONTACT = 1e-4;

const char *mmc_path(const Mmc *mmc, const char *stem) {
    Draft *draft = mmc->mcx.draft;
    const Node *id = json_need(draft, mmc->mesh, "MeshID");
    char text[PATH_MAX + 1];
    snprintf(text, sizeof text, "%s_%s.dat", stem, json_text(draft, id, ""));
    if (!id) return NULL;
    Node name = *id;
    name.text = text;
    return draft->has_failed ? NULL : mcx_path(draft, &name);
}

void mmc_refuse_file(const Mmc *mmc, const char *path, const TurbidError *cause) {
    Draft *draft = mmc->mcx.draft;
    if (draft->has_failed) return;
    mcx_refuse(draft, json_find(mmc->mesh, "MeshID"), "cannot read %s: %s", path, cause->message);
    draft->error->status = cause->status;
}

static void read_file(const Mmc *mmc, const char *stem, bool (*read)(const char *, MeshRows *),
                      MeshRows *rows) {
    const char *path = mmc_path(mmc, stem);
    if (path && !read(path, rows)) mmc_refuse_file(mmc, path, rows->error);
}

static void read_rows(Draft *draft, const Node *list, size_t columns, McxArray *array) {
    double *numbers = calloc(list->count * columns, sizeof *numbers);
    *array = (McxArray){ITEM_DOUBLE, 2, {list->count, columns}, list->count * columns, .items = numbers};
    if (!numbers) draft->has_failed = !fail(draft->error, "out of memory");
    for (const Node *row = numbers ? list->first : NULL; row; row = row->next, numbers += columns)
        json_reals(draft, row, columns, columns, numbers);
}

/* A list of rows, or a JData array. The caller frees its elements. */
static NumberArray read_table(Draft *draft, const Node *node, size_t columns) {
    McxArray array = {0};
    if (node->kind == NODE_LIST)
        read_rows(draft, node, columns, &array);
    else if (mcx_array_decode(draft, node, MAX_ELEMENTS * columns, &array) && array.type < ITEM_UINT32)
        mcx_refuse(draft, node, "expected an array of int32, single or double");
    if (array.rank != 2 || array.size[1] != columns)
        mcx_refuse(draft, node, "expected rows of %zu numbers%s", columns,
                   array.size[1] == 11 ? "; turbid lacks elements of 10 nodes" : "");
    const ElementType type = array.type == ITEM_UINT32  ? ELEMENT_INT32
                             : array.type == ITEM_FLOAT ? ELEMENT_FLOAT32
                                                        : ELEMENT_FLOAT64;
    return (NumberArray){.type = type,
                         .rank = 2,
                         .shape = {array.size[0], columns, 1},
                         .count = array.count,
                         .elements = array.items};
}

static void read_embedded(const Mmc *mmc, bool are_nodes, MeshRows *rows) {
    Draft *draft = mmc->mcx.draft;
    const Node *node = json_need(draft, mmc->mesh, are_nodes ? "MeshNode" : "MeshElem");
    if (!node || draft->has_failed) return;
    const NumberArray array = read_table(draft, node, are_nodes ? 3 : 5);
    const RowTable table = {.array = &array};
    if (!draft->has_failed && !(are_nodes ? rows_take_nodes(rows, table) : rows_take_elements(rows, table))) {
        mcx_refuse(draft, node, "%s", rows->error->message);
        draft->error->status = rows->error->status;
    }
    free(array.elements);
}

static void refuse_implicit_shapes(const Mmc *mmc) {
    Draft *draft = mmc->mcx.draft;
    const Node *id = json_find(mmc->mesh, "MeshID");
    json_lack(draft, mmc->mesh, "MeshROI", "the implicit shapes of iMMC");
    const char *path = id ? mmc_path(mmc, "roi") : NULL;
    if (path && access(path, F_OK) == 0)
        mcx_refuse(draft, id, "turbid lacks the implicit shapes of iMMC, which MMC would read from %s", path);
}

void mmc_read_mesh(Mmc *mmc) {
    Draft *draft = mmc->mcx.draft;
    TurbidError cause;
    MeshRows rows = {&draft->out->image, .error = &cause};
    rows.image->first_number = 1;
    refuse_implicit_shapes(mmc);
    if (json_find(mmc->mesh, "MeshNode") || json_find(mmc->mesh, "MeshElem")) {
        read_embedded(mmc, true, &rows);
        read_embedded(mmc, false, &rows);
    } else {
        read_file(mmc, "node", dat_read_nodes, &rows);
        read_file(mmc, "elem", dat_read_elements, &rows);
    }
    if (rows.has_detector)
        mcx_refuse(
            draft, mmc->mesh,
            "turbid lacks MMC's wide-field detector, which is the elements of label -2; give them label 0, "
            "and use a tally of `escape`");
    mmc->has_outside = rows.has_outside;
}

/* Six times the signed volume. */
static double triple_product(const double *const corners[4]) {
    double edges[3][3], normal[3];
    for (size_t i = 0; i < 3; i++) difference(corners[i + 1], corners[0], edges[i]);
    cross_product(edges[0], edges[1], normal);
    return dot_product(normal, edges[2]);
}

static bool holds(const Mesh *mesh, uint64_t element, const double point[3]) {
    const double *corners[4];
    for (size_t i = 0; i < 4; i++) corners[i] = mesh->nodes[mesh->elements[element][i]];
    const double whole = triple_product(corners);
    for (size_t i = 0; i < 4; i++) {
        const double *corner = corners[i];
        corners[i] = point;
        if (!(triple_product(corners) / whole >= -CONTACT)) return false;
        corners[i] = corner;
    }
    return true;
}

bool mmc_is_in_tissue(const Image *image, const double point[3]) {
    for (uint64_t i = 0; i < image->mesh.element_count; i++)
        if (image->labels[i] && holds(&image->mesh, i, point)) return true;
    return false;
}
