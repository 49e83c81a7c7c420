#include "rcwa/mode_folder.h"

#include "base/hash.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* An entry is PREFIX, a hash and ENDING. While it is written, a dot, a number and UNFINISHED follow. */
#define PREFIX "turbid-"
#define ENDING ".modes"
#define UNFINISHED ".tmp"
/* A running total of the entries' bytes, which spares listing them. */
#define SIZE_FILE "turbid-modes.size"
#define FORMAT UINT64_C(0x323065646f6d6274) /* "tbmode02" */

enum { HASH_DIGITS = 32, FILE_NAME_SIZE = 80, BLOCK_BYTES = 4096, ABANDONED_SECONDS = 3600 };
/* A full folder frees one part in this many, so that it is listed seldom. */
enum { SLACK = 8 };
/* Whatever has been put under one of our names must neither lead elsewhere nor block. */
enum { OPEN_FLAGS = O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK };

struct ModeFolder {
    char *path;
    uint64_t most_bytes;
    Warner warner;
    atomic_bool has_warned, is_unwritable;
    pthread_mutex_t lock;    /* of the size file, and what follows */
    uint64_t unlisted_bytes; /* written by this process since it listed the folder */
};

/* The key and the modes follow it. */
typedef struct {
    uint64_t format, key_size, size;
    uint64_t checksum; /* of all else in the file */
} Header;

ModeFolder *mode_folder_open(ModeTableOptions options) {
    ModeFolder *folder = malloc(sizeof *folder);
    if (!folder) return NULL;
    *folder = (ModeFolder){strdup(options.folder), options.folder_bytes, options.warner,
                           .lock = PTHREAD_MUTEX_INITIALIZER};
    if (folder->path) return folder;
    free(folder);
    return NULL;
}

void mode_folder_close(ModeFolder *folder) {
    if (!folder) return;
    pthread_mutex_destroy(&folder->lock);
    free(folder->path);
    free(folder);
}

/* Of the cause in errno. */
static void warn_once(ModeFolder *folder, const char *verb) {
    if (atomic_exchange(&folder->has_warned, true)) return;
    warn_with(folder->warner, "cannot %s the mode table in %.300s: %s; this costs only time", verb,
              folder->path, strerror(errno));
}

static int open_folder(const ModeFolder *folder) {
    return open(folder->path, O_PATH | O_DIRECTORY | O_CLOEXEC);
}

