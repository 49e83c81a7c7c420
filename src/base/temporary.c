#include "base/temporary.h"

#include "base/hash.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { PREFIX_SIZE = 32 };
/* Some file systems keep locks within one machine, or have none. There only age tells a dead writer. */
static const double ABANDONED_SECONDS = 3600;

int folder_length(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash + 1 - path) : 0;
}

/* On a byte far past the end, since SMB forbids others to write what is locked. */
static int lock(int descriptor, int command, short type) {
    return fcntl(descriptor, command, &(struct flock){.l_type = type, .l_start = INT64_MAX / 2, .l_len = 1});
}

bool mark_as_live(int descriptor) { return lock(descriptor, F_OFD_SETLKW, F_WRLCK) == 0; }

void wait_while_live(const char *path) {
    const int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0) return;
    lock(descriptor, F_OFD_SETLKW, F_RDLCK);
    close(descriptor);
}

/* How the names of this machine's files begin. */
static void own_prefix(char prefix[PREFIX_SIZE]) {
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host - 1);
    snprintf(prefix, PREFIX_SIZE, ".turbid-%08" PRIx32 "-", (uint32_t)XXH32(host, strlen(host), 0));
}

bool is_temporary(const char *path) {
    return fnmatch(".turbid-+([0-9a-f-]).tmp", path + folder_length(path), FNM_EXTMATCH) == 0;
}

/* Not mkstemp, whose mode ignores the umask. */
int temporary_create(const char *path, mode_t mode, char temporary[PATH_MAX]) {
    char prefix[PREFIX_SIZE];
    own_prefix(prefix);
    for (uint32_t attempt = 0;; attempt++) {
        if (snprintf(temporary, PATH_MAX, "%.*s%s%d-%" PRIu32 ".tmp", folder_length(path), path, prefix,
                     getpid(), attempt) >= PATH_MAX) {
            errno = ENAMETOOLONG;
            return -1;
        }
        const int descriptor = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
        if (descriptor < 0 && errno == EEXIST) continue;
        /* Another process's sweep may have come before the mark. */
        if (descriptor < 0 || !mark_as_live(descriptor) || access(temporary, F_OK) == 0) return descriptor;
        close(descriptor);
    }
}

static void remove_if_dead(int folder, const char *name, bool is_local) {
    const int descriptor = openat(folder, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0) return;
    const bool is_free = lock(descriptor, F_OFD_SETLK, F_RDLCK) == 0;
    const bool is_live = !is_free && (errno == EAGAIN || errno == EACCES);
    struct stat file;
    if (!is_live && fstat(descriptor, &file) == 0 && S_ISREG(file.st_mode) &&
        ((is_free && is_local) || difftime(time(NULL), file.st_mtime) > ABANDONED_SECONDS))
        unlinkat(folder, name, 0);
    close(descriptor);
}

void temporaries_sweep(const char *path) {
    char folder[PATH_MAX + 1], prefix[PREFIX_SIZE];
    snprintf(folder, sizeof folder, "%.*s.", folder_length(path), path);
    DIR *stream = opendir(folder);
    if (!stream) return;
    own_prefix(prefix);
    for (const struct dirent *entry; (entry = readdir(stream));)
        if (is_temporary(entry->d_name))
            remove_if_dead(dirfd(stream), entry->d_name, strncmp(entry->d_name, prefix, strlen(prefix)) == 0);
    closedir(stream);
}
