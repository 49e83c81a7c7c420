#include "api/task.h"

#include "run/mco_output.h"

static bool plan_output(Task *task, const Request *request, const Overwrites *overwrites, Result *held,
                        TurbidError *error) {
    while (
        !run_output_plan(&task->output, task->problem, request->run.first_photon, &task->plan, held, error))
        if (!output_may_overwrite(&task->output, overwrites)) return false;
    if (task->problem.kind == PROBLEM_TRANSPORT)
        TRY(output_plan_counts(request->run.target, &task->scene, &task->plan, held, error));
    task->output.extends = task->plan == PLAN_EXTEND;
    if (task->plan != PLAN_KEEP) result_free(held);
    return true;
}

static bool plan_mco(Task *task, const Request *request, const Overwrites *overwrites, TurbidError *error) {
    while (!mco_output_plan(&task->mco, &task->scene, request->run.first_photon, &task->has_whole_mco, error))
        if (!output_may_overwrite(&task->mco, overwrites)) return false;
    return true;
}

bool task_plan(const Session *session, const Restart *restart, size_t index, Task *task, Result *held,
               TurbidError *error) {
    const Request *request = &session->request;
    const Runs *runs = &session->scene->runs;
    const InputRun *run = &runs->list.items[index];
    const bool force = restart_forces(restart, request, index);
    *task =
        (Task){.plan = PLAN_RUN,
               .problem = runs_problem(runs, index),
               .scene = run->scene,
               .mco_name = request->saves && !run->scene.sweep ? run->mco : NULL, /* an .mco holds one run */
               .output = {task->paths.result, request->input, .force = force, .comm = session->comm},
               .mco = {task->paths.mco, request->input, .force = force}};
    if (runs->kind == PROBLEM_TRANSPORT) task->problem = transport_problem(&task->scene);
    TRY(run_paths(request, &runs->list, index, &task->paths, error));
    if (request->saves) TRY(plan_output(task, request, &restart->overwrites, held, error));
    return !task->mco_name || plan_mco(task, request, &restart->overwrites, error);
}
