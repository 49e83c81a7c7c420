#include "scene/source.h"
#include "tally/layout.h"
#include "transport/builder.h"

#include <math.h>

/* How far a ray from outside travels to the cylinder; 0 if it starts inside or misses. */
static double distance_to_cylinder(double radius, const double from[3], const double direction[3]) {
    const double excess = cylinder_point_excess(radius, from);
    const double inward = -(from[0] * direction[0] + from[1] * direction[1]);
    const double moment = from[0] * direction[1] - from[1] * direction[0];
    const double across = direction[0] * direction[0] + direction[1] * direction[1];
    const double discriminant = across * radius * radius - moment * moment;
    return excess > 0 && inward > 0 && discriminant > 0 ? excess / (inward + sqrt(discriminant)) : 0;
}

static double depth_of(const Geometry *layered) { return layer_top(layered, layered->layer_count); }

/* A beam from outside first moves up to the surface, in double precision. Returns the optical path of that.
 */
static double approach(const Geometry *geometry, const double direction[3], double position[3]) {
    double flight = 0, n = geometry->n_outside;
    if (geometry->type == GEOMETRY_CYLINDER)
        flight = distance_to_cylinder(geometry->radius, position, direction);
    const bool is_above = position[2] < 0;
    const double face = is_above ? 0 : depth_of(geometry);
    const bool meets_layers = geometry->type == GEOMETRY_LAYERS &&
                              (is_above ? direction[2] > 0 : position[2] > face && direction[2] < 0);
    if (meets_layers) {
        flight = (face - position[2]) / direction[2];
        n = is_above ? geometry->n_above : geometry->n_below;
    }
    for (size_t i = 0; i < 3; i++) position[i] += flight * direction[i];
    if (meets_layers) position[2] = face;
    return flight * n;
}

static void set_anchor(Builder *builder, const double position[3], bool is_on_surface) {
    const Geometry *geometry = &builder->scene->geometry;
    double *anchor = builder->anchor;
    for (size_t i = 0; i < 3; i++) anchor[i] = position[i];
    if (geometry->type == GEOMETRY_LAYERS) anchor[2] = fmin(fmax(anchor[2], 0), depth_of(geometry));
    builder->model->cylinder = (CylinderModel){
        .anchor = {(float)anchor[0], (float)anchor[1]},
        .anchor_excess = is_on_surface ? 0 : (float)cylinder_point_excess(geometry->radius, anchor),
        .radius = (float)geometry->radius,
        .n_outside = (float)geometry->n_outside};
}

/* The light travels along `direction`, a unit vector. The first source sets the anchor. */
static SourceModel source_model(Builder *builder, const Source *source, const double direction[3]) {
    const Geometry *geometry = &builder->scene->geometry;
    double position[3];
    source_center(source, position);
    /* Only a shape with edges of its own can lie partly in layers. */
    const double half_height =
        fabs(source->type == SOURCE_LINE ? source->end[2] - source->position[2] : 0) / 2 +
        (fabs(source->edge_1[2]) + fabs(source->edge_2[2]) + fabs(source->edge_3[2])) / 2;
    SourceModel model = {.beam = beam_of(source, index_at(builder->scene, position)),
                         .entry = source->entry,
                         .starts_in_voxel = source->starts_in_voxel,
                         .vacuum_flight = source->vacuum_flight,
                         .is_above = position[2] + half_height <= 0,
                         .is_below = position[2] - half_height >= depth_of(geometry)};
    const bool moves_as_one = model.beam.shape == SHAPE_POINT ||
                              (geometry->type == GEOMETRY_LAYERS && (model.is_above || model.is_below));
    const double path =
        moves_as_one && is_parallel(&model.beam) ? approach(geometry, direction, position) : 0;
    if (!builder->model->source_count) set_anchor(builder, position, path > 0);
    model.path = (float)path;
    for (size_t i = 0; i < 3; i++) {
        model.position[i] = (float)(position[i] - builder->anchor[i]);
        model.direction[i] = (float)direction[i];
    }
    return model;
}

static double share_of(const Scene *scene, size_t source) {
    if (scene->separate_sources) return 1;
    return scene->sources[source].weight * (scene->relaunch ? source_peak(&scene->sources[source]) : 1);
}

static double size_of(double value) { return fabs(value); }
static double one_if_lit(double value) { return value != 0; }
static double always_one(double value) {
    (void)value;
    return 1;
}

static bool add_shares(Builder *builder, const NumberTable *pattern, double (*share)(double),
                       Offset *offset) {
    const size_t count = pattern->rows * pattern->columns;
    uint32_t *shares = builder_add(builder, offset, count, sizeof *shares);
    double total = 0, so_far = 0;
    for (size_t i = 0; i < count; i++) total += share(pattern->values[i]);
    for (size_t i = 0; shares && i < count; i++) {
        so_far += share(pattern->values[i]);
        shares[i] = (uint32_t)(so_far / total * 0x1p31);
    }
    return shares != NULL;
}

