#include "importance/collisions.h"

#include "importance/box.h"
#include "scene/beam.h"
#include "scene/source.h"
#include "scene/source_cells.h"

#include <stdlib.h>

enum { RAYS = 4096, LEAST_RAYS = 64, MOST_STEPS = 4096 };

/* The lengths along a ray between which it is in the box. */
static void clip_ray(const Box *box, const double start[3], const double direction[3], double span[2]) {
    span[0] = 0;
    span[1] = MAX_LENGTH;
    for (size_t i = 0; i < 3; i++) {
        if (direction[i] == 0) continue;
        const double a = (box->low[i] - start[i]) / direction[i],
                     b = (box->high[i] - start[i]) / direction[i];
        span[0] = fmax(span[0], fmin(a, b));
        span[1] = fmin(span[1], fmax(a, b));
    }
}

bool follow_ray(const Materials *materials, const double start[3], const double direction[3], double survival,
                Collision *collision) {
    const Scene *scene = materials->scene;
    const Box bounds = geometry_box(&scene->geometry);
    double span[2];
    clip_ray(&bounds, start, direction, span);
    double at = span[0], path = span[0], depth_left = -rough_log2(survival) * M_LN2;
    /* Steps start short, and grow while the medium is clear. */
    const double width = geometry_sizes(&scene->geometry).width;
    double step = width > 0 ? width / 4096 : 1e-6;
    for (uint32_t i = 0; i < MOST_STEPS && at < span[1]; i++) {
        for (size_t axis = 0; axis < 3; axis++)
            collision->point[axis] = start[axis] + (at + step / 2) * direction[axis];
        const Material material = material_at(scene, collision->point);
        const double total = material.mua + reduced_scattering(materials, &material);
        if (total * step > 0.5) {
            step = fmax(0.25 / total, step / 4);
            continue;
        }
        at += step;
        path += step * material.n;
        depth_left -= total * step;
        if (total > 0 && depth_left <= 0) {
            collision->time = path / scene_light_speed(scene);
            collision->length = 1 / total;
            collision->steps =
                (material.mus + geometry_faces_per_length(&scene->geometry, material.region) / 2) / total;
            return true;
        }
        step = at - span[0] < width ? fmin(1.5 * step, width / 256) : 1.5 * step;
    }
    return false;
}

/* The Halton sequence, which fills the unit cube evenly. */
static double halton(size_t index, size_t base) {
    double value = 0, place = 1;
    for (index++; index; index /= base) value += (double)(index % base) * (place /= (double)base);
    return value;
}

/* Returns the brightness there, over the source's `peak`. */
static double sample_offset(const Source *source, const Beam *beam, double peak, size_t ray,
                            double offset[3]) {
    const double at[3] = {halton(ray, 2), halton(ray, 3), halton(ray, 13)};
    const double spread = beam->shape == SHAPE_GAUSSIAN ? -rough_log2(at[0]) * M_LN2 : at[0];
    const double radius = sqrt(beam->least_square + beam->square_range * spread);
    const double degrees = 360 * (beam->first_azimuth + beam->azimuth_range * at[1]);
    const double across[2] = {radius * signed_sine(90 - degrees), radius * signed_sine(degrees)};
    for (size_t i = 0; i < 3; i++) {
        offset[i] = 0;
        if (beam->shape == SHAPE_EDGES)
            for (size_t edge = 0; edge < 3; edge++) offset[i] += (at[edge] - 0.5) * beam->edges[edge][i];
        else if (beam->shape != SHAPE_POINT)
            offset[i] = across[0] * beam->frame[0][i] + across[1] * beam->frame[1][i];
    }
    if (!beam->has_pattern) return 1;
    size_t pixel = 0;
    for (size_t edge = 3; edge-- > 0;)
        pixel = pixel * beam->cells[edge] + (size_t)(at[edge] * beam->cells[edge]);
    /* A few bright pixels may lie between the rays, so dark ones count a little. */
    return fabs(source->pattern.values[pixel]) / peak + 1e-3;
}

/* Steps through a source's cells by their light. */
typedef struct {
    size_t next;
    double so_far, total;
} CellWalk;

