#include "scene/source.h"
#include "scene/source_kind.h"
#include "scene/vector.h"
#include "tally/layout.h"
#include "transport/builder.h"

#include <math.h>
#include <string.h>

/* A Gaussian beam has 1e-7 of its light beyond four times its root mean square radius. */
static double dipping_radius(const Source *source, const Beam *beam) {
    if (beam->spread == SPREAD_ISOTROPIC || source->kind->has_depth || source->entry == ENTRY_DIRECT ||
        source->starts_in_voxel)
        return 0;
    if (beam->shape != SHAPE_EDGES)
        return (beam->shape == SHAPE_GAUSSIAN ? 4 : 1) *
               sqrt((double)beam->least_square + beam->square_range);
    double square = 0;
    for (size_t i = 0; i < 6; i++) square += (double)beam->edges[i / 3][i % 3] * beam->edges[i / 3][i % 3];
    return sqrt(square) / 2;
}

/* For light that travels along `direction`, a unit vector. */
static SourcePlacement placement_of(const Builder *builder, const Source *source, const double direction[3],
                                    Beam *beam) {
    SourcePlacement placement = {source, .direction = {direction[0], direction[1], direction[2]}};
    source_center(source, placement.position);
    *beam = beam_of(source, index_around(builder->scene, source));
    placement.is_parallel = is_parallel(beam);
    placement.radius = dipping_radius(source, beam);
    placement.is_point = beam->shape == SHAPE_POINT;
    if (builder->geometry->place_source)
        builder->geometry->place_source(&builder->scene->geometry, &placement);
    return placement;
}

/* The direction of a source, or of one of a grating's orders. */
static void direction_of(const Source *source, const double *order, double direction[3]) {
    unit_vector(source->direction, direction);
    if (!order) return;
    const double theta = order[ORDER_THETA], phi = order[ORDER_PHI], sine = signed_sine(theta);
    const double parts[] = {sine * signed_sine(90 - phi), sine * signed_sine(phi), signed_sine(90 - theta)};
    double frame[3][3];
    source_frame(source, frame);
    for (size_t i = 0; i < 3; i++)
        direction[i] = parts[0] * frame[0][i] + parts[1] * frame[1][i] + parts[2] * frame[2][i];
}

/* Its p direction is the one that lies 90 degrees further from the normal. A grating that faces -z without an
 * `x_axis` keeps the scene's x and y, and so is mirrored. */
static void set_order_polarisation(const Source *source, const double *order, const double direction[3],
                                   SourceModel *model) {
    double axis[3], frame[3][3], normal[3];
    direction_of(source, (const double[]){order[ORDER_THETA] + 90, order[ORDER_PHI]}, axis);
    source_frame(source, frame);
    cross_product(frame[0], frame[1], normal);
    const double mirror = copysign(1, dot_product(normal, frame[2])), *stokes = order + ORDER_Q;
    const double intensity = fmax(1, sqrt(dot_product(stokes, stokes)));
    for (size_t i = 0; i < 3; i++) {
        model->stokes[i] = (float)(stokes[i] / intensity * (i ? mirror : 1));
        model->stokes_axis[i] = (float)axis[i];
        model->stokes_pole[i] = (float)direction[i];
    }
}

void set_anchor(Builder *builder) {
    const Source *first = builder->scene->sources;
    const double *order = first->orders.rows ? first->orders.values : NULL;
    while (order && order[ORDER_POWER] == 0) order += first->orders.columns;
    double direction[3];
    direction_of(first, order, direction);
    const SourcePlacement placement = placement_of(builder, first, direction, &(Beam){0});
    double *anchor = memcpy(builder->model->anchor, placement.position, sizeof placement.position);
    builder->anchor_is_on_surface = placement.path > 0;
    if (builder->geometry->place_anchor) builder->geometry->place_anchor(&builder->scene->geometry, anchor);
}

/* `order` is NULL but for a grating. Its light starts in its plane, and has already crossed a surface that it
 * lies on. */
static SourceModel source_model(const Builder *builder, Source source, const double *order) {
    if (order && index_beside(builder->scene, &source, 1) != index_beside(builder->scene, &source, -1))
        source.entry = ENTRY_DIRECT;
    double direction[3];
    direction_of(&source, order, direction);
    SourceModel model = {.entry = source.entry, .vacuum_flight = source.vacuum_flight};
    const SourcePlacement placement = placement_of(builder, &source, direction, &model.beam);
    set_source_polarisation(builder, &source, &model);
    if (order && source.orders.columns > ORDER_Q) set_order_polarisation(&source, order, direction, &model);
    model.path = (float)placement.path;
    model.site = (SourceSite){.beyond = placement.beyond,
                              .starts_in_cell = source.starts_in_voxel,
                              .back_up = (float)placement.back_up};
    for (size_t i = 0; i < 3; i++) {
        model.position[i] = (float)(placement.position[i] - builder->model->anchor[i]);
        model.direction[i] = (float)direction[i];
        model.site.extent[i] = fabsf(model.position[i]) + model.beam.tube_radius;
        for (size_t edge = 0; edge < 3; edge++) model.site.extent[i] += fabsf(model.beam.edges[edge][i]);
    }
    return model;
}

