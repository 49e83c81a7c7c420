#include "run/folder.h"

#include "base/hash.h"
#include "base/temporary.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FILE_NAME_SIZE = 64 };

/* It holds the name of the shard that folder_prune last kept, so that the loss of that shard is noticed. */
static const char LOCK_NAME[] = "turbid.lock";
/* Older checkpoints may have this file of records. It is only ever removed: their photons are run again. */
static const char UNREAD_RECORDS_NAME[] = "turbid.records";

Path path_in(const char *folder, const char *name) {
    Path path;
    snprintf(path.text, sizeof path.text, "%s/%s", folder, name);
    return path;
}

static void format_name(ShardName name, char text[FILE_NAME_SIZE]) {
    if (name.rank == ALL_RANKS)
        snprintf(text, FILE_NAME_SIZE, "%016" PRIx64 "-all.h5", name.run);
    else
        snprintf(text, FILE_NAME_SIZE, "%016" PRIx64 "-%" PRIu32 "-%" PRIu32 ".h5", name.run, name.pass,
                 name.rank);
}

/* True if the text is exactly a shard's name and then `suffix`. */
static bool parse_name(const char *text, const char *suffix, ShardName *name) {
    char *end = NULL;
    *name = (ShardName){.run = strtoull(text, &end, 16), .rank = ALL_RANKS};
    if (*end == '-') name->pass = (uint32_t)strtoul(end + 1, &end, 10);
    if (*end == '-') name->rank = (uint32_t)strtoul(end + 1, &end, 10);
    char proper[FILE_NAME_SIZE];
    format_name(*name, proper);
    return strncmp(text, proper, strlen(proper)) == 0 && strcmp(text + strlen(proper), suffix) == 0;
}

Path shard_file(const char *folder, ShardName name, const char *suffix) {
    char text[FILE_NAME_SIZE];
    format_name(name, text);
    Path path;
    snprintf(path.text, sizeof path.text, "%s/%s%s", folder, text, suffix);
    return path;
}

Path shard_path(const char *folder, ShardName name) { return shard_file(folder, name, ""); }

int shard_begin(const char *folder, ShardName name, mode_t mode) {
    return open(shard_file(folder, name, UNFINISHED_SUFFIX).text, O_WRONLY | O_CREAT | O_CLOEXEC, mode);
}

void shard_remove(const char *folder, ShardName name) {
    unlink(shard_path(folder, name).text);
    unlink(shard_file(folder, name, RECORDS_SUFFIX).text);
}

static void wait_for_writers(const char *folder) {
    DIR *stream = opendir(folder);
    if (!stream) return;
    ShardName name;
    for (const struct dirent *entry; (entry = readdir(stream));)
        if (parse_name(entry->d_name, UNFINISHED_SUFFIX, &name))
            wait_while_live(path_in(folder, entry->d_name).text);
    closedir(stream);
}

bool folder_list(const char *folder, Listing *listing, TurbidError *error) {
    wait_for_writers(folder);
    *listing = (Listing){0};
    struct dirent **entries = NULL;
    const int count = scandir(folder, &entries, NULL, alphasort);
    if (count < 0) return refuse(error, "cannot read the checkpoint %s: %s", folder, strerror(errno));
    listing->names = calloc((size_t)count + 1, sizeof(ShardName));
    for (int i = 0; i < count; i++) {
        if (listing->names && parse_name(entries[i]->d_name, "", &listing->names[listing->count]))
            listing->count++;
        free(entries[i]);
    }
    free((void *)entries);
    return listing->names || fail(error, "out of memory");
}

/* From the name of the first shard that it meets, which no other folder has unless it was copied there. */
static uint64_t fingerprint(const char *folder, bool counts_unfinished) {
    struct stat status;
    if (stat(folder, &status) != 0 || !S_ISDIR(status.st_mode)) return 0;
    DIR *stream = opendir(folder);
    if (!stream) return errno != ENOENT;
    uint64_t hash = 0;
    ShardName name;
    for (const struct dirent *entry; !hash && (entry = readdir(stream));)
        if (parse_name(entry->d_name, "", &name) ||
            (counts_unfinished && parse_name(entry->d_name, UNFINISHED_SUFFIX, &name)))
            hash = XXH64(&name, sizeof name, status.st_ino) | 1;
    closedir(stream);
    return hash;
}

uint64_t folder_fingerprint(const char *folder) { return fingerprint(folder, true); }

