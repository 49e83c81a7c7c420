#include "h5/library.h"

#include <pthread.h>
#include <unistd.h>

_Static_assert(sizeof(hid_t) == sizeof(Handle) && H5I_INVALID_HID == NO_HANDLE, "a Handle is a hid_t");
_Static_assert(H5S_MAX_RANK == MAX_RANK, "a Shape holds that of any dataset");

static pthread_mutex_t library_lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

/* As H5E_BEGIN_TRY does. */
HostHandler hdf5_enter(void) {
    pthread_mutex_lock(&library_lock);
    HostHandler host = {.is_v2 = true};
#ifndef H5_NO_DEPRECATED_SYMBOLS
    H5Eauto_is_v2(H5E_DEFAULT, &host.is_v2);
    if (!host.is_v2) {
        H5Eget_auto1(&host.old_function, &host.data);
        H5Eset_auto1(NULL, NULL);
        return host;
    }
#endif
    H5Eget_auto2(H5E_DEFAULT, &host.function, &host.data);
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    return host;
}

void hdf5_leave(const HostHandler *host) {
#ifndef H5_NO_DEPRECATED_SYMBOLS
    if (!host->is_v2) H5Eset_auto1(host->old_function, host->data);
#endif
    if (host->is_v2) H5Eset_auto2(H5E_DEFAULT, host->function, host->data);
    pthread_mutex_unlock(&library_lock);
}

pid_t h5_fork(void) {
    pthread_mutex_lock(&library_lock);
    const pid_t child = fork();
    if (child == 0) /* it cannot unlock, since the lock's owner is a thread of the parent */
        library_lock = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
    else
        pthread_mutex_unlock(&library_lock);
    return child;
}

void h5_skip_cleanup_at_exit(void) { H5dont_atexit(); }

hid_t checked(Container *file, hid_t outcome) {
    require(file, outcome >= 0);
    return outcome;
}

hid_t hdf5_type(Handle type) {
    switch (type) {
    case TYPE_UINT8: return H5T_NATIVE_UINT8;
    case TYPE_UINT16: return H5T_NATIVE_UINT16;
    case TYPE_UINT32: return H5T_NATIVE_UINT32;
    case TYPE_UINT64: return H5T_NATIVE_UINT64;
    case TYPE_INT32: return H5T_NATIVE_INT32;
    case TYPE_INT64: return H5T_NATIVE_INT64;
    case TYPE_FLOAT: return H5T_NATIVE_FLOAT;
    case TYPE_DOUBLE: return H5T_NATIVE_DOUBLE;
    default: return type;
    }
}

size_t element_size(Handle type) {
    ENTER_HDF5();
    return H5Tget_size(hdf5_type(type));
}

Extents extents_of(const uint64_t sizes[MAX_RANK]) {
    Extents extents;
    for (size_t axis = 0; axis < MAX_RANK; axis++) extents.along[axis] = sizes[axis];
    return extents;
}
