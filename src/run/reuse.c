#include "run/reuse.h"

#include "result/problem.h"
#include "scene/conflicts.h"
#include "tally/parts.h"

#include <stdlib.h>

#define CANNOT "reuse_paths: "

static bool check_scene(const Scene *scene, TurbidError *error) {
    if (scene->geometry.has_coefficients)
        return refuse(error, "%s", conflict_text(REUSE_WITH_VOXEL_COEFFICIENTS).chars);
    for (const Tally *tally = scene->tallies; tally < scene->tallies + scene->tally_count; tally++) {
        const bool is_replayed = tally->quantity == QUANTITY_SENSITIVITY;
        if (!is_on_surface(tally->quantity))
            return refuse(
                error, "tallies.%s: %s", tally->name,
                conflict_text(is_replayed ? REUSE_WITH_SENSITIVITY : REUSE_WITH_INNER_TALLIES).chars);
    }
    return true;
}

static bool check_perturbation(const Scene *first, const Scene *perturbation, TurbidError *error) {
    Scene likened = *perturbation;
    likened.step_limit = first->step_limit; /* its default follows mua; the paths get the greatest */
    likened.media = calloc(perturbation->media_count, sizeof *likened.media);
    if (!likened.media) return fail(error, "out of memory");
    for (size_t i = 0; i < perturbation->media_count && i < first->media_count; i++) {
        likened.media[i] = perturbation->media[i];
        likened.media[i].mua = first->media[i].mua;
    }
    const bool same = first->seed == perturbation->seed &&
                      problem_is_same(transport_problem(first), transport_problem(&likened));
    free(likened.media);
    return same || refuse(error, CANNOT "more than mua changes along an axis on which it is swept");
}

static bool check_part(const Scene *scene, const Parts *parts, uint64_t part, TurbidError *error) {
    Scene first;
    bool ok = sweep_make_point(scene->sweep, part_point(scene, parts, part, 0), &first, error) &&
              check_scene(&first, error);
    for (uint64_t i = 1; ok && i < parts->perturbations; i++) {
        Scene point;
        ok = sweep_make_point(scene->sweep, part_point(scene, parts, part, i), &point, error) &&
             check_perturbation(&first, &point, error);
        scene_free(&point);
    }
    scene_free(&first);
    return ok;
}

bool reuse_check(const Scene *scene, TurbidError *error) {
    const Parts parts = parts_of(scene);
    if (!parts.perturbations) return true;
    if (parts.perturbations == 1)
        return refuse(error, CANNOT "no key media.NAME.mua is swept over several values");
    for (uint64_t part = 0; part < parts.count; part++) TRY(check_part(scene, &parts, part, error));
    return true;
}
