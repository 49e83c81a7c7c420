#include "run/options.h"

#include "run/reuse.h"

#include <inttypes.h>

const char *const SCORING_NAMES[] = {"histogram", "events", NULL};

const Backend *run_backend(const RunOptions *options) {
    return backend_choose(options->backend ? options->backend : "auto", &(TurbidError){0});
}

uint32_t run_threads(const Communicator *comm, const RunOptions *options) {
    if (run_backend(options)->attach) return 1;
    return options->threads ? options->threads : comm_default_threads(comm);
}

bool transport_check(const Communicator *comm, const Scene *scene, const RunOptions *options,
                     TurbidError *error) {
    if (!backend_choose(options->backend ? options->backend : "auto", error)) return false;
    if (comm_rank(comm) == 0 && !reuse_check(scene, error)) return false;
    const Parts parts = parts_of(scene);
    if (scene->photons > PHOTON_NUMBERS / parts.count || options->first_photon > PHOTON_NUMBERS - parts.items)
        return refuse(error,
                      "%" PRIu64 " photons from number %" PRIu64 " pass the last photon number, %" PRIu64,
                      parts.items, options->first_photon, PHOTON_NUMBERS - 1);
    return check_thread_count(run_threads(comm, options), error);
}

bool check_thread_count(uint32_t threads, TurbidError *error) {
    return threads <= MAX_THREADS ||
           refuse(error, "%" PRIu32 " threads are too many: the most is %d", threads, MAX_THREADS);
}

EnginePlan run_plan(const RunOptions *options, Range items) {
    return (EnginePlan){.items = items,
                        .stop = options->stop,
                        .deadline = options->deadline,
                        .save_requests =
                            options->checkpoint ? options->checkpoint->options.save_requests : NULL,
                        .on_progress = options->on_progress,
                        .observer = options->observer,
                        .expected_items = options->expected_photons};
}
