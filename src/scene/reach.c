#include "scene/reach.h"

#include "scene/fluorescence.h"
#include "scene/geometry_kind.h"

#include <math.h>

double medium_longest_hop(const Medium *medium) {
    return fmin(medium->mus > 0 ? LONGEST_SCATTERING_DEPTH / medium->mus : INFINITY,
                medium->mua > 0 ? LONGEST_ABSORPTION_DEPTH / medium->mua : INFINITY);
}

/* Where each deposit stands for a path no longer than a cell's diagonal. */
static Reach reach_in_cells(const Scene *scene, double diagonal) {
    Reach reach = {false, INFINITY, INFINITY, diagonal, LONGEST_ABSORPTION_DEPTH};
    if (scene->geometry.has_coefficients) return reach;
    reach.hop = reach.loss = 0;
    for (size_t region = 0; region < lit_region_count(scene); region++) {
        const Medium medium = lit_region_medium(scene, region);
        const double hop = fmin(medium_longest_hop(&medium), diagonal);
        reach.hop = fmax(reach.hop, hop);
        reach.loss = fmax(reach.loss, hop * medium.mua);
    }
    return reach;
}

Reach scene_reach(const Scene *scene) {
    const GeometrySizes sizes = geometry_sizes(&scene->geometry);
    if (sizes.cell > 0) return reach_in_cells(scene, sizes.cell);
    const double size = sizes.width, long_hop = fmax(8 * size, isinf(sizes.escape) ? 64 : 0);
    Reach reach = {.first_hop = INFINITY, .longest_path = INFINITY};
    for (size_t region = 0; region < lit_region_count(scene); region++) {
        const Medium medium = lit_region_medium(scene, region);
        const double longest = medium_longest_hop(&medium), hop = fmin(longest, long_hop);
        reach.hops_grow |= longest > long_hop;
        reach.hop = fmax(reach.hop, hop);
        reach.loss = fmax(reach.loss, hop * medium.mua);
    }
    if (reach.hops_grow) {
        reach.first_hop = size > 0 ? size : 0x1p-10;
        reach.longest_path = 0x1p33 * long_hop;
    }
    return reach;
}
