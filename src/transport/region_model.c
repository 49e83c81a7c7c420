#include "lanes/lanes.h"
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

static void set_depths(float *table, size_t stride, const Geometry *geometry, double anchor) {
    double top = 0;
    for (size_t i = 0; i < geometry->layer_count; i++) {
        const double thickness = geometry->layers[i].thickness;
        const double origin = anchor > top && anchor - top < thickness ? anchor : top;
        float *region = table + 1 + i;
        region[REGION_ORIGIN * stride] = (float)(origin - anchor);
        region[REGION_TOP * stride] = (float)(top - origin);
        region[REGION_BOTTOM * stride] = (float)fmin(top - origin + thickness, ENDLESS);
        top += thickness;
    }
}

bool add_regions(Builder *builder) {
    const Scene *scene = builder->scene;
    const Geometry *geometry = &scene->geometry;
    Model *model = builder->model;
    const bool is_layered = geometry->type == GEOMETRY_LAYERS;
    const size_t inside = scene_region_count(scene), count = 1 + inside + is_layered;
    const size_t stride = count > SMALL_TABLE ? count : SMALL_TABLE;
    model->medium = medium_model(scene_region_medium(scene, 0));
    model->region_count = (uint32_t)count;
    model->region_stride = (uint32_t)stride;
    float *table = builder_add(builder, &model->regions, REGION_COLUMNS * stride, sizeof *table);
    if (!table) return false;
    set_medium(table, stride, &(Medium){.n = is_layered ? geometry->n_above : geometry->n_outside});
    for (size_t i = 0; i < inside; i++) set_medium(table + 1 + i, stride, scene_region_medium(scene, i));
    if (is_layered) {
        set_medium(table + 1 + inside, stride, &(Medium){.n = geometry->n_below});
        set_depths(table, stride, geometry, builder->anchor[2]);
    }
    return true;
}