static int make_and_open_folder(const ModeFolder *folder) {
    const int directory = open_folder(folder);
    if (directory >= 0 || errno != ENOENT) return directory;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s", folder->path);
    for (char *slash = strchr(path + (*path == '/'), '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0777);
        *slash = '/';
    }
    return mkdir(path, 0777) == 0 || errno == EEXIST ? open_folder(folder) : -1;
}

static void name_entry(const ModeRequest *request, char name[FILE_NAME_SIZE]) {
    const XXH128_hash_t hash = XXH3_128bits_withSeed(request->key, request->key_size, request->size);
    snprintf(name, FILE_NAME_SIZE, PREFIX "%016" PRIx64 "%016" PRIx64 ENDING, hash.high64, hash.low64);
}

static Header header_for(const ModeRequest *request) {
    Header header = {FORMAT, request->key_size, request->size, 0};
    const uint64_t parts[] = {XXH3_64bits(&header, sizeof header),
                              XXH3_64bits(request->key, request->key_size),
                              XXH3_64bits(request->modes, request->size)};
    header.checksum = XXH3_64bits(parts, sizeof parts);
    return header;
}

static bool next_bytes_are(FILE *file, const uint8_t *bytes, size_t size) {
    uint8_t part[BLOCK_BYTES];
    for (size_t done = 0; done < size; done += sizeof part) {
        const size_t length = size - done < sizeof part ? size - done : sizeof part;
        if (fread(part, length, 1, file) != 1 || memcmp(part, bytes + done, length) != 0) return false;
    }
    return true;
}

static bool read_entry(FILE *file, const ModeRequest *request) {
    Header header;
    if (fread(&header, sizeof header, 1, file) != 1 || header.format != FORMAT ||
        header.key_size != request->key_size || header.size != request->size ||
        !next_bytes_are(file, request->key, request->key_size) ||
        fread(request->modes, 1, request->size, file) != request->size || fgetc(file) != EOF)
        return false;
    return header.checksum == header_for(request).checksum;
}

/* Takes the descriptor, which may be that of a failure. */
static FILE *stream_of(int descriptor, const char *mode) {
    FILE *file = descriptor >= 0 ? fdopen(descriptor, mode) : NULL;
    if (!file && descriptor >= 0) close(descriptor);
    return file;
}

bool mode_folder_read(ModeFolder *folder, const ModeRequest *request) {
    char name[FILE_NAME_SIZE];
    name_entry(request, name);
    const int directory = open_folder(folder);
    FILE *file = directory >= 0 ? stream_of(openat(directory, name, O_RDONLY | OPEN_FLAGS), "rb") : NULL;
    /* NFS calls a file stale once another machine has removed it. */
    if (!file && errno != ENOENT && errno != ESTALE) warn_once(folder, "read");
    if (directory >= 0) close(directory);
    if (!file) return false;
    const bool is_whole = read_entry(file, request);
    if (is_whole) futimens(fileno(file), NULL); /* marks its use; many mounts keep no time of access */
    fclose(file);
    return is_whole;
}

/* It is not synced: the checksum finds what a crash has cut. */
static bool write_entry(int directory, const ModeRequest *request) {
    char name[FILE_NAME_SIZE], temporary[2 * FILE_NAME_SIZE];
    name_entry(request, name);
    FILE *file = NULL;
    uint32_t number = (uint32_t)getpid();
    do {
        snprintf(temporary, sizeof temporary, "%s.%" PRIu32 UNFINISHED, name, number++);
        file = stream_of(openat(directory, temporary, O_WRONLY | O_CREAT | O_EXCL | OPEN_FLAGS, 0666), "wb");
    } while (!file && errno == EEXIST);
    if (!file) return false;
    const Header header = header_for(request);
    const bool is_written = fwrite(&header, sizeof header, 1, file) == 1 &&
                            fwrite(request->key, 1, request->key_size, file) == request->key_size &&
                            fwrite(request->modes, 1, request->size, file) == request->size;
    if (fclose(file) == 0 && is_written && renameat(directory, temporary, directory, name) == 0) return true;
    const int cause = errno;
    unlinkat(directory, temporary, 0);
    errno = cause;
    return false;
}

static uint64_t in_whole_blocks(uint64_t bytes) {
    return (bytes + BLOCK_BYTES - 1) / BLOCK_BYTES * BLOCK_BYTES;
}

/* What follows the name of an entry, or NULL if it does not start with one. */
static const char *after_entry_name(const char *name) {
    if (strncmp(name, PREFIX, strlen(PREFIX)) != 0) return NULL;
    name += strlen(PREFIX);
    if (strspn(name, "0123456789abcdef") != HASH_DIGITS) return NULL;
    name += HASH_DIGITS;
    return strncmp(name, ENDING, strlen(ENDING)) == 0 ? name + strlen(ENDING) : NULL;
}

static bool marks_unfinished(const char *rest) {
    const size_t digits = *rest == '.' ? strspn(rest + 1, "0123456789") : 0;
    return digits && strcmp(rest + 1 + digits, UNFINISHED) == 0;
}

typedef struct {
    char name[FILE_NAME_SIZE];
    uint64_t bytes;
    struct timespec used;
} Listed;

typedef struct {
    Listed *items;
    size_t count, room;
    uint64_t bytes;
} Listing;

/* Also removes what a killed writer has left. False when memory runs out. */
static bool list_file(int directory, const char *name, Listing *listing) {
    const char *rest = after_entry_name(name);
    struct stat status;
    if (!rest || fstatat(directory, name, &status, AT_SYMLINK_NOFOLLOW) != 0 || !S_ISREG(status.st_mode))
        return true;
    if (marks_unfinished(rest) && time(NULL) - status.st_mtime > ABANDONED_SECONDS)
        unlinkat(directory, name, 0);
    if (*rest) return true;
    if (listing->count == listing->room) {
        listing->room = 2 * listing->room + 64;
        Listed *items = reallocarray(listing->items, listing->room, sizeof *items);
        if (!items) return false;
        listing->items = items;
    }
    Listed *item = &listing->items[listing->count++];
    *item = (Listed){.bytes = in_whole_blocks((uint64_t)status.st_size), .used = status.st_mtim};
    memcpy(item->name, name, (size_t)(rest - name));
    listing->bytes += item->bytes;
    return true;
}

static bool list_entries(int directory, Listing *listing) {
    const int descriptor = openat(directory, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor < 0) return false;
    DIR *files = fdopendir(descriptor);
    bool ok = files != NULL;
    for (const struct dirent *file; ok && (file = readdir(files));)
        ok = list_file(directory, file->d_name, listing);
    if (files)
        closedir(files);
    else
        close(descriptor);
    return ok;
}

static int compare_uses(const void *one, const void *other) {
    const struct timespec a = ((const Listed *)one)->used, b = ((const Listed *)other)->used;
    if (a.tv_sec != b.tv_sec) return a.tv_sec < b.tv_sec ? -1 : 1;
    return (a.tv_nsec > b.tv_nsec) - (a.tv_nsec < b.tv_nsec);
}

/* Gives the bytes that are left. */
static bool trim(int directory, uint64_t most_bytes, uint64_t *bytes) {
    Listing listing = {0};
    const bool is_listed = list_entries(directory, &listing);
    if (is_listed && listing.count && listing.bytes > most_bytes) {
        qsort(listing.items, listing.count, sizeof *listing.items, compare_uses);
        for (size_t i = 0; i + 1 < listing.count && listing.bytes > most_bytes - most_bytes / SLACK; i++)
            if (unlinkat(directory, listing.items[i].name, 0) == 0 || errno == ENOENT)
                listing.bytes -= listing.items[i].bytes;
    }
    free(listing.items);
    *bytes = listing.bytes;
    return is_listed && listing.bytes <= most_bytes;
}

/* Processes that write the size file at once may lose an addition, so each also lists the folder now and
 * then.
 */
static bool count_bytes(ModeFolder *folder, int directory, uint64_t added) {
    pthread_mutex_lock(&folder->lock);
    const int size_file = openat(directory, SIZE_FILE, O_RDWR | O_CREAT | OPEN_FLAGS, 0666);
    uint64_t bytes = 0;
    const bool has_room = size_file >= 0 && pread(size_file, &bytes, sizeof bytes, 0) == sizeof bytes &&
                          bytes <= folder->most_bytes - added;
    bytes += added;
    folder->unlisted_bytes += added;
    bool ok = true;
    if (!has_room || folder->unlisted_bytes > folder->most_bytes / SLACK) {
        folder->unlisted_bytes = 0;
        ok = trim(directory, folder->most_bytes, &bytes);
    }
    if (size_file >= 0) {
        ok = ok && pwrite(size_file, &bytes, sizeof bytes, 0) == sizeof bytes;
        close(size_file);
    }
    pthread_mutex_unlock(&folder->lock);
    return ok;
}

void mode_folder_write(ModeFolder *folder, const ModeRequest *request) {
    const uint64_t bytes = in_whole_blocks(sizeof(Header) + request->key_size + request->size);
    if (bytes > folder->most_bytes || folder->is_unwritable) return;
    const int directory = make_and_open_folder(folder);
    const bool ok =
        directory >= 0 && write_entry(directory, request) && count_bytes(folder, directory, bytes);
    if (!ok) {
        warn_once(folder, "write");
        folder->is_unwritable = true;
    }
    if (directory >= 0) close(directory);
}
