/* An open HDF5 file that remembers its first failure. HDF5 refuses an invalid handle, so after a failure the
 * calls that follow do no harm, and the caller looks at `failed` once. Each file serves one thread at a time.
 */
#ifndef TURBID_H5_CONTAINER_H
#define TURBID_H5_CONTAINER_H

#include "base/range.h"

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

/* A file, group, dataset or type. */
typedef int64_t Handle;

enum { NO_HANDLE = -1 };
/* The types of plain numbers, which need no release. */
enum {
    TYPE_UINT8 = -9,
    TYPE_UINT16,
    TYPE_UINT32,
    TYPE_UINT64,
    TYPE_INT32,
    TYPE_INT64,
    TYPE_FLOAT,
    TYPE_DOUBLE
};

typedef struct Container {
    Handle root;
    bool is_written, failed;
    int cause;                     /* errno at the first failure */
    uint64_t threads;              /* that may compress chunks; 0 stands for 1 */
    const struct Packers *packers; /* that may compress them too; may be NULL */
    struct Backlog *backlog;
} Container;

/* For a program's main, before any other use of HDF5. Version 1.10 crashes in its clean-up at exit if a file
 * could not be closed. */
void h5_skip_cleanup_at_exit(void);
/* As fork, for a child that uses HDF5. It waits until no other thread of ours is in HDF5, because the child
 * would wait for that thread for ever. */
pid_t h5_fork(void);

/* True also for one that is damaged. */
bool is_hdf5_file(const char *path);

Container container_create(const char *path);
Container container_open(const char *path);
Container container_update(const char *path);
/* True if nothing has failed since it was opened. */
bool container_close(Container *file);

/* Records a failure unless the condition holds. */
void require(Container *file, bool condition);
/* Closes a handle of any kind. */
void release(Container *file, Handle handle);

Handle group_create(Container *file, Handle parent, const char *name);
/* Whether there is a group or dataset at `path`. The group that would hold it must exist. */
bool has_link(Container *file, const char *path);
uint64_t group_size(Container *file, const char *group);
/* The name of a group's member, cut off if it does not fit. */
void group_member_name(Container *file, const char *group, uint64_t index, char *name, size_t size);

/* A member of a struct. */
typedef struct {
    const char *name;
    size_t offset;
    Handle type;
    uint64_t count; /* if the member is an array; otherwise 0 */
} Member;

/* Both make a type that the caller releases. Text has a fixed size, since only that kind is checksummed. */
Handle text_type(Container *file, size_t size);
Handle struct_type(Container *file, size_t size, const Member *members, size_t count);

bool has_attribute(Container *file, const char *owner, const char *name);
void attribute_write(Container *file, Handle owner, const char *name, Handle type, const void *value);
void attribute_read(Container *file, const char *owner, const char *name, Handle type, void *value);
/* The attribute "units". */
void write_units(Container *file, Handle owner, const char *units);

#endif
