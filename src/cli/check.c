#include "base/memory.h"
#include "cli/message.h"
#include "cli/run_paths.h"
#include "cli/scene_options.h"
#include "load/input.h"
#include "run/budget.h"
#include "scene/sweep.h"

#include <inttypes.h>
#include <stdlib.h>

static bool print_scene(const Communicator *comm, const Scene *scene, const RunOptions *options,
                        TurbidError *error) {
    if (!run_check(comm, scene, options, error)) return false;
    char *yaml = scene_to_yaml(scene);
    if (!yaml) return fail(error, "out of memory");
    const uint64_t bytes = run_peak_bytes(comm, scene, options);
    fputs(yaml, stdout);
    if (scene->geometry.is_from_world)
        puts("# the positions above are turned to the volume's axes; results are in the world's");
    if (scene->sweep) printf("# points: %" PRIu64 "\n", scene_points(scene));
    printf("# memory per rank: %s (%" PRIu64 " bytes) with --threads %" PRIu32 "\n", byte_text(bytes).text,
           bytes, run_threads(comm, options));
    free(yaml);
    /* Only a warning, since the run may be meant for a larger machine. */
    Budget budget;
    if (!budget_plan(comm, scene, options, &budget, &budget.shortage) || budget.is_short)
        print_message("warning: ", budget.shortage.message);
    return true;
}

static bool check(const Arguments *arguments, Communicator *comm, TurbidError *error) {
    RunOptions options;
    InputRuns runs = {0};
    bool ok = comm_rank(comm) != 0 ||
              (run_options_from_arguments(arguments, &options, error) &&
               runs_from_arguments(arguments, &runs, error) && run_paths_check(arguments, &runs, error));
    for (size_t i = 0; ok && i < runs.count; i++) {
        if (runs.count > 1) printf("--- # run %zu, from line %zu\n", i + 1, runs.items[i].line);
        ok = print_scene(comm, &runs.items[i].scene, &options, error);
    }
    runs_free(&runs);
    return comm_agree(comm, ok, error);
}

const Command COMMAND_CHECK = {
    .name = "check",
    .usage = "INPUT [OPTION]...",
    .purpose = "validate a scene, and print it as understood with the memory it needs",
    .least_operands = 1,
    .most_operands = 1,
    .options = (const Option[]){SCENE_OPTIONS, {0}},
    .act_together = check,
};
