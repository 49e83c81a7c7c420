#include "api/restart.h"

#include "load/seeds.h"
#include "run/aim.h"
#include "run/saved.h"

#include <stdlib.h>

static bool aim(const Request *request, Runs *runs, size_t index, EarlierRuns earlier, TurbidError *error) {
    return runs->kind != PROBLEM_TRANSPORT ||
           aim_choose(&runs->list.items[index].scene, request->run.target, earlier, error);
}

/* Sets `is_stopped` if rank 0's folder has a shard of the unfinished run. */
static bool look_for_stopped(const Request *request, Runs *runs, size_t index, const RunPaths *paths,
                             bool *is_stopped, TurbidError *error) {
    Scene *scene = &runs->list.items[index].scene;
    TRY(aim(request, runs, index, (EarlierRuns){paths->checkpoint, paths->result, true, request->force},
            error));
    uint64_t seed;
    if (runs->list.draw_seeds && saved_seed_in_folder(paths->checkpoint, scene, true, &seed))
        scene_set_seed(scene, seed);
    const RunMetadata metadata = metadata_of_problem(runs_problem(runs, index), request->run.first_photon);
    *is_stopped = saved_is_unfinished(paths->checkpoint, &metadata);
    return true;
}

/* The same, with copies of what other hosts have saved. */
static bool look_on_other_hosts(const Session *session, size_t index, const RunPaths *paths, bool *is_stopped,
                                TurbidError *error) {
    ShardServer server = {0};
    Survey survey;
    survey_list(&survey, session->comm, &server, paths->checkpoint, &(TurbidError){0});
    bool ok = true;
    while (ok && !*is_stopped && saved_borrow(&survey))
        ok = look_for_stopped(&session->request, &session->scene->runs, index, paths, is_stopped, error);
    survey_free(&survey);
    return ok;
}

static bool find_stopped(const Session *session, Restart *restart, TurbidError *error) {
    const Request *request = &session->request;
    Runs *runs = &session->scene->runs;
    const Range chosen = session_runs(session);
    bool is_stopped = false;
    for (size_t i = 0; !is_stopped && i < runs->list.count; i++) {
        RunPaths paths;
        TRY(run_paths(request, &runs->list, i, &paths, error));
        TRY(look_for_stopped(request, runs, i, &paths, &is_stopped, error));
        if (!is_stopped && comm_size(session->comm) > 1 && i >= chosen.first && i < chosen.end)
            TRY(look_on_other_hosts(session, i, &paths, &is_stopped, error));
        if (is_stopped && !request->force) overwrites_load(&restart->overwrites, paths.checkpoint);
        if (is_stopped) restart->stopped = i;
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

static bool take_over(const Request *request, Runs *runs, Restart *restart, TurbidError *error) {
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

bool restart_find(const Session *session, Restart *restart, TurbidError *error) {
    const Request *request = &session->request;
    Runs *runs = &session->scene->runs;
    if (!request->saves && !request->checkpoint) {
        for (size_t i = 0; i < runs->list.count; i++)
            TRY(aim(request, runs, i, (EarlierRuns){.folder = "", .result = ""}, error));
        return true;
    }
    const bool ok = find_stopped(session, restart, error) && take_over(request, runs, restart, error);
    const Range chosen = session_runs(session);
    for (size_t i = chosen.first; comm_size(session->comm) > 1 && i < chosen.end; i++) {
        RunPaths paths;
        if (run_paths(request, &runs->list, i, &paths, &(TurbidError){0}))
            saved_drop_borrowed(paths.checkpoint);
    }
    return ok;
}

void restart_end(Restart *restart, Runs *runs) {
    free(restart->overwrites.files);
    for (size_t i = 0; i < runs->list.count; i++) aim_forget(&runs->list.items[i].scene);
}
