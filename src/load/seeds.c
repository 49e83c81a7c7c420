#include "load/seeds.h"

#include "scene/sweep.h"

#include <errno.h>
#include <string.h>
#include <sys/random.h>

/* Seeds stay below 2^53, which readers of JSON keep exact. */
enum { DRAWN_BITS = 52, RUN_SHIFT = 32 };

static bool sweeps_seed(const Scene *scene) {
    for (uint32_t i = 0; scene->sweep && i < scene->sweep->grid.key_count; i++)
        if (strcmp(scene->sweep->grid.keys[i].name, "seed") == 0) return true;
    return false;
}

bool seeds_settle(InputRuns *runs, const Node *root, TurbidError *error) {
    const Node *seed = node_find(root, "seed");
    const bool is_given = (seed && seed->origin.setting) || sweeps_seed(&runs->items->scene);
    uint64_t drawn = 0;
    if (runs->draw_seeds && !is_given && getentropy(&drawn, sizeof drawn) != 0)
        return fail(error, "cannot draw a seed: %s", strerror(errno));
    if (is_given) runs->draw_seeds = false;
    for (size_t i = 0; i < runs->count; i++) {
        Scene *scene = &runs->items[i].scene;
        const uint64_t offset = (uint64_t)i << RUN_SHIFT;
        if (runs->draw_seeds) scene_set_seed(scene, (drawn >> (64 - DRAWN_BITS)) + offset);
        if (is_given && i) scene_set_seed(scene, scene->seed + offset);
    }
    return true;
}
