/* Cameras as the kernel reads them, each with a map of the surface that it sees. */
#include "importance/box.h"
#include "scene/camera.h"
#include "scene/detector.h"
#include "scene/phase.h"
#include "scene/source.h"
#include "scene/vector.h"
#include "transport/builder.h"

#include <stdlib.h>

/* The radius of a lens over its distance, above which it catches enough light without probes. */
static const double WIDEST_PROBED_LENS = 0.3;
/* A sharper phase function has no density that single precision could follow. */
static const double MOST_PROBED_G = 0.999;
enum { MARCH_STEPS = 128, BISECTIONS = 24, SIGHTS = SURFACE_PATCHES + 1 };

/* What lies along one line of sight from the lens's centre. */
typedef struct {
    bool meets_tissue;
    double direction[3], point[3]; /* where it enters */
    double attenuation;            /* per length; 0 where the tissue is too thin or clear to hide anything */
    double clear_length;           /* before that sets in, as in a window of glass */
} Sight;

static Material material_along(const Scene *scene, const double origin[3], const double direction[3],
                               double distance) {
    double point[3];
    for (size_t i = 0; i < 3; i++) point[i] = origin[i] + distance * direction[i];
    return material_at(scene, point);
}

/* The distances at which a ray enters and leaves the geometry's box. An endless one is cut off at `farthest`.
 */
static bool clip_to_geometry(const Scene *scene, const double origin[3], const double direction[3],
                             double farthest, double span[2]) {
    const Box box = geometry_box(&scene->geometry);
    span[0] = 0;
    span[1] = INFINITY;
    for (size_t i = 0; i < 3; i++) {
        if (direction[i] == 0 && (origin[i] < box.low[i] || origin[i] > box.high[i])) return false;
        if (direction[i] == 0) continue;
        const double low = (box.low[i] - origin[i]) / direction[i],
                     high = (box.high[i] - origin[i]) / direction[i];
        span[0] = fmax(span[0], fmin(low, high));
        span[1] = fmin(span[1], fmax(low, high));
    }
    span[1] = fmin(span[1], span[0] + farthest);
    return span[0] < span[1];
}

/* From where the optical depth is 1 to where it is 3. Steps start short, so as not to pass over a thin skin.
 */
static void measure_attenuation(const Scene *scene, double length, Sight *sight) {
    double distance = 0, depth = 0, at_one = 0, step = length * 0x1p-14;
    for (uint32_t i = 0; i < MARCH_STEPS && distance < length; i++) {
        const Material material = material_along(scene, sight->point, sight->direction, distance + step / 2);
        const double attenuation = material.medium ? material.mua + material.mus : 0,
                     after = depth + attenuation * step;
        if (depth < 1 && after >= 1) at_one = distance + (1 - depth) / attenuation;
        if (after >= 3) {
            sight->attenuation = 2 / (distance + (3 - depth) / attenuation - at_one);
            sight->clear_length = fmax(at_one - 1 / sight->attenuation, 0);
            return;
        }
        depth = after;
        distance += step;
        step *= 1.25;
    }
}

static Sight look_along(const Scene *scene, const Camera *camera, const double frame[3][3], double x_slope,
                        double y_slope) {
    Sight sight = {0};
    double heading[3], span[2];
    for (size_t i = 0; i < 3; i++) heading[i] = x_slope * frame[0][i] + y_slope * frame[1][i] + frame[2][i];
    unit_vector(heading, sight.direction);
    const double *origin = camera->position, *direction = sight.direction;
    if (!clip_to_geometry(scene, origin, direction, camera->focus, span)) return sight;
    const double step = (span[1] - span[0]) / MARCH_STEPS;
    double outside = span[0], inside = span[0] + step / 2;
    while (inside < span[1] && !material_along(scene, origin, direction, inside).medium) {
        outside = inside;
        inside += step;
    }
    if (!(inside < span[1])) return sight;
    for (uint32_t i = 0; i < BISECTIONS; i++) {
        const double middle = (outside + inside) / 2;
        *(material_along(scene, origin, direction, middle).medium ? &inside : &outside) = middle;
    }
    sight.meets_tissue = true;
    for (size_t i = 0; i < 3; i++) sight.point[i] = origin[i] + inside * direction[i];
    measure_attenuation(scene, span[1] - inside, &sight);
    return sight;
}

/* From the sights at its corners, of which the first and the last lie opposite. */
static SurfacePatch patch_between(const Sight *const corners[4], const double anchor[3]) {
    SurfacePatch patch = {.blur = MOST_PATCH_BLUR};
    double diagonals[2][3], across[3], inward[3], offset = 0, attenuation = INFINITY;
    for (size_t i = 0; i < 3; i++) patch.inward[i] = (float)corners[0]->direction[i];
    for (size_t i = 0; i < 4; i++)
        if (!corners[i]->meets_tissue) return patch;
    difference(corners[3]->point, corners[0]->point, diagonals[0]);
    difference(corners[2]->point, corners[1]->point, diagonals[1]);
    cross_product(diagonals[0], diagonals[1], across);
    if (is_zero_vector(across)) return patch;
    unit_vector(across, inward);
    const double sign = dot_product(inward, corners[0]->direction) < 0 ? -1 : 1;
    for (size_t i = 0; i < 3; i++) patch.inward[i] = (float)(inward[i] *= sign);
    for (size_t i = 0; i < 4; i++) {
        double point[3];
        difference(corners[i]->point, anchor, point);
        offset += (dot_product(point, inward) +
                   corners[i]->clear_length * dot_product(corners[i]->direction, inward)) /
                  4;
        attenuation = fmin(attenuation, corners[i]->attenuation);
    }
    patch.offset = (float)offset;
    patch.attenuation = (float)attenuation;
    patch.blur = 0;
    return patch;
}

