/* Chooses at how many points a hop is scored. More points cost time, and lessen the noise of bins that are
 * smaller than a hop. The choice changes no path. */
#include "transport/builder.h"

#include <math.h>

/* From this many on, in the medium of the shortest hops, more points pay. */
#define LEAST_BINS_IN_HOP 1.5

/* The bins in a unit of length, along the tally's second finest axis in space. With only one such axis a
 * photon scores in each bin many times, and the noise is that of its path. */
static double bins_per_length(const Tally *tally) {
    double finest = 0, second = 0;
    for (AxisKind kind = AXIS_X; kind <= AXIS_RADIUS; kind++) {
        const Axis *axis = &tally->axes[kind];
        const double bins = axis->bins ? (double)axis->bins / (axis->to - axis->from) : 0;
        second = fmax(second, fmin(finest, bins));
        finest = fmax(finest, bins);
    }
    return second;
}

void choose_hop_deposits(const Builder *builder) {
    const Scene *scene = builder->scene;
    Model *model = builder->model;
    double attenuation = 0;
    for (size_t i = 0; i < scene_region_count(scene); i++)
        attenuation =
            fmax(attenuation, scene_region_medium(scene, i)->mus + scene_region_medium(scene, i)->mua);
    bool has_long_hops = model->hop_deposits > 1;
    for (const Tally *tally = scene->tallies; tally < scene->tallies + scene->tally_count; tally++)
        has_long_hops |= !is_on_surface(tally->quantity) && !is_on_cells(tally) &&
                         bins_per_length(tally) > LEAST_BINS_IN_HOP * attenuation;
    model->scores_paths = model->path_tallies || model->first_polarised_tally < model->end_polarised_tally ||
                          model->path_rois || model->replayed_tallies || model->field_count;
    model->hop_deposits = has_long_hops && model->scores_paths ? MAX_HOP_DEPOSITS : 1;
}
