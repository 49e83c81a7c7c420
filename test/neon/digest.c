/* digest BACKEND < FLAT: prints the digest of a flattened scene. */
#include "support/digest.h"
#include "backend/backend.h"
#include "backend/replay.h"
#include "neon/flat_scene.h"
#include "support/serial.h"

#include <stdio.h>
#include <stdlib.h>

static bool read_flat(FlatScene *flat) {
    if (fread(flat, sizeof *flat, 1, stdin) != 1) return false;
    const size_t bytes = flat->model.arena.bytes + flat->geometry_bytes;
    char *data = flat->model.arena.data = malloc(bytes);
    if (!data) return false;
    flat->model.geometry.data = data + flat->model.arena.bytes;
    return fread(data, bytes, 1, stdin) == 1 && getchar() == EOF;
}

static bool print_digest(const char *backend_name, TurbidError *error) {
    static FlatScene flat;
    static const Scene NO_CHANNELS;
    if (!read_flat(&flat)) return refuse(error, "the input is not a flattened scene");
    const Backend *backend = backend_choose(backend_name, error);
    Sums sums;
    if (!backend || !sums_create(&sums, flat.counters, error)) return false;
    Job job = {
        .counters = flat.counters, .context = &flat.model, .run = backend->kernel(flat.model.geometry_index)};
    const bool ok =
        (!flat.model.replayed_tallies || replay_attach(&job, &NO_CHANNELS, &flat.model, job.run, error)) &&
        run_serially(&job, (Range){0, flat.photons}, &sums, error);
    if (job.detach) job.detach(&job);
    char digest[DIGEST_SIZE];
    sums_digest(&sums, digest);
    sums_free(&sums);
    if (ok) puts(digest);
    return ok;
}

int main(int count, char **arguments) {
    TurbidError error = {TURBID_BAD_INPUT, "usage: digest BACKEND < FLAT"};
    if (count == 2 && print_digest(arguments[1], &error)) return 0;
    fprintf(stderr, "%s\n", error.message);
    return (int)error.status;
}