/* A place in the cell that holds this share of the light, counted from the first. The shares must rise. */
static void walk_to_share(const Source *source, const Beam *beam, CellWalk *walk, double share, size_t ray,
                          double offset[3]) {
    while (walk->so_far <= share * walk->total && walk->next < source_cell_count(source))
        walk->so_far += source_cell_light(source, walk->next++);
    double place[3];
    source_cell_middle(source, walk->next - 1, halton(ray, 2), halton(ray, 3), place);
    for (size_t i = 0; i < 3; i++)
        offset[i] =
            place[0] * beam->edges[0][i] + place[1] * beam->edges[1][i] + place[2] * beam->edges[2][i];
}

/* A cylinder's rays count as radial. */
static void move_to_tube(const Beam *beam, size_t ray, double offset[3], double direction[3]) {
    const double degrees = 360 * halton(ray, 11);
    for (size_t i = 0; i < 3; i++) {
        direction[i] =
            signed_sine(degrees) * beam->frame[1][i] + signed_sine(90 - degrees) * beam->frame[2][i];
        offset[i] += beam->tube_radius * direction[i];
    }
}

/* 1 - cos of the half angle of a cone that is about as wide as the beam's spread. */
static double cone_versine(const Beam *beam) {
    switch (beam->spread) {
    case SPREAD_COLLIMATED: return 0;
    case SPREAD_ISOTROPIC: return 2;
    case SPREAD_CONE: return beam->opening;
    case SPREAD_LAMBERTIAN: return 1 - sqrt(fmax(1 - (double)beam->opening * beam->opening, 0));
    case SPREAD_GAUSSIAN: return fmin(2.0 * beam->slopes[0] * beam->slopes[0], 1);
    default: return 1 - signed_sine(90 - 360 * fmin(beam->opening, 0.5));
    }
}

static void sample_direction(const Beam *beam, size_t ray, const double offset[3], double direction[3]) {
    const double versine = cone_versine(beam) * halton(ray, 7), degrees = 360 * halton(ray, 11);
    const double sine = sqrt(versine * (2 - versine));
    const double parts[3] = {sine * signed_sine(90 - degrees), sine * signed_sine(degrees), 1 - versine};
    double ahead[3];
    for (size_t i = 0; i < 3; i++) {
        ahead[i] = parts[0] * beam->frame[0][i] + parts[1] * beam->frame[1][i] + parts[2] * beam->frame[2][i];
        if (beam->focus != 0) ahead[i] -= offset[i] / beam->focus;
    }
    if (is_zero_vector(ahead)) ahead[2] = 1;
    unit_vector(ahead, direction);
}

static void add_source(const Materials *materials, size_t index, size_t rays, Collisions *collisions) {
    const Scene *scene = materials->scene;
    const Source *source = &scene->sources[index];
    double center[3];
    source_center(source, center);
    const Beam beam = beam_of(source, index_around(scene, source));
    const double peak = source_peak(source);
    CellWalk walk = {.total = source_total_light(source)};
    for (size_t ray = 0; ray < rays; ray++) {
        double start[3], direction[3];
        const double brightness = sample_offset(source, &beam, peak, ray, start);
        if (beam.has_cells)
            walk_to_share(source, &beam, &walk, ((double)ray + 0.5) / (double)rays, ray, start);
        sample_direction(&beam, ray, start, direction);
        if (beam.tube_radius != 0) move_to_tube(&beam, ray, start, direction);
        for (size_t i = 0; i < 3; i++) start[i] += center[i];
        Collision *collision = &collisions->items[collisions->count];
        /* The deepest twentieth would only widen the part of the grid that is fine. */
        if (!follow_ray(materials, start, direction, 0.05 + 0.95 * halton(ray, 5), collision)) continue;
        collision->weight = brightness * (scene->separate_sources ? 1 : source->weight);
        collision->result = scene->separate_sources ? index : 0;
        collisions->count += collision->weight > 0;
    }
}

bool find_first_collisions(const Materials *materials, Collisions *collisions) {
    const size_t sources = materials->scene->source_count;
    const size_t rays = RAYS / sources > LEAST_RAYS ? RAYS / sources : LEAST_RAYS;
    *collisions = (Collisions){calloc(sources * rays, sizeof(Collision)), 0};
    for (size_t i = 0; collisions->items && i < sources; i++) add_source(materials, i, rays, collisions);
    return collisions->items;
}