/* In proportion to its share of the photons. */
static double share_of(const Scene *scene, size_t source) {
    if (scene->separate_sources) return 1;
    return scene->sources[source].weight * (scene->relaunch ? source_peak(&scene->sources[source]) : 1);
}

static double size_of(double value) { return fabs(value); }
static double one_unless_dark(double value) { return value != 0; }
static double always_one(double value) {
    (void)value;
    return 1;
}

/* The cumulative distribution over the pixels, of a function of their values. */
static bool add_distribution(const Builder *builder, const NumberTable *pattern, double (*share)(double),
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
    Offset pattern, even_pixels, brightness, angles;
    bool has_signs;
    CellsModel cells;
} Pixels;

static bool add_angles(const Builder *builder, const NumberTable *angles, Offset *offset) {
    if (!angles->rows) return true;
    float *bands = builder_add(builder, offset, 2 * angles->rows, sizeof *bands);
    for (size_t i = 0; bands && i < angles->rows; i++) {
        const double *row = angles->values + i * angles->columns;
        bands[2 * i] = (float)(row[0] / 360);
        bands[2 * i + 1] = (float)((row[angles->columns - 1] - row[0]) / 360);
    }
    return bands != NULL;
}

static bool add_pixels(const Builder *builder, const Source *source, Pixels *pixels) {
    const Scene *scene = builder->scene;
    const NumberTable *pattern = &source->pattern;
    const bool draws_evenly = scene->relaunch || counts_launches(scene);
    TRY(add_cells(builder, source, &pixels->cells));
    TRY(add_angles(builder, &source->angles, &pixels->angles));
    pixels->has_signs = has_negative_light(source);
    if (!add_distribution(builder, pattern, size_of, &pixels->pattern) ||
        (draws_evenly && !add_distribution(builder, pattern, scene->relaunch ? one_unless_dark : always_one,
                                           &pixels->even_pixels)))
        return false;
    if (!draws_evenly && !pixels->has_signs) return true;
    const size_t count = pattern->rows * pattern->columns;
    const double peak = source_peak(source);
    float *brightness = builder_add(builder, &pixels->brightness, count, sizeof *brightness);
    for (size_t i = 0; brightness && i < count; i++) brightness[i] = (float)(pattern->values[i] / peak);
    return brightness != NULL;
}

/* Appends the models of one source, which has the shares from `before` on, out of `total`. */
static void add_source(const Builder *builder, uint32_t index, const Pixels *pixels, double before,
                       double total) {
    Model *model = builder->model;
    const Scene *scene = builder->scene;
    const Source *source = &scene->sources[index];
    const bool is_grating = source->orders.rows;
    const double power = is_grating ? orders_power(&source->orders) : 1;
    double so_far = 0;
    for (size_t row = 0; row == 0 || row < source->orders.rows; row++) {
        const double *order = is_grating ? source->orders.values + row * source->orders.columns : NULL;
        if (order && order[ORDER_POWER] == 0) continue;
        so_far += order ? order[ORDER_POWER] : 1;
        SourceModel added = source_model(builder, *source, order);
        added.index = index;
        added.pattern = pixels->pattern;
        added.even_pixels = pixels->even_pixels;
        added.brightness = pixels->brightness;
        added.angles = pixels->angles;
        added.angle_bands = (uint32_t)source->angles.rows;
        added.cells = pixels->cells;
        added.has_signs = pixels->has_signs;
        if (added.has_signs) require_feature(builder, FEATURE_SIGNS);
        model->weighs_sources |=
            model->relaunches && !scene->separate_sources && scene->source_count > 1 && !is_even(&added.beam);
        added.transmission = (float)fmin(power, 1);
        added.last_selector =
            (uint32_t)((before + share_of(scene, index) * (so_far / power)) / total * UINT32_MAX);
        BUILDER_ARRAY(builder, SourceModel, sources)[model->source_count++] = added;
    }
}

bool add_sources(const Builder *builder) {
    const Scene *scene = builder->scene;
    Model *model = builder->model;
    Pixels pixels[MAX_SOURCES] = {0};
    model->relaunches = scene->relaunch;
    model->launch_counter = counts_launches(scene) ? layout_of(scene).launches : 0;
    size_t most = 0;
    double total = 0, so_far = 0;
    for (size_t i = 0; i < scene->source_count; i++) {
        if (!add_pixels(builder, &scene->sources[i], &pixels[i])) return false;
        most += scene->sources[i].orders.rows ? scene->sources[i].orders.rows : 1;
        total += share_of(scene, i);
    }
    const SourceModel *sources = builder_add(builder, &model->sources, most, sizeof *sources);
    if (!sources) return false;
    for (uint32_t i = 0; i < scene->source_count; i++) {
        add_source(builder, i, &pixels[i], so_far, total);
        so_far += share_of(scene, i);
    }
    model->source_is_fixed = model->source_count == 1 && is_one_ray(&sources->beam) && !model->launch_counter;
    return true;
}
