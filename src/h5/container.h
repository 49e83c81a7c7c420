/* An open HDF5 file that remembers its first failure. HDF5 refuses an invalid handle, so after a failure the
 * calls that follow do no harm, and the caller looks at `failed` once. */
#ifndef TURBID_H5_CONTAINER_H
#define TURBID_H5_CONTAINER_H

#include "base/range.h"
#include "result/summary.h"

#include <hdf5.h>

/* The most elements in a chunk, which bounds the memory of reading and writing. */
enum { CHUNK_ELEMENTS = WINDOW_COUNTERS };

typedef struct {
    hid_t root;
    bool failed;
    int cause;        /* errno at the first failure */
    uint64_t threads; /* that may pack chunks; 0 stands for 1 */
    struct Backlog *backlog;
} Container;

Container container_create(const char *path);
Container container_open(const char *path);
Container container_update(const char *path);
/* True if nothing has failed since it was opened. */
bool container_close(Container *file);

/* Records a negative handle or status as a failure, and hands it on. */
hid_t checked(Container *file, hid_t outcome);
void require(Container *file, bool condition);
/* Closes a handle of any kind. */
void release(Container *file, hid_t handle);

hid_t group_create(Container *file, hid_t parent, const char *name);

/* These make types that the caller releases. Text has a fixed size, since only that kind is checksummed. */
hid_t text_type(Container *file, size_t size);
hid_t field_type(Container *file, FieldType type);
/* That of a StoredSum. */
hid_t counter_sum_type(Container *file);
hid_t seed_range_type(Container *file, bool with_parts);

void attribute_write(Container *file, hid_t owner, const char *name, hid_t type, const void *value);
void write_units(Container *file, hid_t owner, const char *units);
void attribute_read(Container *file, const char *owner, const char *name, hid_t type, void *value);

#endif
