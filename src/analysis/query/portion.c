#include "analysis/query/portion.h"

#include "scene/fluorescence.h"
#include "scene/geometry_kind.h"

#include <math.h>

/* Shares of a voxel. With less tissue than the first it is a sliver, and the second is too little to be
 * measured. */
static const double SLIVER = 0.1, SPECK = 1e-6;

typedef struct {
    const Selection *selection;
    const View *view;
    bool is_pressure;       /* which goes by mua times the Grueneisen factor */
    double tissue, chosen;  /* shares of the volume */
    double mua, chosen_mua; /* each part's, times its share */
} Shares;

static void add_part(void *context, CellPart part) {
    Shares *shares = context;
    if (!part.tissue) return;
    const Scene *scene = &shares->view->with_volume;
    const Medium *medium = scene_region_medium(scene, part.tissue - 1);
    const double mua = mua_for_light(scene, medium, isnan(part.mua) ? medium->mua : part.mua,
                                     view_absorbed_light(shares->view), shares->view->emitted);
    const double gain = shares->is_pressure ? medium->grueneisen : 1;
    shares->tissue += part.share;
    shares->mua += part.share * mua * gain;
    const Labels *labels = &shares->selection->labels;
    if (labels->count && !labels_include(labels, &scene->geometry.tissues[part.tissue - 1])) return;
    shares->chosen += part.share;
    shares->chosen_mua += part.share * mua * gain;
}

Portion portion_of(const Selection *selection, const View *view, uint64_t cell) {
    const Quantity quantity = view->tally->quantity;
    Shares shares = {selection, view, .is_pressure = quantity == QUANTITY_PRESSURE};
    const Geometry *geometry = &view->with_volume.geometry;
    cell_visit_parts(geometry, cell, add_part, &shares);
    /* These are values of the tissue itself, not means over the whole voxel. */
    if (quantity == QUANTITY_TEMPERATURE || quantity == QUANTITY_DAMAGE)
        return (Portion){shares.chosen, 1, shares.tissue < SLIVER};
    /* Its light must not be lost. */
    if (shares.tissue < SPECK && !selection->labels.count && cuts_has_voxel(&geometry->volume->cuts, cell))
        return (Portion){SPECK, 1 / SPECK, true};
    if (!(shares.chosen > 0)) return (Portion){0};
    const bool goes_by_mua = (quantity == QUANTITY_ABSORPTION || shares.is_pressure) &&
                             shares.chosen < shares.tissue && shares.mua > 0;
    return (Portion){shares.chosen,
                     goes_by_mua ? shares.chosen_mua / shares.mua / shares.chosen : 1 / shares.tissue,
                     shares.tissue < SLIVER};
}
