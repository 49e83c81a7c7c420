#include "base/output_file.h"

#include "base/temporary.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

static const char ACCESS_LIST[] = "system.posix_acl_access";

static bool fits(int length) {
    if (length < PATH_MAX) return true;
    errno = ENAMETOOLONG;
    return false;
}

static bool create_empty(const char *path) {
    const int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    return descriptor >= 0 && close(descriptor) == 0;
}

static bool create_temporary(OutputFile *file, bool replaces) {
    file->mark = temporary_create(file->target, replaces ? 0600 : 0666, file->temporary);
    return file->mark >= 0;
}

bool output_file_begin(OutputFile *file, const char *path, TurbidError *error) {
    if (!*path) return refuse(error, "the output's name is empty");
    struct stat existing;
    const bool exists = stat(path, &existing) == 0;
    if (exists && !S_ISREG(existing.st_mode))
        return refuse(error, "cannot write %s: it is %s", path,
                      S_ISDIR(existing.st_mode) ? "a folder" : "not a regular file");
    /* A symbolic link is written through, as by the shell. */
    struct stat link;
    const bool follows = exists && lstat(path, &link) == 0 && S_ISLNK(link.st_mode);
    const bool named =
        follows ? realpath(path, file->target) != NULL
                : (exists || errno == ENOENT) && fits(snprintf(file->target, PATH_MAX, "%s", path));
    return (named && create_temporary(file, exists)) ||
           refuse(error, "cannot write %s: %s", path, strerror(errno));
}

static bool sync_path(const char *path) {
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) return false;
    const bool synced = fsync(descriptor) == 0;
    return close(descriptor) == 0 && synced;
}

/* Its failure is not the file's: some folders cannot be read, and some file systems cannot sync one. */
static void sync_folder_of(const char *path) {
    char folder[PATH_MAX + 1];
    snprintf(folder, sizeof folder, "%.*s.", folder_length(path), path);
    sync_path(folder);
}

static bool rename_unless_taken(const char *from, const char *to) {
    if (renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE) == 0) return true;
    if (errno != EINVAL && errno != ENOSYS) return false;
    /* NFS lacks the flag, but has links. */
    if (link(from, to) == 0) {
        unlink(from);
        return true;
    }
    /* Some shared folders have neither, so an empty file holds the name for a moment. */
    return errno != EEXIST && create_empty(to) && rename(from, to) == 0;
}

static bool take_free_name(OutputFile *file) {
    char wanted[PATH_MAX];
    memcpy(wanted, file->target, sizeof wanted);
    const char *dot = strrchr(wanted + folder_length(wanted), '.');
    const int stem = dot ? (int)(dot - wanted) : (int)strlen(wanted);
    for (uint32_t number = 1; !rename_unless_taken(file->temporary, file->target); number++)
        if (errno != EEXIST || !fits(snprintf(file->target, PATH_MAX, "%.*s.%" PRIu32 "%s", stem, wanted,
                                              number, wanted + stem)))
            return false;
    return true;
}

/* Also takes away a list that the folder passed on. */
static bool copy_access_list(const char *from, const char *to) {
    char list[XATTR_SIZE_MAX];
    const ssize_t size = getxattr(from, ACCESS_LIST, list, sizeof list);
    if (size > 0) return setxattr(to, ACCESS_LIST, list, (size_t)size, 0) == 0;
    return removexattr(to, ACCESS_LIST) == 0 || errno == ENODATA || errno == ENOTSUP;
}

/* Only root may keep another's ownership, and only a member the group. Another group gets what all have. */
static void inherit_permissions(const OutputFile *file) {
    struct stat old;
    if (stat(file->target, &old) != 0) return;
    const bool keeps_group = (chown(file->temporary, old.st_uid, old.st_gid) == 0 ||
                              chown(file->temporary, (uid_t)-1, old.st_gid) == 0) &&
                             copy_access_list(file->target, file->temporary);
    const mode_t group = keeps_group ? S_IRWXG : (old.st_mode & S_IRWXO) << 3;
    chmod(file->temporary, old.st_mode & (S_IRWXU | group | S_IRWXO));
}

static void unmark(const OutputFile *file) {
    if (is_temporary(file->temporary)) close(file->mark);
}

static bool take_name(OutputFile *file, OutputMode mode) {
    if (mode == OUTPUT_KEEP_BOTH) return take_free_name(file);
    inherit_permissions(file);
    return rename(file->temporary, file->target) == 0;
}

bool output_file_finish(OutputFile *file, OutputMode mode, TurbidError *error) {
    if (sync_path(file->temporary) && take_name(file, mode)) {
        unmark(file);
        sync_folder_of(file->target);
        return true;
    }
    error_set(error, TURBID_FAILED, "cannot write %s: %s", file->target, strerror(errno));
    output_file_discard(file);
    return false;
}

void output_file_discard(const OutputFile *file) {
    unmark(file);
    unlink(file->temporary);
}

bool output_file_probe(const char *path, TurbidError *error) {
    OutputFile file;
    if (!output_file_begin(&file, path, error)) return false;
    /* A full disk or quota may still take an empty file. */
    static const char block[4096];
    FILE *stream = fopen(file.temporary, "wbe");
    const bool written = stream && fwrite(block, sizeof block, 1, stream) == 1;
    const bool ok = (stream && fclose(stream) == 0 && written) ||
                    refuse(error, "cannot write %s: %s", path, strerror(errno));
    output_file_discard(&file);
    return ok;
}

void output_file_sweep(const char *path) {
    char target[PATH_MAX];
    temporaries_sweep(realpath(path, target) ? target : path);
}

bool same_file(const char *one, const char *other) {
    struct stat first, second;
    return stat(one, &first) == 0 && stat(other, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}
