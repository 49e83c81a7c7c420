#include "lanes/lanes.h"
#include "scene/fluorescence.h"
#include "scene/reach.h"
#include "transport/builder.h"

#include <math.h>

static MediumModel medium_model(const Medium *medium) {
    return (MediumModel){.mua = (float)medium->mua,
                         .free_path = (float)(1 / fmax(medium->mus, 1 / ENDLESS)),
                         .longest_hop = (float)fmin(medium_longest_hop(medium), ENDLESS),
                         .g = (float)medium->g,
                         .n = (float)medium->n};
}

static void set_medium(float *region, size_t stride, const Medium *medium) {
    const MediumModel optics = medium_model(medium);
    region[REGION_MUA * stride] = optics.mua;
    region[REGION_FREE_PATH * stride] = optics.free_path;
    region[REGION_LONGEST_HOP * stride] = optics.longest_hop;
    region[REGION_G * stride] = optics.g;
    region[REGION_N * stride] = optics.n;
}

bool add_regions(const Builder *builder, const GeometryBuild *geometry) {
    const Scene *scene = builder->scene;
    Model *model = builder->model;
    const size_t inner = scene_region_count(scene), count = 1 + inner + (geometry->n_below > 0),
                 rows = count * (1 + emitted_bands(scene)), stride = look_up_room(rows);
    model->medium = medium_model(scene_region_medium(scene, 0));
    model->inner_regions = (uint32_t)inner;
    model->region_count = (uint32_t)rows;
    model->fluorescence.band_rows = (uint32_t)count;
    model->region_stride = (uint32_t)stride;
    float *table = builder_add(builder, &model->regions, REGION_COLUMNS * stride, sizeof *table);
    if (!table) return false;
    set_medium(table, stride, &(Medium){.n = geometry->n_outside});
    for (size_t i = 0; i < lit_region_count(scene); i++) {
        const Medium medium = lit_region_medium(scene, i);
        set_medium(table + lit_region_row(builder, i), stride, &medium);
    }
    float *longest_hops = table + REGION_LONGEST_HOP * stride;
    for (size_t i = 0; geometry->longest_hop > 0 && i < rows; i++)
        longest_hops[i] = fminf(longest_hops[i], (float)geometry->longest_hop);
    if (geometry->n_below > 0) set_medium(table + 1 + inner, stride, &(Medium){.n = geometry->n_below});
    return true;
}
