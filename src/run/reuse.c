#include "run/reuse.h"

#include "scene/conflicts.h"
#include "scene/sweep.h"

static bool check_scene(const Scene *scene, TurbidError *error) {
    if (scene->has_fluorophores) return refuse(error, "%s", conflict_text(REUSE_WITH_FLUOROPHORE).chars);
    for (const Tally *tally = scene->tallies; tally < scene->tallies + scene->tally_count; tally++) {
        const bool is_sensitivity = tally->quantity == QUANTITY_SENSITIVITY;
        if (!is_on_surface(tally->quantity))
            return refuse(
                error, "tallies.%s: %s", tally->name,
                conflict_text(is_sensitivity ? REUSE_WITH_SENSITIVITY : REUSE_WITH_INNER_TALLIES).chars);
    }
    return true;
}

/* All points have the same tallies. */
bool reuse_check(const Scene *scene, TurbidError *error) {
    return !scene->sweep || !scene->sweep->reuses_paths || check_scene(scene, error);
}
