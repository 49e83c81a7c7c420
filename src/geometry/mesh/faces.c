#include "geometry/mesh/faces.h"

#include "scene/vector.h"

#include <math.h>
#include <stdlib.h>

static void order(uint32_t *low, uint32_t *high) {
    const uint32_t a = *low, b = *high;
    *low = a < b ? a : b;
    *high = a < b ? b : a;
}

void face_nodes(const Mesh *mesh, uint32_t face, uint32_t nodes[3]) {
    for (uint32_t i = 0; i < 3; i++) nodes[i] = mesh->elements[face / 4][(face + 1 + i) % 4];
    order(&nodes[0], &nodes[1]);
    order(&nodes[1], &nodes[2]);
    order(&nodes[0], &nodes[1]);
}

double face_normal(const Mesh *mesh, uint32_t face, double normal[3]) {
    uint32_t nodes[3];
    face_nodes(mesh, face, nodes);
    double edges[2][3], inwards[3];
    for (size_t i = 0; i < 2; i++) difference(mesh->nodes[nodes[i + 1]], mesh->nodes[nodes[0]], edges[i]);
    difference(mesh->nodes[mesh->elements[face / 4][face % 4]], mesh->nodes[nodes[0]], inwards);
    cross_product(edges[0], edges[1], normal);
    const double length = sqrt(dot_product(normal, normal));
    const double scale = (dot_product(normal, inwards) > 0 ? -1 : 1) / length;
    for (size_t axis = 0; axis < 3; axis++) normal[axis] *= scale;
    return length / 2;
}

/* The faces, sorted by their lowest node. Those of node i are from starts[i] to starts[i + 1]. */
typedef struct {
    uint32_t *starts, *faces;
    uint32_t most; /* of one node */
} Buckets;

/* So many faces are fetched early, as the elements may be in any order. */
enum { AHEAD = 32 };

static uint32_t lowest_node(const Mesh *mesh, uint32_t face) {
    uint32_t nodes[3];
    face_nodes(mesh, face, nodes);
    return nodes[0];
}

static bool fill_buckets(const Volume *volume, Buckets *buckets) {
    const Mesh *mesh = &volume->mesh;
    const uint32_t count = (uint32_t)(4 * mesh->element_count);
    uint32_t *starts = buckets->starts = calloc(mesh->node_count + 2, sizeof *starts);
    buckets->faces = calloc(count + (uint64_t)AHEAD, sizeof *buckets->faces);
    if (!starts || !buckets->faces) return false;
    for (uint32_t face = 0; face < count; face++)
        if (volume_tissue(volume, face / 4)) starts[lowest_node(mesh, face) + 2]++;
    for (uint64_t node = 2; node < mesh->node_count + 2; node++) {
        if (starts[node] > buckets->most) buckets->most = starts[node];
        starts[node] += starts[node - 1];
    }
    for (uint32_t face = 0; face < count; face++)
        if (volume_tissue(volume, face / 4)) buckets->faces[starts[lowest_node(mesh, face) + 1]++] = face;
    return true;
}

typedef struct {
    uint64_t nodes; /* the two higher ones */
    uint32_t face;
} Slot;

/* A hash table of one bucket's faces has 2 to 4 slots for each. */
static uint32_t slot_bits(uint32_t faces) {
    uint32_t bits = 1;
    while (UINT64_C(1) << (bits - 1) < faces) bits++;
    return bits;
}

typedef struct {
    const Mesh *mesh;
    uint64_t first_number;
    uint32_t *twins;
    Slot *slots;
    uint64_t *keys;
} Matching;

static bool match_bucket(const Matching *matching, const uint32_t *faces, uint32_t count,
                         TurbidError *error) {
    const uint32_t bits = slot_bits(count);
    const uint64_t mask = (UINT64_C(1) << bits) - 1;
    Slot *slots = matching->slots;
    for (uint64_t i = 0; i <= mask; i++) slots[i].face = NO_FACE;
    /* In a loop of its own, so that the elements are fetched side by side. */
    for (uint32_t i = 0; i < count; i++) {
        __builtin_prefetch(matching->mesh->elements[faces[i + AHEAD] / 4]);
        __builtin_prefetch(&matching->twins[faces[i + AHEAD]]);
        uint32_t nodes[3];
        face_nodes(matching->mesh, faces[i], nodes);
        matching->keys[i] = (uint64_t)nodes[1] << 32 | nodes[2];
    }
    for (uint32_t i = 0; i < count; i++) {
        const uint64_t key = matching->keys[i], first = matching->first_number;
        uint64_t place = key * UINT64_C(0x9e3779b97f4a7c15) >> (64 - bits);
        while (slots[place].face != NO_FACE && slots[place].nodes != key) place = (place + 1) & mask;
        const uint32_t face = faces[i], twin = slots[place].face;
        slots[place] = (Slot){key, face};
        if (twin == NO_FACE) continue;
        if (matching->twins[twin] != NO_FACE)
            return refuse(error,
                          "elements %" PRIu64 ", %" PRIu64 " and %" PRIu64
                          " share one face, so two of them overlap",
                          first + matching->twins[twin] / 4, first + twin / 4, first + face / 4);
        matching->twins[face] = twin;
        matching->twins[twin] = face;
    }
    return true;
}

bool match_faces(const Volume *volume, uint64_t first_number, uint32_t *twins, TurbidError *error) {
    const Mesh *mesh = &volume->mesh;
    for (uint64_t face = 0; face < 4 * mesh->element_count; face++) twins[face] = NO_FACE;
    Buckets buckets = {0};
    bool ok = fill_buckets(volume, &buckets);
    const Matching matching = {mesh, first_number, twins,
                               calloc(UINT64_C(1) << slot_bits(buckets.most), sizeof(Slot)),
                               calloc(buckets.most + UINT64_C(1), sizeof(uint64_t))};
    ok = (ok && matching.slots && matching.keys) || fail(error, "out of memory for the mesh");
    for (uint64_t node = 0; ok && node < mesh->node_count; node++)
        ok = match_bucket(&matching, buckets.faces + buckets.starts[node],
                          buckets.starts[node + 1] - buckets.starts[node], error);
    free(matching.keys);
    free(matching.slots);
    free(buckets.faces);
    free(buckets.starts);
    return ok;
}
