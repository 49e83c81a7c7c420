#include "scene/fluorescence.h"
#include "scene/phase.h"
#include "transport/builder.h"

static void set_knots(float *knots, size_t stride, const NumberTable *table) {
    const double total = phase_table_total(table);
    double so_far = 0;
    for (size_t row = 0; row < table->rows; row++) {
        knots[KNOT_COSINE * stride + row] = (float)phase_table_cosine(table, row);
        if (!row) continue;
        const double before = phase_table_value(table, row - 1), sum = before + phase_table_value(table, row);
        so_far += phase_table_part(table, row);
        knots[KNOT_CDF * stride + row] = (float)(so_far / total);
        knots[KNOT_SKEW * stride + row] = sum > 0 ? (float)(before / sum) : 0;
    }
}

static size_t knots_before(const Scene *scene, const Medium *medium) {
    size_t count = 0;
    for (const Medium *other = scene->media; other < medium; other++) count += other->phase_table.rows;
    return count;
}

bool add_phases(const Builder *builder) {
    const Scene *scene = builder->scene;
    Model *model = builder->model;
    const size_t count = knots_before(scene, scene->media + scene->media_count),
                 stride = model->region_stride;
    float *knots = builder_add(builder, &model->knots, KNOT_COLUMNS * count, sizeof *knots);
    if (!knots) return false;
    model->knot_count = (uint32_t)count;
    model->scattering_plane = scene->geometry.scattering_plane;
    if (model->scattering_plane != PLANE_NONE) require_feature(builder, FEATURE_PLANAR_SCATTERING);
    for (size_t i = 0; i < scene->media_count; i++)
        if (scene->media[i].phase_table.rows)
            set_knots(knots + knots_before(scene, &scene->media[i]), count, &scene->media[i].phase_table);
    for (size_t i = 0; i < lit_region_count(scene); i++) {
        const Medium lit = lit_region_medium(scene, i), *medium = &lit;
        const size_t rows = medium->phase_table.rows;
        if (!rows && medium->weight2 == 0) continue;
        float *region = BUILDER_ARRAY(builder, float, regions) + lit_region_row(builder, i);
        region[REGION_G2 * stride] = (float)medium->g2;
        region[REGION_WEIGHT2 * stride] = (float)medium->weight2;
        if (rows) {
            const size_t first = knots_before(scene, scene_region_medium(scene, i % model->inner_regions));
            region[REGION_G * stride] = (float)medium_mean_cosine(medium); /* only for estimates */
            region[REGION_FIRST_KNOT * stride] = (float)first;
            region[REGION_LAST_KNOT * stride] = (float)(first + rows - 1);
        }
        require_feature(builder, FEATURE_MIXED_PHASES);
    }
    return true;
}
