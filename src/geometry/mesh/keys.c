/* The keys of a mesh. Those from `node_count` to `digest` follow from its files, and describe it in a stored
 * scene. */
#include "geometry/mesh/keys.h"

const Key MESH_KEYS[] = {
    {KEY(Geometry, n_outside, REAL_VALUE), REFRACTIVE_INDEX},
    {LABELS_KEY},
    {"file", &TEXT_VALUE, .never_written = true},
    {"nodes", &TEXT_VALUE, .never_written = true},
    {"nodes_dataset", &TEXT_VALUE, .never_written = true},
    {"elements", &TEXT_VALUE, .never_written = true},
    {"elements_dataset", &TEXT_VALUE, .never_written = true},
    {"element_labels", &TEXT_VALUE, .never_written = true},
    {"element_labels_dataset", &TEXT_VALUE, .never_written = true},
    {"first_node", &TEXT_VALUE, .never_written = true},
    {KEY(Geometry, node_count, COUNT_VALUE), .most_count = MAX_NODES_IN_MESH},
    {KEY(Geometry, element_count, COUNT_VALUE), .most_count = MAX_ELEMENTS},
    {"from", &POINT_VALUE, offsetof(Geometry, bounds[0]), COORDINATE},
    {"to", &POINT_VALUE, offsetof(Geometry, bounds[1]), COORDINATE},
    {KEY(Geometry, longest_edge, REAL_VALUE), .least = MIN_SIZE, .most = 4 * MAX_LENGTH},
    {DIGEST_KEY},
    {KEY(Geometry, fresnel, SWITCH_VALUE)},
    {KEY(Geometry, reentry, SWITCH_VALUE)},
    {0},
};
