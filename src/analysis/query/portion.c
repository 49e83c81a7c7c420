#include "analysis/query/portion.h"

#include "scene/geometry_kind.h"

#include <math.h>

/* Shares of a voxel. With less tissue than the first it is a sliver, and the second is too little to be
 * measured. */
static const double SLIVER = 0.1, SPECK = 1e-6;

typedef struct {
    const Selection *selection;
    const Scene *scene;
    double tissue, chosen;  /* shares of the volume */
    double mua, chosen_mua; /* each part's, times its share */
} Shares;

static void add_part(void *context, CellPart part) {
    Shares *shares = context;
    if (!part.tissue) return;
    const double mua = isnan(part.mua) ? scene_region_medium(shares->scene, part.tissue - 1)->mua : part.mua;
    shares->tissue += part.share;
    shares->mua += part.share * mua;
    const Labels *labels = &shares->selection->labels;
    if (labels->count && !labels_include(labels, &shares->scene->geometry.tissues[part.tissue - 1])) return;
    shares->chosen += part.share;
    shares->chosen_mua += part.share * mua;
}

Portion portion_of(const Selection *selection, const View *view, uint64_t cell) {
    Shares shares = {selection, &view->with_volume, .tissue = 0};
    const Geometry *geometry = &view->with_volume.geometry;
    cell_visit_parts(geometry, cell, add_part, &shares);
    /* Its light must not be lost. */
    if (shares.tissue < SPECK && !selection->labels.count && cuts_has_voxel(&geometry->volume->cuts, cell))
        return (Portion){SPECK, 1 / SPECK, true};
    if (!(shares.chosen > 0)) return (Portion){0};
    const bool goes_by_mua =
        view->tally->quantity == QUANTITY_ABSORPTION && shares.chosen < shares.tissue && shares.mua > 0;
    return (Portion){shares.chosen,
                     goes_by_mua ? shares.chosen_mua / shares.mua / shares.chosen : 1 / shares.tissue,
                     shares.tissue < SLIVER};
}
