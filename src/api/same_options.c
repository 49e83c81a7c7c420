#include "api/same_options.h"

#include "api/request.h"
#include "base/hash.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

/* These suit a rank to its host, and change no result. */
static const char *const OWN_OPTIONS[] = {
    "threads=",      "backend=",         "max-time=", "rank-timeout=", "checkpoint-every=", "mode-table=",
    "no-mode-table", "mode-table-size=", NULL};

/* Every rank reads this much of the input at most, since an MCX file may hold a volume. */
enum { BLOCK_SIZE = 1 << 14, MOST_BLOCKS = 64 };
enum { MOST_NAMES = 64 };

/* 0 stands for what is absent. */
typedef struct {
    uint64_t file, options[MOST_NAMES];
} Hashes;

/* A pipe is left alone: it can be read only once. */
static uint64_t hash_file(const char *path) {
    struct stat status;
    FILE *file = path && stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "rb") : NULL;
    if (!file) return 0;
    char block[BLOCK_SIZE];
    uint64_t hash = (uint64_t)status.st_size;
    for (size_t i = 0; i < MOST_BLOCKS && !feof(file) && !ferror(file); i++) {
        const size_t size = fread(block, 1, sizeof block, file);
        hash = XXH64(block, size, hash);
    }
    fclose(file);
    return hash | 1;
}

static uint64_t hash_option(Options given, const char *name) {
    uint64_t hash = 0;
    for (; given && *given; given++)
        if (option_if_named(*given, name) && !option_is_in(*given, OWN_OPTIONS))
            hash = XXH64(*given, strlen(*given), hash) | 1;
    return hash;
}

/* The edits, then the options of a Request, up to NULL. */
static const char *name_at(Options edits, size_t index) {
    const size_t count = options_count(edits);
    return index < count ? edits[index] : REQUEST_OPTIONS[index - count];
}

static bool refuse_option(uint32_t rank, const char *name, TurbidError *error) {
    if (strcmp(name, "input=") == 0 || strcmp(name, "text=") == 0)
        return refuse(error, "ranks 0 and %" PRIu32 " were given different inputs, but a job runs only one",
                      rank);
    return refuse(error,
                  "ranks 0 and %" PRIu32 " differ in " OPTION("%.*s") ", which must be the same on all", rank,
                  (int)strcspn(name, "="), name);
}

bool check_same_options(Communicator *comm, Options given, Options edits, TurbidError *error) {
    if (comm_size(comm) == 1) return true;
    const char *path = options_find(given, "input");
    Hashes own = {.file = hash_file(path)};
    for (size_t i = 0; i < MOST_NAMES && name_at(edits, i); i++)
        own.options[i] = hash_option(given, name_at(edits, i));
    Hashes first = own;
    TRY(comm_broadcast(comm, &first, sizeof first, error));
    const bool names_input = path || options_find(given, "text");
    for (size_t i = 0; i < MOST_NAMES; i++)
        if (own.options[i] != first.options[i] && (own.options[i] || names_input))
            return refuse_option(comm_rank(comm), name_at(edits, i), error);
    return !own.file || !first.file || own.file == first.file ||
           refuse(error,
                  "%s is not the same file on ranks 0 and %" PRIu32
                  ": update the old copy, or keep only that of rank 0",
                  path, comm_rank(comm));
}
