#include "run/output.h"

#include "backend/backend.h"
#include "result/aim.h"
#include "result/derived.h"
#include "result/watch.h"
#include "run/packers.h"
#include "scene/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>

static bool has_this_physics(const char *path, const Result *held, TurbidError *error) {
    return held->summary.physics_version == PHYSICS_VERSION ||
           refuse(error,
                  "%s was computed with physics version %" PRIu64
                  ", which this turbid, of version %d, can neither repeat nor add to",
                  path, held->summary.physics_version, PHYSICS_VERSION);
}

/* Whether the result holds all of the run, its first items, or those of a merged checkpoint, with gaps. */
static bool holds_run(const char *path, const Result *held, Problem problem, uint64_t first_photon,
                      TurbidError *error) {
    if (summary_is_derived(&held->summary)) return refuse(error, "%s holds %s", path, derived_name(held));
    TRY(has_this_physics(path, held, error));
    const ProblemSize size = problem_size(problem);
    TRY(aim_check(problem, result_problem(held), path, error));
    if (!problem_is_same(problem, result_problem(held)))
        return refuse(error, "%s holds %s of another %s", path, size.is_random ? "a run" : "the result",
                      problem_words(problem).input);
    for (size_t i = 0; size.is_random && i < held->range_count; i++) {
        const Range photons = held->ranges[i].photons;
        if (held->ranges[i].seed != size.seed)
            return refuse(error, "%s holds a run with seed %" PRIu64, path, held->ranges[i].seed);
        if ((held->range_count == 1 ? photons.first != first_photon : photons.first < first_photon) ||
            photons.end - first_photon > size.part_items)
            return refuse(error, "%s holds a run of %" PRIu64 " photons from number %" PRIu64, path,
                          range_size(photons), photons.first);
    }
    return true;
}

static bool spares_input(const RunOutput *output, TurbidError *error) {
    return !output->input || !same_file(output->input, output->path) ||
           refuse(error, "the output %s is the input, which is never replaced", output->path);
}

static bool is_in_the_way(const RunOutput *output) {
    struct stat existing;
    return !output->force && lstat(output->path, &existing) == 0 && !S_ISDIR(existing.st_mode);
}

bool output_may_overwrite(RunOutput *output, const Overwrites *overwrites) {
    if (output->force || !overwrites_covers(overwrites, output->path)) return false;
    output->force = true;
    return true;
}

static bool read_earlier_run(const char *path, Problem problem, uint64_t first_photon, Result *held,
                             TurbidError *error) {
    ResultFile *file = result_open_any(path, held, error);
    const bool ok = file && holds_run(path, held, problem, first_photon, error) &&
                    result_verify(file, held, error) && result_read_points(file, held, error);
    result_close(file);
    return ok;
}

/* It needs no more photons for that, but must be written again. */
static bool is_outdated(const Result *held, const Scene *scene) {
    return held->scene.records < scene->records || !scenes_have_same_heat(&held->scene, scene);
}

bool run_output_plan(const RunOutput *output, Problem problem, uint64_t first_photon, OutputPlan *plan,
                     Result *held, TurbidError *error) {
    *plan = PLAN_RUN;
    TRY(spares_input(output, error));
    if (!is_in_the_way(output)) return output_file_probe(output->path, error);
    TurbidError cause;
    if (!read_earlier_run(output->path, problem, first_photon, held, &cause)) {
        result_free(held);
        error_set(error, cause.status,
                  "the output exists, and %s; choose another name, or replace it with " OPTION("force"),
                  cause.message);
        return false;
    }
    const bool is_current = problem.kind != PROBLEM_TRANSPORT || !is_outdated(held, problem.scene);
    *plan = held->sums.items == problem_size(problem).items && is_current ? PLAN_KEEP : PLAN_EXTEND;
    return *plan == PLAN_KEEP || output_file_probe(output->path, error);
}

/* Whether each part meets the target, or has reached the cap. */
static bool needs_no_photons(const Scene *scene, const Result *held) {
    if (!scene->sweep) return held->summary.precision_met;
    const Parts parts = parts_of(&held->scene);
    for (uint64_t part = 0; part < parts.count; part++)
        TRY(part_photons(&held->scene, &parts, &held->sums, part) == scene->photons ||
            watch_part_growth(&held->scene, &parts, &held->sums, part, &held->summary) == 0);
    return true;
}

bool output_plan_counts(Target target, Scene *scene, OutputPlan *plan, Result *held, TurbidError *error) {
    if (*plan == PLAN_EXTEND && held->scene.records > scene->records) scene->records = held->scene.records;
    if (!(target.precision > 0)) return true;
    TRY(target_set(target, scene, &held->summary, error));
    if (*plan == PLAN_RUN) return true;
    watch_assess(&held->scene, result_summary_sums(held), &held->summary);
    if (needs_no_photons(scene, held) && !is_outdated(held, scene)) {
        *plan = PLAN_KEEP;
        scene->photons = most_part_photons(&held->scene, result_summary_sums(held));
    }
    return true;
}

bool output_is_named(const char *path, TurbidError *error) {
    return path || refuse(error, "missing " OPTION("output") " FILE, the file to write");
}

bool new_output_check(const RunOutput *output, const char *const *inputs, size_t input_count,
                      TurbidError *error) {
    TRY(output_is_named(output->path, error));
    for (size_t i = 0; i < input_count; i++)
        if (same_file(output->path, inputs[i]))
            return refuse(error, "the output %s is an input, which is never replaced", output->path);
    if (is_in_the_way(output))
        return refuse(error, "the output %s exists; choose another name, or replace it with " OPTION("force"),
                      output->path);
    output_file_sweep(output->path);
    return output_file_probe(output->path, error);
}

static bool holds_beginning(const char *path, const Result *result) {
    Result held;
    TurbidError ignored;
    ResultFile *file = result_open_any(path, &held, &ignored);
    const bool holds =
        file && holds_run(path, &held, result_problem(result), result->ranges->photons.first, &ignored);
    result_close(file);
    result_free(&held);
    return holds;
}

bool run_output_save(const RunOutput *output, const Result *result, TurbidError *error) {
    OutputFile file;
    if (!output_file_begin(&file, output->path, error)) {
        error->status = TURBID_FAILED; /* it was good when the run began */
        return false;
    }
    PackingRanks ranks = {.comm = output->comm};
    const Packers packers = packers_of(&ranks);
    if (!result_write_with(result, output->comm ? &packers : NULL, file.temporary, output->path, error)) {
        output_file_discard(&file);
        return false;
    }
    const bool replaces = output->force || (output->extends && holds_beginning(output->path, result));
    return run_output_finish(output, &file, replaces, error);
}

bool run_output_finish(const RunOutput *output, OutputFile *file, bool replaces, TurbidError *error) {
    if (!output_file_finish(file, replaces ? OUTPUT_REPLACE : OUTPUT_KEEP_BOTH, error)) return false;
    return same_file(file->target, output->path) ||
           fail(error, "%s appeared during the run and is left alone; the result is saved as %s",
                output->path, file->target);
}
