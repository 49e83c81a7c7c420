#include "h5/container.h"

#include "h5/backlog.h"
#include "h5/library.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

void require(Container *file, bool condition) {
    if (condition || file->failed) return;
    file->failed = true;
    file->cause = errno;
}

void release(Container *file, Handle handle) {
    if (handle < 0) return;
    ENTER_HDF5();
    checked(file, H5Idec_ref(handle));
}

static hid_t access_properties(Container *file) {
    const hid_t access = checked(file, H5Pcreate(H5P_FILE_ACCESS));
    /* The default driver, which the environment could replace. */
    checked(file, H5Pset_fapl_sec2(access));
    /* The first format that checksums the indices of chunks too. */
    checked(file, H5Pset_libver_bounds(access, H5F_LIBVER_V110, H5F_LIBVER_V110));
    /* No file is changed once it has its name, and many cluster file systems have no locks. */
    checked(file, H5Pset_file_locking(access, false, true));
    errno = 0;
    return access;
}

bool is_hdf5_file(const char *path) {
    ENTER_HDF5();
    return H5Fis_hdf5(path) > 0;
}

Container container_create(const char *path) {
    ENTER_HDF5();
    Container file = {.is_written = true};
    const hid_t access = access_properties(&file);
    /* Without a cache of chunks, a full disk shows in the write that meets it. */
    checked(&file, H5Pset_cache(access, 0, 0, 0, 1));
    file.root = checked(&file, H5Fcreate(path, H5F_ACC_TRUNC, H5P_DEFAULT, access));
    release(&file, access);
    return file;
}

static Container open_with(const char *path, unsigned mode) {
    Container file = {.is_written = mode == H5F_ACC_RDWR};
    const hid_t access = access_properties(&file);
    /* HDF5 refuses a file that the process has open with other locking, as h5py may, unless the drivers
     * differ. With nothing to log, this driver does what the default one does. */
    if (!file.is_written) checked(&file, H5Pset_fapl_log(access, NULL, 0, 0));
    file.root = checked(&file, H5Fopen(path, mode, access));
    release(&file, access);
    return file;
}

Container container_open(const char *path) {
    ENTER_HDF5();
    return open_with(path, H5F_ACC_RDONLY);
}

Container container_update(const char *path) {
    ENTER_HDF5();
    return open_with(path, H5F_ACC_RDWR);
}

/* If HDF5 1.10 cannot write while it closes a file, it frees the file but keeps the handle, and crashes when
 * it closes that again at exit. So once a file has failed, as on a full disk, the rest of it goes to memory.
 */
static void divert_writes(hid_t root) {
    ENTER_HDF5();
    int *descriptor = NULL;
    const int sink = memfd_create("hdf5", MFD_CLOEXEC);
    if (sink < 0) return;
    if (H5Fget_vfd_handle(root, H5P_DEFAULT, (void **)&descriptor) >= 0) dup3(sink, *descriptor, O_CLOEXEC);
    close(sink);
}

bool container_close(Container *file) {
    backlog_finish(file);
    if (file->is_written && file->failed) divert_writes(file->root);
    release(file, file->root);
    return !file->failed;
}

Handle group_create(Container *file, Handle parent, const char *name) {
    ENTER_HDF5();
    return checked(file, H5Gcreate2(parent, name, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
}

bool has_link(Container *file, const char *path) {
    ENTER_HDF5();
    return checked(file, H5Lexists(file->root, path, H5P_DEFAULT)) > 0;
}

uint64_t group_size(Container *file, const char *group) {
    ENTER_HDF5();
    H5G_info_t info = {0};
    return checked(file, H5Gget_info_by_name(file->root, group, &info, H5P_DEFAULT)) < 0 ? 0 : info.nlinks;
}

void group_member_name(Container *file, const char *group, uint64_t index, char *name, size_t size) {
    ENTER_HDF5();
    *name = '\0';
    require(file, H5Lget_name_by_idx(file->root, group, H5_INDEX_NAME, H5_ITER_NATIVE, index, name, size,
                                     H5P_DEFAULT) > 0);
}

Handle text_type(Container *file, size_t size) {
    ENTER_HDF5();
    const hid_t type = checked(file, H5Tcopy(H5T_C_S1));
    checked(file, H5Tset_size(type, size));
    checked(file, H5Tset_cset(type, H5T_CSET_UTF8));
    return type;
}

Handle struct_type(Container *file, size_t size, const Member *members, size_t count) {
    ENTER_HDF5();
    const hid_t whole = checked(file, H5Tcreate(H5T_COMPOUND, size));
    for (const Member *member = members; member < members + count; member++) {
        const hid_t element = hdf5_type(member->type);
        const hid_t type = checked(
            file, member->count ? H5Tarray_create2(element, 1, &(hsize_t){member->count}) : H5Tcopy(element));
        checked(file, H5Tinsert(whole, member->name, member->offset, type));
        release(file, type);
    }
    return whole;
}

bool has_attribute(Container *file, const char *owner, const char *name) {
    ENTER_HDF5();
    return checked(file, H5Aexists_by_name(file->root, owner, name, H5P_DEFAULT)) > 0;
}

void attribute_write(Container *file, Handle owner, const char *name, Handle type, const void *value) {
    if (file->failed) return;
    ENTER_HDF5();
    const hid_t space = checked(file, H5Screate(H5S_SCALAR));
    const hid_t attribute =
        checked(file, H5Acreate2(owner, name, hdf5_type(type), space, H5P_DEFAULT, H5P_DEFAULT));
    checked(file, H5Awrite(attribute, hdf5_type(type), value));
    release(file, attribute);
    release(file, space);
}

void attribute_read(Container *file, const char *owner, const char *name, Handle type, void *value) {
    if (file->failed) return;
    ENTER_HDF5();
    const hid_t attribute = checked(file, H5Aopen_by_name(file->root, owner, name, H5P_DEFAULT, H5P_DEFAULT));
    const hid_t space = checked(file, H5Aget_space(attribute));
    require(file,
            H5Sget_simple_extent_npoints(space) == 1 && H5Aread(attribute, hdf5_type(type), value) >= 0);
    release(file, space);
    release(file, attribute);
}

/* Of variable length, which h5py gives as `str`. */
void write_units(Container *file, Handle owner, const char *units) {
    const Handle type = text_type(file, H5T_VARIABLE);
    attribute_write(file, owner, "units", type, (const void *)&units);
    release(file, type);
}