bool folder_has_shards(const char *folder) { return fingerprint(folder, false) != 0; }

bool folder_exists(const char *folder) {
    struct stat status;
    return stat(folder, &status) == 0 && S_ISDIR(status.st_mode);
}

bool folder_make(const char *folder) {
    if (strlen(folder) >= PATH_MAX - FILE_NAME_SIZE) {
        errno = ENAMETOOLONG;
        return false;
    }
    if (folder_exists(folder)) return true;
    Path path = path_in(folder, "");
    for (char *slash = strchr(path.text + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (mkdir(path.text, 0777) != 0 && errno != EEXIST) return false;
        *slash = '/';
    }
    return true;
}

/* An empty file, which says that the folder so many levels up was made only to hold this one. */
static Path parent_mark(const char *folder, uint32_t level) {
    char name[FILE_NAME_SIZE];
    snprintf(name, sizeof name, "turbid.parent-%" PRIu32, level);
    return path_in(folder, name);
}

bool folder_make_for_a_while(const char *folder) {
    if (folder_exists(folder)) return true;
    uint32_t missing = 0;
    Path path = path_in(folder, "");
    for (char *above = dirname(path.text);
         strcmp(above, ".") != 0 && strcmp(above, "/") != 0 && !folder_exists(above); above = dirname(above))
        missing++;
    TRY(folder_make(folder));
    for (uint32_t level = 1; level <= missing; level++) {
        const int mark = open(parent_mark(folder, level).text, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
        if (mark >= 0) close(mark);
    }
    return true;
}

bool folder_lock(const char *folder, int *lock, TurbidError *error) {
    *lock =
        folder_make(folder) ? open(path_in(folder, LOCK_NAME).text, O_RDWR | O_CREAT | O_CLOEXEC, 0666) : -1;
    if (*lock < 0) return refuse(error, "cannot write the checkpoint %s: %s", folder, strerror(errno));
    /* Where a file system has no locks, runs that share a folder waste work, but count nothing twice. */
    if (flock(*lock, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) return true;
    close(*lock);
    *lock = -1;
    return refuse(error, "the checkpoint %s is in use by another run", folder);
}

bool folder_is_in_use(const char *folder) {
    const int lock = open(path_in(folder, LOCK_NAME).text, O_RDONLY | O_CLOEXEC);
    if (lock < 0) return false;
    const bool is_held = flock(lock, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    close(lock);
    return is_held;
}

static bool note_kept(int lock, const char *name) {
    const ssize_t size = (ssize_t)strlen(name);
    return pwrite(lock, name, (size_t)size, 0) == size && ftruncate(lock, size) == 0;
}

/* Whether folder_prune removes the file, when it keeps the shard of that name. */
static bool is_superseded(const char *file, const char *spared) {
    ShardName name;
    if (parse_name(file, UNFINISHED_SUFFIX, &name) ||
        parse_name(file, RECORDS_SUFFIX UNFINISHED_SUFFIX, &name))
        return true;
    if (*spared && strncmp(file, spared, strlen(spared)) == 0) return false;
    return parse_name(file, "", &name) || parse_name(file, RECORDS_SUFFIX, &name) ||
           strcmp(file, UNREAD_RECORDS_NAME) == 0;
}

void folder_prune(const char *folder, int lock, const ShardName *kept) {
    char spared[FILE_NAME_SIZE] = "";
    if (kept) format_name(*kept, spared);
    if (lock >= 0) note_kept(lock, spared); /* only a warning depends on it */
    DIR *stream = opendir(folder);
    if (!stream) return;
    for (const struct dirent *entry; (entry = readdir(stream));)
        if (is_superseded(entry->d_name, spared)) unlink(path_in(folder, entry->d_name).text);
    closedir(stream);
}

bool folder_last_kept(int lock, ShardName *kept) {
    char text[FILE_NAME_SIZE] = "";
    return pread(lock, text, sizeof text - 1, 0) > 0 && parse_name(text, "", kept);
}

void folder_remove(const char *folder, int lock) {
    folder_prune(folder, lock, NULL);
    unlink(path_in(folder, LOCK_NAME).text);
    uint32_t parents = 0;
    while (unlink(parent_mark(folder, parents + 1).text) == 0) parents++;
    rmdir(folder);
    Path path = path_in(folder, "");
    for (char *above = dirname(path.text); parents--; above = dirname(above)) rmdir(above);
}
