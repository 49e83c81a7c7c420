/* The names of the files in a checkpoint's folder, and its lock. Files of other names are never touched. */
#ifndef TURBID_RUN_FOLDER_H
#define TURBID_RUN_FOLDER_H

#include "base/error.h"

#include <limits.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

/* In place of a rank: names the shard that holds the work of all ranks, and of all earlier attempts. */
#define ALL_RANKS UINT32_MAX
/* In place of a pass: names a copy of a shard from another host, which rank 0 keeps only while it reads it.
 */
#define COPIED UINT32_MAX

typedef struct {
    uint64_t run;
    uint32_t pass, rank;
} ShardName;

static inline bool names_are_equal(ShardName one, ShardName other) {
    return one.run == other.run && one.pass == other.pass && one.rank == other.rank;
}

typedef struct {
    char text[PATH_MAX];
} Path;

/* What a file's name ends in while it is written, and what follows a shard's name in that of its records. */
#define UNFINISHED_SUFFIX ".tmp"
#define RECORDS_SUFFIX ".records"

Path path_in(const char *folder, const char *name);
Path shard_path(const char *folder, ShardName name);
Path shard_file(const char *folder, ShardName name, const char *suffix);
/* Creates and opens the file in which the shard is written, which keeps this mode; -1 with errno on failure.
 */
int shard_begin(const char *folder, ShardName name, mode_t mode);

/* With its records. */
void shard_remove(const char *folder, ShardName name);

typedef struct {
    ShardName *names; /* the caller frees them */
    size_t count;
} Listing;

/* The whole shards. It first waits for any that a forked copy is still writing: see run/detached.h. */
bool folder_list(const char *folder, Listing *listing, TurbidError *error);
/* Equal for ranks that see the same folder; 0 if it has no shard, whole or not. It reads only the folder's
 * first entries, so that all ranks can ask at once. */
uint64_t folder_fingerprint(const char *folder);
bool folder_exists(const char *folder);
/* Makes the folders above it too. Sets errno on failure. */
bool folder_make(const char *folder);
/* The same, and folder_remove will remove those above it again, in this run or a later one. */
bool folder_make_for_a_while(const char *folder);

/* Makes the folder, and refuses one that a live run holds. Closing `lock` releases it. */
bool folder_lock(const char *folder, int *lock, TurbidError *error);
bool folder_is_in_use(const char *folder);
/* Removes every shard, whole or not, and its records; but spares `kept`, which may be NULL. */
void folder_prune(const char *folder, int lock, const ShardName *kept);
/* The shard that folder_prune last kept, if any. */
bool folder_last_kept(int lock, ShardName *kept);
/* Removes all shards, and then the folder unless it holds other files. `lock` may be -1. */
void folder_remove(const char *folder, int lock);
/* Whether it has a whole shard. Also true if it is there but cannot be read. */
bool folder_has_shards(const char *folder);

#endif
