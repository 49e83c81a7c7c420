#include "geometry/common/builder.h"

#include <math.h>

double mean_steps_in_regions(const Scene *scene, double (*depth)(const Scene *scene, size_t region)) {
    const double most_steps = 200; /* so that one deep region does not outweigh the others */
    const size_t regions = scene_region_count(scene);
    double mean = 0;
    for (size_t region = 0; region < regions; region++) {
        const Medium *medium = scene_region_medium(scene, region);
        const double to_roulette = 10 + 5 * medium->mus / fmax(medium->mua, 1 / ENDLESS);
        const double to_surface = 1 + 2 * depth(scene, region) * medium->mus;
        mean += fmin(fmin(to_roulette, to_surface), most_steps) / (double)regions;
    }
    return mean;
}

void let_beam_dip(const SurfaceFinder *surface, const Geometry *geometry, double rounding,
                  SourcePlacement *placement) {
    const double steepest_dip = 16; /* the tangent of the tilt, which is then 86 degrees */
    const double reach = fmin(steepest_dip * placement->radius, geometry_sizes(geometry).width);
    if (reach == 0) return;
    const double distance =
        surface->nearest_entry(geometry, placement->position, placement->direction, reach);
    if (isfinite(distance) && distance >= -rounding) placement->back_up = fmax(placement->back_up, reach);
}
