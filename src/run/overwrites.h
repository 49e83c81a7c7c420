/* The files that `force` allowed a run to replace. Its checkpoint remembers them, so that the run can
 * be resumed without `force`. A file that has changed since is not among them. */
#ifndef TURBID_RUN_OVERWRITES_H
#define TURBID_RUN_OVERWRITES_H

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

/* Zeroed, it is empty. */
typedef struct {
    uint64_t *files; /* a hash of each one's inode, size and time of change; the owner frees them */
    size_t count;
} Overwrites;

/* Does nothing if there is no such file. */
bool overwrites_add(Overwrites *overwrites, const char *path, TurbidError *error);
bool overwrites_covers(const Overwrites *overwrites, const char *path);

/* Only convenience depends on these two, so neither fails. NULL, or an empty one, removes the record. */
void overwrites_save(const Overwrites *overwrites, const char *folder);
void overwrites_load(Overwrites *overwrites, const char *folder);

#endif
