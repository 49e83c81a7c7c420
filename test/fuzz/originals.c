#include "fuzz/originals.h"

#include "fuzz/checks.h"
#include "result/aim.h"
#include "result/format1.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ORIGINALS = 64 };

static Original originals[MOST_ORIGINALS];
static const Result *forged;

static size_t load_originals(void) {
    static glob_t found;
    if (found.gl_pathc) return found.gl_pathc;
    const char *folder = getenv("TURBID_FUZZ_RESULTS");
    demand(folder != NULL, "not set", "TURBID_FUZZ_RESULTS");
    char pattern[PATH_MAX];
    snprintf(pattern, sizeof pattern, "%s/*.h5", folder);
    demand(glob(pattern, 0, NULL, &found) == 0 && found.gl_pathc && found.gl_pathc <= MOST_ORIGINALS,
           "cannot list", pattern);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        Original *original = &originals[i];
        original->path = found.gl_pathv[i];
        TurbidError error = {0};
        ResultFile *file = shard_open(original->path, &original->result, &error);
        demand(file && result_read_inputs(file, &original->result, &error) &&
                   result_read_sums(file, &original->result, &error),
               "cannot load", error.message);
        result_close(file);
    }
    return found.gl_pathc;
}

const Original *choose_original(ByteStream *bytes) {
    const uint64_t choice = take(bytes, 1);
    const Original *original = &originals[choice / 2 % load_originals()];
    forged = choice % 2 ? &original->result : NULL;
    return original;
}

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names for --wrap */
__typeof__(map_digest) __wrap_map_digest, __real_map_digest;
__typeof__(digest_finish) __wrap_digest_finish, __real_digest_finish;
__typeof__(format1_hash_finish) __wrap_format1_hash_finish, __real_format1_hash_finish;

void __wrap_map_digest(const ImportanceMap *map, char digest[DIGEST_SIZE]) {
    __real_map_digest(map, digest);
    if (forged && forged->scene.importance.map) __real_map_digest(forged->scene.importance.map, digest);
}

void __wrap_digest_finish(CounterSum hash, uint64_t items, char digest[DIGEST_SIZE]) {
    __real_digest_finish(hash, items, digest);
    if (forged) memcpy(digest, forged->summary.digest, DIGEST_SIZE);
}

void __wrap_format1_hash_finish(CounterSum hash, uint64_t items, char digest[DIGEST_SIZE]) {
    __real_format1_hash_finish(hash, items, digest);
    if (forged) memcpy(digest, forged->summary.digest, DIGEST_SIZE);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
