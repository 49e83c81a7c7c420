/* HDF5 itself, for the files of this folder only. */
#ifndef TURBID_H5_LIBRARY_H
#define TURBID_H5_LIBRARY_H

#include "h5/array.h"

#include <hdf5.h>

/* The handler that the host program has given HDF5 for errors, by the old or the new interface. */
typedef struct {
    unsigned is_v2;
    H5E_auto2_t function;
#ifndef H5_NO_DEPRECATED_SYMBOLS
    H5E_auto1_t old_function;
#endif
    void *data;
} HostHandler;

HostHandler hdf5_enter(void);
void hdf5_leave(const HostHandler *host);

/* Precedes every use of HDF5, even of its constants. Until the block ends, no other thread of ours is in
 * HDF5, which need not be thread-safe, and it prints no errors. Such blocks may nest. */
#define ENTER_HDF5()                                                                                         \
    __attribute__((cleanup(hdf5_leave), unused)) const HostHandler host_handler = hdf5_enter()

/* Records a negative handle or status as a failure, and returns it. */
hid_t checked(Container *file, hid_t outcome);
/* HDF5's own handle for a type, which may be one of the TYPE_ constants. */
hid_t hdf5_type(Handle type);
size_t element_size(Handle type);

typedef struct {
    hsize_t along[MAX_RANK];
} Extents;

Extents extents_of(const uint64_t sizes[MAX_RANK]);

#endif
