#include "cli/restart.h"

#include "load/seeds.h"
#include "run/saved.h"

static bool find_stopped(const Arguments *arguments, const InputRuns *runs, uint64_t first_photon,
                         Restart *restart, TurbidError *error) {
    for (size_t i = 0; i < runs->count; i++) {
        RunPaths paths;
        if (!run_paths(arguments, runs, i, &paths, error)) return false;
        Scene *scene = &runs->items[i].scene;
        uint64_t seed;
        if (runs->draw_seeds && saved_seed_in_folder(paths.checkpoint, scene, true, &seed))
            scene_set_seed(scene, seed);
        const RunMetadata metadata = metadata_of(scene, first_photon);
        if (!saved_is_unfinished(paths.checkpoint, &metadata)) continue;
        if (!option_value(arguments, "force")) overwrites_load(&restart->overwrites, paths.checkpoint);
        restart->stopped = i;
        break;
    }
    return true;
}

/* A file that is to be replaced lends no seed. */
static void recall_seed(const RunPaths *paths, bool is_forced, const Overwrites *overwrites, Scene *scene) {
    uint64_t seed;
    const bool is_afresh = is_forced || overwrites_covers(overwrites, paths->result);
    if (saved_seed_in_folder(paths->checkpoint, scene, true, &seed) ||
        (!is_afresh && (saved_seed_in_file(paths->result, scene, false, &seed) ||
                        saved_seed_in_folder(paths->checkpoint, scene, false, &seed))))
        scene_set_seed(scene, seed);
}

bool restart_find(const Arguments *arguments, InputRuns *runs, uint64_t first_photon, Restart *restart,
                  TurbidError *error) {
    if (!find_stopped(arguments, runs, first_photon, restart, error)) return false;
    for (size_t i = 0; i < runs->count; i++) {
        RunPaths paths;
        if (!run_paths(arguments, runs, i, &paths, error)) return false;
        const bool is_forced = option_value(arguments, "force") && i >= restart->stopped;
        if (runs->draw_seeds) recall_seed(&paths, is_forced, &restart->overwrites, &runs->items[i].scene);
        if (option_value(arguments, "force") && !(overwrites_add(&restart->overwrites, paths.result, error) &&
                                                  overwrites_add(&restart->overwrites, paths.mco, error)))
            return false;
    }
    return true;
}

bool restart_plan_gratings(RunOutput *output, const char *checkpoint, const GratingSweep *gratings,
                           Overwrites *overwrites, OutputPlan *plan, Result *held, TurbidError *error) {
    if (output->force && !overwrites_add(overwrites, output->path, error)) return false;
    if (!output->force && saved_is_of_gratings(checkpoint, gratings)) overwrites_load(overwrites, checkpoint);
    while (!gratings_output_plan(output, gratings, plan, held, error))
        if (!output_may_overwrite(output, overwrites)) return false;
    return true;
}
