#include "api/restart.h"

#include "load/seeds.h"
#include "run/aim.h"
#include "run/saved.h"

#include <stdlib.h>

static bool aim(const Request *request, Runs *runs, size_t index, EarlierRuns earlier, TurbidError *error) {
    return runs->kind != PROBLEM_TRANSPORT ||
           aim_choose(&runs->list.items[index].scene, request->run.target, earlier, error);
}

static bool find_stopped(const Request *request, Runs *runs, Restart *restart, TurbidError *error) {
    for (size_t i = 0; i < runs->list.count; i++) {
        RunPaths paths;
        TRY(run_paths(request, &runs->list, i, &paths, error));
        Scene *scene = &runs->list.items[i].scene;
        const EarlierRuns unfinished = {paths.checkpoint, paths.result, true, request->force};
        TRY(aim(request, runs, i, unfinished, error));
        uint64_t seed;
        if (runs->list.draw_seeds && saved_seed_in_folder(paths.checkpoint, scene, true, &seed))
            scene_set_seed(scene, seed);
        const RunMetadata metadata = metadata_of_problem(runs_problem(runs, i), request->run.first_photon);
        if (!saved_is_unfinished(paths.checkpoint, &metadata)) continue;
        if (!request->force) overwrites_load(&restart->overwrites, paths.checkpoint);
        restart->stopped = i;
        break;
    }
    return true;
}

/* An unfinished run comes first. A result that is to be replaced lends no seed. */
static bool find_seed(const RunPaths *paths, bool is_replaced, const Scene *scene, uint64_t *seed) {
    if (saved_seed_in_folder(paths->checkpoint, scene, true, seed)) return true;
    if (is_replaced) return false;
    return saved_seed_in_file(paths->result, scene, false, seed) ||
           saved_seed_in_folder(paths->checkpoint, scene, false, seed);
}

bool restart_forces(const Restart *restart, const Request *request, size_t index) {
    return request->force && index >= restart->stopped;
}

bool restart_find(const Request *request, Runs *runs, Restart *restart, TurbidError *error) {
    if (!request->saves && !request->checkpoint) {
        for (size_t i = 0; i < runs->list.count; i++)
            TRY(aim(request, runs, i, (EarlierRuns){.folder = "", .result = ""}, error));
        return true;
    }
    TRY(find_stopped(request, runs, restart, error));
    for (size_t i = 0; i < runs->list.count; i++) {
        RunPaths paths;
        TRY(run_paths(request, &runs->list, i, &paths, error));
        Scene *scene = &runs->list.items[i].scene;
        const bool is_replaced =
            restart_forces(restart, request, i) || overwrites_covers(&restart->overwrites, paths.result);
        const EarlierRuns earlier = {paths.checkpoint, paths.result, is_replaced,
                                     restart_forces(restart, request, i)};
        TRY(aim(request, runs, i, earlier, error));
        uint64_t seed;
        if (runs->list.draw_seeds && find_seed(&paths, is_replaced, scene, &seed))
            scene_set_seed(scene, seed);
        if (!request->force || (request->only_run && request->only_run != i + 1)) continue;
        TRY(overwrites_add(&restart->overwrites, paths.result, error));
        TRY(overwrites_add(&restart->overwrites, paths.mco, error));
    }
    return true;
}

void restart_end(Restart *restart, Runs *runs) {
    free(restart->overwrites.files);
    for (size_t i = 0; i < runs->list.count; i++) aim_forget(&runs->list.items[i].scene);
}
