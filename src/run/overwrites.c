#include "run/overwrites.h"

#include "base/hash.h"
#include "run/folder.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static const char RECORD_NAME[] = "turbid.replaces";

/* Not the device's number, which differs between the clients of a shared file system. */
static bool identify(const char *path, uint64_t *identity) {
    struct stat file;
    if (stat(path, &file) != 0) return false;
    const uint64_t facts[] = {file.st_ino, (uint64_t)file.st_size, (uint64_t)file.st_mtim.tv_sec,
                              (uint64_t)file.st_mtim.tv_nsec};
    *identity = XXH64(facts, sizeof facts, 0);
    return true;
}

static bool append(Overwrites *overwrites, uint64_t identity) {
    uint64_t *files = reallocarray(overwrites->files, overwrites->count + 1, sizeof *files);
    if (!files) return false;
    overwrites->files = files;
    files[overwrites->count++] = identity;
    return true;
}

bool overwrites_add(Overwrites *overwrites, const char *path, TurbidError *error) {
    uint64_t identity;
    return !identify(path, &identity) || append(overwrites, identity) || fail(error, "out of memory");
}

bool overwrites_covers(const Overwrites *overwrites, const char *path) {
    uint64_t identity;
    if (!identify(path, &identity)) return false;
    for (size_t i = 0; i < overwrites->count; i++)
        if (overwrites->files[i] == identity) return true;
    return false;
}

void overwrites_save(const Overwrites *overwrites, const char *folder) {
    const Path path = path_in(folder, RECORD_NAME);
    unlink(path.text);
    FILE *stream = overwrites && overwrites->count ? fopen(path.text, "wbe") : NULL;
    if (!stream) return;
    fwrite(overwrites->files, sizeof *overwrites->files, overwrites->count, stream);
    fclose(stream);
}

void overwrites_load(Overwrites *overwrites, const char *folder) {
    FILE *stream = fopen(path_in(folder, RECORD_NAME).text, "rbe");
    if (!stream) return;
    for (uint64_t identity; fread(&identity, sizeof identity, 1, stream) == 1;)
        if (!append(overwrites, identity)) break;
    fclose(stream);
}