/* As in a SourceModel. */
typedef struct {
    Offset pattern, lit_pixels, brightness;
    bool has_signs;
} Pixels;

static bool add_pixels(Builder *builder, const Source *source, Pixels *pixels) {
    const Scene *scene = builder->scene;
    const NumberTable *pattern = &source->pattern;
    const bool draws_evenly = scene->relaunch || counts_launches(scene);
    pixels->has_signs = has_negative_light(source);
    if (!add_shares(builder, pattern, size_of, &pixels->pattern) ||
        (draws_evenly &&
         !add_shares(builder, pattern, scene->relaunch ? one_if_lit : always_one, &pixels->lit_pixels)))
        return false;
    if (!draws_evenly && !pixels->has_signs) return true;
    const size_t count = pattern->rows * pattern->columns;
    const double peak = source_peak(source);
    float *brightness = builder_add(builder, &pixels->brightness, count, sizeof *brightness);
    for (size_t i = 0; brightness && i < count; i++) brightness[i] = (float)(pattern->values[i] / peak);
    return brightness != NULL;
}

/* A grating's light starts in its plane, and has already crossed a surface that the grating lies on. */
static SourceModel order_model(Builder *builder, const Source *grating, const double *order) {
    Source spot = *grating;
    spot.type = spot.waist > 0 ? SOURCE_GAUSSIAN : spot.radius > 0 ? SOURCE_DISK : SOURCE_PENCIL;
    if (index_beside(builder->scene, grating, 1) != index_beside(builder->scene, grating, -1))
        spot.entry = ENTRY_DIRECT;
    const double theta = order[ORDER_THETA], phi = order[ORDER_PHI], sine = signed_sine(theta);
    const double parts[] = {sine * signed_sine(90 - phi), sine * signed_sine(phi), signed_sine(90 - theta)};
    double frame[3][3], direction[3];
    source_frame(grating, frame);
    for (size_t i = 0; i < 3; i++)
        direction[i] = parts[0] * frame[0][i] + parts[1] * frame[1][i] + parts[2] * frame[2][i];
    return source_model(builder, &spot, direction);
}

/* Appends the models of one source, which has the shares from `before` on, out of `total`. */
static void add_source(Builder *builder, uint32_t index, const Pixels *pixels, double before, double total) {
    Model *model = builder->model;
    const Scene *scene = builder->scene;
    const Source *source = &scene->sources[index];
    const bool is_grating = source->type == SOURCE_GRATING;
    const double power = is_grating ? orders_power(&source->orders) : 1;
    double direction[3], so_far = 0;
    unit_vector(source->direction, direction);
    for (size_t row = 0; row == 0 || row < source->orders.rows; row++) {
        const double *order = is_grating ? source->orders.values + row * ORDER_COLUMNS : NULL;
        if (order && order[ORDER_POWER] == 0) continue;
        so_far += order ? order[ORDER_POWER] : 1;
        SourceModel added =
            order ? order_model(builder, source, order) : source_model(builder, source, direction);
        added.index = index;
        added.pattern = pixels->pattern;
        added.lit_pixels = pixels->lit_pixels;
        added.brightness = pixels->brightness;
        added.has_signs = pixels->has_signs;
        model->has_signs |= added.has_signs;
        model->weighs_sources |=
            model->relaunches && !scene->separate_sources && scene->source_count > 1 && !is_even(&added.beam);
        added.transmission = (float)fmin(power, 1);
        added.last_ticket =
            (uint32_t)((before + share_of(scene, index) * (so_far / power)) / total * UINT32_MAX);
        SourceModel *sources = (void *)(model->data + model->sources);
        sources[model->source_count++] = added;
    }
}

bool add_sources(Builder *builder) {
    const Scene *scene = builder->scene;
    Model *model = builder->model;
    Pixels pixels[MAX_SOURCES] = {0};
    model->relaunches = scene->relaunch;
    model->launch_counter = counts_launches(scene) ? layout_of(scene).launches : 0;
    size_t most = 0;
    double total = 0, so_far = 0;
    for (size_t i = 0; i < scene->source_count; i++) {
        if (!add_pixels(builder, &scene->sources[i], &pixels[i])) return false;
        most += scene->sources[i].type == SOURCE_GRATING ? scene->sources[i].orders.rows : 1;
        total += share_of(scene, i);
    }
    const SourceModel *sources = builder_add(builder, &model->sources, most, sizeof *sources);
    if (!sources) return false;
    for (uint32_t i = 0; i < scene->source_count; i++) {
        add_source(builder, i, &pixels[i], so_far, total);
        so_far += share_of(scene, i);
    }
    model->source_is_fixed = model->source_count == 1 && is_one_ray(&sources->beam) && !model->launch_counter;
    if (model->has_signs) require_level(model, LEVEL_RICH);
    return true;
}
