#include "scene/lifetime.h"

#include "scene/fluorescence.h"
#include "scene/geometry_kind.h"
#include "scene/phase.h"

#include <math.h>

static const double LEAST_STEP_LIMIT = 1e6;
/* The limit is this many decay times, after which exp(-20) = 2e-9 of the light is left. */
static const double DECAYS = 20;

/* What the count of steps in a region depends on, besides mua and mus. */
typedef struct {
    double size;     /* the farthest that light must diffuse to leave; INFINITY if it may never */
    double surfaces; /* how many end a step, per length of path */
    double g, n;
} Surroundings;

static Surroundings surroundings_of(const Scene *scene, double size, size_t lit_region) {
    const Medium medium = lit_region_medium(scene, lit_region);
    return (Surroundings){size,
                          geometry_faces_per_length(&scene->geometry, lit_region % scene_region_count(scene)),
                          medium_mean_cosine(&medium), medium.n};
}

/* The steps in which the light falls to 1/e; 0 if they pass the greatest limit. It decays by mua per length,
 * and by leaking as the slowest mode of diffusion in a slab: pi^2 / (3 musp L^2) per length, where L reaches
 * to the extrapolated boundaries, each of which lies within 2 n^3 / musp of the surface. */
static double steps_to_decay(const Surroundings *around, double mua, double mus) {
    const double musp = mus * (1 - around->g);
    const double width = around->size + 4 * around->n * around->n * around->n / musp;
    const double leaking = musp > 0 ? M_PI * M_PI / (3 * musp * width * width) : 0;
    const double steps = (mus + around->surfaces) / (mua + leaking);
    return steps <= (double)MAX_STEP_LIMIT ? steps : 0;
}

static double steps_in_voxels(const Scene *scene, double size) {
    const Volume *volume = scene->geometry.volume;
    /* Leaking only shortens a life, so no voxel needs more than (mus + surfaces) / mua steps. If that is well
     * below the least limit, the voxels need not be looked at. */
    const double bound =
        volume->most_mus_per_mua + geometry_faces_per_length(&scene->geometry, 0) * volume->most_inverse_mua;
    if (volume->has_bounds && DECAYS * bound < 0.99 * LEAST_STEP_LIMIT) return 0;
    double cosines[MAX_TISSUES]; /* a phase table's takes long to find */
    for (size_t i = 0; i < scene_region_count(scene); i++)
        cosines[i] = medium_mean_cosine(scene_region_medium(scene, i));
    Surroundings around = surroundings_of(scene, size, 0);
    double most = 0;
    for (uint64_t i = 0; i < volume->voxels; i++) {
        const uint32_t tissue = volume_tissue(volume, i);
        if (!tissue) continue;
        around.g = cosines[tissue - 1];
        around.n = scene_region_medium(scene, tissue - 1)->n;
        most = fmax(most, steps_to_decay(&around, volume->mua[i], volume->mus[i]));
    }
    return most;
}

/* From that one of the lit regions on. */
static double steps_in_media(const Scene *scene, double size, size_t first) {
    double most = 0;
    for (size_t i = first; i < lit_region_count(scene); i++) {
        const Medium medium = lit_region_medium(scene, i);
        const Surroundings around = surroundings_of(scene, size, i);
        most = fmax(most, steps_to_decay(&around, medium.mua, medium.mus));
    }
    return most;
}

uint64_t default_step_limit(const Scene *scene) {
    const double size = geometry_sizes(&scene->geometry).escape;
    const double steps =
        scene->geometry.has_coefficients
            ? fmax(steps_in_voxels(scene, size), steps_in_media(scene, size, scene_region_count(scene)))
            : steps_in_media(scene, size, 0);
    return (uint64_t)fmin(fmax(DECAYS * steps, LEAST_STEP_LIMIT), (double)MAX_STEP_LIMIT);
}