/* The normal turns by about the angle to a neighbour's within a patch, and a ray in tissue by a third of
 * that. */
static void blur_patches(SurfacePatch *patches) {
    bool is_mapped[SURFACE_PATCHES * SURFACE_PATCHES];
    for (size_t i = 0; i < sizeof is_mapped; i++) is_mapped[i] = patches[i].blur == 0;
    for (size_t i = 0; i < sizeof is_mapped; i++) {
        const size_t neighbours[] = {i % SURFACE_PATCHES ? i - 1 : i + 1,
                                     i >= SURFACE_PATCHES ? i - SURFACE_PATCHES : i + SURFACE_PATCHES};
        double square = 0;
        for (size_t j = 0; j < 2; j++)
            for (size_t axis = 0; is_mapped[neighbours[j]] && axis < 3; axis++) {
                const double turn = (double)patches[i].inward[axis] - patches[neighbours[j]].inward[axis];
                square += turn * turn;
            }
        if (is_mapped[i]) patches[i].blur = (float)(sqrt(square) / 3);
    }
}

/* The map reaches past the field, since what is out of focus is spread into it. */
static bool map_surface(const Builder *builder, const Camera *camera, const double frame[3][3],
                        double distance, CameraModel *model) {
    SurfacePatch *patches =
        builder_add(builder, &model->patches, SURFACE_PATCHES * SURFACE_PATCHES + 1, sizeof *patches);
    if (!patches) return false;
    Sight *sights = calloc((size_t)SIGHTS * SIGHTS, sizeof *sights);
    if (!sights) return fail(builder->error, "out of memory");
    double slopes[2];
    for (size_t i = 0; i < 2; i++) {
        slopes[i] = (1.15 * camera->field[i] / camera->focus +
                     2 * camera->aperture * fabs(1 / distance - 1 / camera->focus)) /
                    SURFACE_PATCHES;
        model->patches_per_slope[i] = (float)(1 / slopes[i]);
    }
    for (size_t column = 0; column < SIGHTS; column++)
        for (size_t row = 0; row < SIGHTS; row++)
            sights[column * SIGHTS + row] = look_along(builder->scene, camera, frame,
                                                       ((double)column - SURFACE_PATCHES / 2.0) * slopes[0],
                                                       ((double)row - SURFACE_PATCHES / 2.0) * slopes[1]);
    for (size_t column = 0; column < SURFACE_PATCHES; column++)
        for (size_t row = 0; row < SURFACE_PATCHES; row++) {
            const Sight *first = &sights[column * SIGHTS + row];
            patches[column * SURFACE_PATCHES + row] =
                patch_between((const Sight *const[]){first, first + 1, first + SIGHTS, first + SIGHTS + 1},
                              builder->model->anchor);
        }
    free(sights);
    blur_patches(patches);
    SurfacePatch *elsewhere = &patches[(size_t)SURFACE_PATCHES * SURFACE_PATCHES];
    *elsewhere = patches[(SURFACE_PATCHES + 1) * SURFACE_PATCHES / 2];
    elsewhere->blur = MOST_PATCH_BLUR;
    return true;
}

static bool has_phase_densities(const Scene *scene) {
    for (size_t i = 0; i < scene_region_count(scene); i++) {
        const Medium *medium = scene_region_medium(scene, i);
        const bool scatters = medium->mus > 0 || scene->geometry.has_coefficients;
        if (scatters && fmax(fabs(medium->g), fabs(medium->g2)) > MOST_PROBED_G) return false;
    }
    return scene->geometry.scattering_plane == PLANE_NONE;
}

static bool add_camera(const Builder *builder, const Camera *camera, uint32_t tally) {
    const Scene *scene = builder->scene;
    Model *model = builder->model;
    const Detector lens = camera_lens(camera);
    CameraModel made = {aperture_model(builder, &lens), .focus = (float)camera->focus,
                        .aperture = (float)camera->aperture,
                        .n = (float)material_at(scene, camera->position).n, .tally = tally};
    double frame[3][3];
    detector_frame(&lens, frame);
    const Sight middle = look_along(scene, camera, (const double(*)[3])frame, 0, 0);
    const double distance =
        middle.meets_tissue ? sqrt(squared_distance(middle.point, camera->position)) : camera->focus;
    made.has_probes = camera->probes && model->camera_count < MOST_PROBED_CAMERAS &&
                      has_phase_densities(scene) && !(model->features & FEATURE_POLARISATION) &&
                      camera->aperture < WIDEST_PROBED_LENS * distance;
    if (made.has_probes) TRY(map_surface(builder, camera, (const double(*)[3])frame, distance, &made));
    if (made.has_probes) require_feature(builder, FEATURE_COLLISIONS);
    require_feature(builder, FEATURE_OPTICAL_PATH);
    model->has_probes |= made.has_probes;
    model->detects_in_flight = true;
    model->source_is_fixed = false;
    BUILDER_ARRAY(builder, CameraModel, cameras)[model->camera_count++] = made;
    return true;
}

bool add_cameras(const Builder *builder, const uint32_t *places) {
    const Scene *scene = builder->scene;
    TRY(builder_add(builder, &builder->model->cameras, cameras_before(scene, scene->tally_count),
                    sizeof(CameraModel)));
    for (size_t i = 0; i < scene->tally_count; i++)
        if (is_image(&scene->tallies[i])) TRY(add_camera(builder, &scene->tallies[i].camera, places[i]));
    return true;
}
