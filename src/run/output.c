#include "run/output.h"

#include "backend/backend.h"
#include "base/temporary.h"
#include "result/watch.h"
#include "run/identity.h"
#include "tally/parts.h"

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

/* All of it, its first photons, or those of a merged checkpoint, with gaps. */
static bool holds_run(const char *path, const Result *held, const Scene *scene, uint64_t first_photon,
                      TurbidError *error) {
    if (summary_is_derived(&held->summary)) return refuse(error, "%s holds a convolution", path);
    if (!has_this_physics(path, held, error)) return false;
    if (!same_scene(scene, &held->scene)) return refuse(error, "%s holds a run of another scene", path);
    for (const SeedRange *range = held->ranges; range < held->ranges + held->range_count; range++) {
        const Range photons = range->photons;
        if (range->seed != scene->seed)
            return refuse(error, "%s holds a run with seed %" PRIu64, path, range->seed);
        if ((held->range_count == 1 ? photons.first != first_photon : photons.first < first_photon) ||
            photons.end - first_photon > scene->photons)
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

static bool refuse_existing(const TurbidError *cause, TurbidError *error) {
    error_set(error, cause->status,
              "the output exists, and %s; choose another name, or replace it with --force", cause->message);
    return false;
}

bool gratings_output_plan(const RunOutput *output, const GratingSweep *gratings, OutputPlan *plan,
                          Result *held, TurbidError *error) {
    *plan = is_in_the_way(output) ? PLAN_KEEP : PLAN_RUN;
    if (!spares_input(output, error)) return false;
    if (*plan == PLAN_RUN) return output_file_probe(output->path, error);
    TurbidError cause;
    ResultFile *file = result_open_any(output->path, held, &cause);
    const bool holds = file && has_this_physics(output->path, held, &cause) &&
                       (same_gratings(gratings, &held->gratings) ||
                        refuse(&cause, "%s holds the result of another input", output->path)) &&
                       (summary_is_done(&held->summary) ||
                        refuse(&cause, "%s holds only some of the points", output->path)) &&
                       result_verify(file, held, &cause) && result_read_sums(file, held, &cause);
    result_close(file);
    if (holds) temporaries_sweep(output->path);
    return holds || refuse_existing(&cause, error);
}

bool run_output_plan(const RunOutput *output, Scene *scene, uint64_t first_photon, OutputPlan *plan,
                     Result *held, TurbidError *error) {
    *plan = PLAN_RUN;
    if (!spares_input(output, error)) return false;
    if (!is_in_the_way(output)) return output_file_probe(output->path, error);
    TurbidError cause;
    ResultFile *file = result_open(output->path, held, &cause);
    if (file && holds_run(output->path, held, scene, first_photon, &cause) &&
        result_verify(file, held, &cause) && result_read_points(file, held, &cause))
        *plan = held->sums.items == parts_of(scene).items && held->scene.records >= scene->records
                    ? PLAN_KEEP
                    : PLAN_EXTEND;
    result_close(file);
    if (*plan == PLAN_EXTEND && held->scene.records > scene->records) scene->records = held->scene.records;
    if (*plan == PLAN_KEEP) {
        temporaries_sweep(output->path);
        return true;
    }
    result_free(held);
    return *plan == PLAN_EXTEND ? output_file_probe(output->path, error) : refuse_existing(&cause, error);
}

bool target_plan(Target target, const char *path, Scene *scene, OutputPlan *plan, Result *held,
                 TurbidError *error) {
    if (!(target.precision > 0)) return true;
    if ((*plan == PLAN_EXTEND && !result_read_head(path, held, error)) ||
        !target_set(target, scene, &held->summary, error))
        return false;
    if (*plan == PLAN_RUN) return true;
    watch_assess(&held->scene, result_head(held), &held->summary);
    if (held->summary.precision_met && held->scene.records >= scene->records) {
        *plan = PLAN_KEEP;
        scene->photons = held->sums.items;
    }
    return true;
}

bool new_output_check(const RunOutput *output, char *const *inputs, size_t input_count, TurbidError *error) {
    if (!output->path) return refuse(error, "missing -o FILE, the file to write");
    for (size_t i = 0; i < input_count; i++)
        if (same_file(output->path, inputs[i]))
            return refuse(error, "the output %s is an input, which is never replaced", output->path);
    if (is_in_the_way(output))
        return refuse(error, "the output %s exists; choose another name, or replace it with --force",
                      output->path);
    return output_file_probe(output->path, error);
}

static bool holds_beginning(const char *path, const Result *result) {
    Result held;
    TurbidError ignored;
    const bool holds = result_read_head(path, &held, &ignored) &&
                       holds_run(path, &held, &result->scene, result->ranges->photons.first, &ignored);
    result_free(&held);
    return holds;
}

bool run_output_save(const RunOutput *output, const Result *result, TurbidError *error) {
    OutputFile file;
    if (!output_file_begin(&file, output->path, error)) {
        error->status = TURBID_FAILED; /* it was good when the run began */
        return false;
    }
    if (!result_write(result, file.temporary, output->path, error)) {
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
