/* The default limit on steps, and the end of a batch whose photons will not end. */
#include "backend/backend.h"
#include "scene/geometry_kind.h"
#include "scene/lifetime.h"
#include "support/model.h"
#include "support/scenes.h"
#include "support/simulate.h"

#include <pthread.h>
#include <unistd.h>

#define SLAB(thickness) "geometry: {type: layers, layers: [{medium: it, thickness: " thickness "}]}\n"
#define TRAPPING SLAB("2") "source: {type: isotropic, position: [0, 0, 1]}\n"

/* A million steps would absorb 86% of it. */
START_TEST(light_that_would_be_absorbed_does_not_expire) {
    const Simulation *run = simulate(INFINITE("mua: 2e-4, mus: 100") POINT_SOURCE
                                     "photons: 8\nroulette: {threshold: 0.05, survival: 0.05}");
    ck_assert_double_eq(simulated_total(run, "expired").mean, 0);
}
END_TEST

static const struct {
    const char *scene;
    double least, most;
} LIMITS[] = {
    {INFINITE("mua: 2.5e-5, mus: 100") POINT_SOURCE, 4e7, 1e8},
    {MEDIUM("mua: 0, mus: 100") SLAB("100") PENCIL_ALONG_Z, 3e8, 2e9}, /* to diffuse through */
    {MEDIUM("mua: 1e-6, mus: 0, n: 1.5") TRAPPING, 5e6, 2e7},
    {MEDIUM("mua: 0.01, mus: 10") SLAB("inf") PENCIL_ALONG_Z, 1e6, 1e6},
    /* No limit would do for these. */
    {MEDIUM("mua: 0, mus: 10") SLAB("inf") PENCIL_ALONG_Z, 1e6, 1e6},
    {MEDIUM("mua: 1e-15, mus: 0, n: 1.5") TRAPPING, 1e6, 1e6},
    {INFINITE("mua: 2.5e-5, mus: 100") POINT_SOURCE "step_limit: 77", 77, 77},
};

START_TEST(the_default_limit_follows_the_scene_and_is_stored) {
    Model model = stored_model(LIMITS[_i].scene);
    ck_assert_double_ge(model.step_limit, LIMITS[_i].least);
    ck_assert_double_le(model.step_limit, LIMITS[_i].most);
    model_free(&model);
}
END_TEST

/* The mua and mus of one voxel among others that absorb well, and whether it needs more than the least limit.
 */
static const struct {
    float mua, mus;
    bool is_slow;
} VOXELS[] = {{0.01F, 10, false}, {0, 0, false}, {1e-4F, 100, true}, {0, 100, true}, {1e-6F, 0, true}};

START_TEST(bounds_on_the_maps_leave_the_limit_as_it_is) {
    Scene scene;
    TurbidError error;
    ck_assert(scene_read_text(
        "scene",
        MEDIUM("mua: 1, mus: 1")
            PENCIL("1, 1, 0", "0, 0, 1") "geometry: {type: voxels, size: [8, 8, 8], spacing: 2, fill: it}",
        (Settings){0}, &scene, &error));
    volume_release(scene.geometry.volume);
    scene.geometry.has_coefficients = true;
    ck_assert(scene.geometry.kind->allocate_bulk(&scene.geometry));
    Volume *volume = scene.geometry.volume;
    volume_fill(volume, 1);
    for (uint64_t i = 0; i < volume->voxels; i++) {
        volume->mua[i] = i == 77 ? VOXELS[_i].mua : 1;
        volume->mus[i] = i == 77 ? VOXELS[_i].mus : 1;
    }
    const uint64_t limit = default_step_limit(&scene);
    ck_assert((limit > 1000000) == VOXELS[_i].is_slow);
    volume_bound_maps(volume);
    ck_assert_uint_eq(default_step_limit(&scene), limit);
    scene_free(&scene);
}
END_TEST

static void *cut_soon(void *cut) {
    usleep(20000);
    atomic_store((atomic_bool *)cut, true);
    return NULL;
}

/* Each trapped photon would take a minute. */
START_TEST(a_cut_gives_up_photons_that_do_not_end) {
    Scene scene;
    Job job;
    Batch batch;
    TurbidError error;
    ck_assert(scene_read_text("scene", MEDIUM("mua: 0, mus: 0, n: 1.5") TRAPPING "step_limit: 2e9",
                              (Settings){0}, &scene, &error) &&
              transport_job_create(&scene, backend_choose("auto", &error), 0, &job, &error) &&
              batch_create(&batch, job.counters, &error));
    atomic_bool cut = false;
    pthread_t thread;
    ck_assert_int_eq(pthread_create(&thread, NULL, cut_soon, &cut), 0);
    ck_assert_uint_eq(job.run(job.context, (Range){5, 1000}, &batch, &cut), 5);
    pthread_join(thread, NULL);
    batch_free(&batch);
    transport_job_free(&job);
    scene_free(&scene);
}
END_TEST

SUITE(lifetime) {
    tcase_add_test(tests, light_that_would_be_absorbed_does_not_expire);
    tcase_add_loop_test(tests, the_default_limit_follows_the_scene_and_is_stored, 0,
                        sizeof LIMITS / sizeof *LIMITS);
    tcase_add_loop_test(tests, bounds_on_the_maps_leave_the_limit_as_it_is, 0,
                        sizeof VOXELS / sizeof *VOXELS);
    tcase_add_test(tests, a_cut_gives_up_photons_that_do_not_end);
}
