#include "h5/container.h"

#include "h5/backlog.h"
#include "result/result.h"

#include <errno.h>

hid_t checked(Container *file, hid_t outcome) {
    require(file, outcome >= 0);
    return outcome;
}

void require(Container *file, bool condition) {
    if (condition || file->failed) return;
    file->failed = true;
    file->cause = errno;
}

void release(Container *file, hid_t handle) {
    if (handle >= 0) checked(file, H5Idec_ref(handle));
}

static hid_t access_properties(Container *file) {
    /* HDF5 1.10's exit handler crashes on a file whose closing failed, as on a full disk. */
    H5dont_atexit();
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    const hid_t access = checked(file, H5Pcreate(H5P_FILE_ACCESS));
    /* The first format that checksums the indices of chunks too. */
    checked(file, H5Pset_libver_bounds(access, H5F_LIBVER_V110, H5F_LIBVER_V110));
    /* No file is changed once it has its name, and many cluster file systems have no locks. */
    checked(file, H5Pset_file_locking(access, false, true));
    errno = 0;
    return access;
}

Container container_create(const char *path) {
    Container file = {0};
    const hid_t access = access_properties(&file);
    /* Without a cache of chunks, a full disk shows in the write that meets it. */
    checked(&file, H5Pset_cache(access, 0, 0, 0, 1));
    file.root = checked(&file, H5Fcreate(path, H5F_ACC_TRUNC, H5P_DEFAULT, access));
    release(&file, access);
    return file;
}

/* The macros of the modes start HDF5, so they must come after access_properties. */
static Container open_with(const char *path, bool writes) {
    Container file = {0};
    const hid_t access = access_properties(&file);
    file.root = checked(&file, H5Fopen(path, writes ? H5F_ACC_RDWR : H5F_ACC_RDONLY, access));
    release(&file, access);
    return file;
}

Container container_open(const char *path) { return open_with(path, false); }

Container container_update(const char *path) { return open_with(path, true); }

bool container_close(Container *file) {
    backlog_finish(file);
    release(file, file->root);
    return !file->failed;
}

hid_t group_create(Container *file, hid_t parent, const char *name) {
    return checked(file, H5Gcreate2(parent, name, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
}

hid_t text_type(Container *file, size_t size) {
    const hid_t type = checked(file, H5Tcopy(H5T_C_S1));
    checked(file, H5Tset_size(type, size));
    checked(file, H5Tset_cset(type, H5T_CSET_UTF8));
    return type;
}

hid_t field_type(Container *file, FieldType type) {
    if (type == FIELD_WORD) return text_type(file, WORD_SIZE);
    return checked(file, H5Tcopy(type == FIELD_COUNT ? H5T_NATIVE_UINT64 : H5T_NATIVE_DOUBLE));
}

hid_t counter_sum_type(Container *file) {
    const hid_t type = checked(file, H5Tcreate(H5T_COMPOUND, sizeof(StoredSum)));
    checked(file, H5Tinsert(type, "low", offsetof(StoredSum, sum.low), H5T_NATIVE_UINT64));
    checked(file, H5Tinsert(type, "high", offsetof(StoredSum, sum.high), H5T_NATIVE_INT64));
    checked(file, H5Tinsert(type, "squares", offsetof(StoredSum, squares), H5T_NATIVE_DOUBLE));
    return type;
}

hid_t seed_range_type(Container *file, bool with_parts) {
    const hid_t type = checked(file, H5Tcreate(H5T_COMPOUND, sizeof(SeedRange)));
    checked(file, H5Tinsert(type, "seed", offsetof(SeedRange, seed), H5T_NATIVE_UINT64));
    checked(file, H5Tinsert(type, "first", offsetof(SeedRange, photons.first), H5T_NATIVE_UINT64));
    checked(file, H5Tinsert(type, "end", offsetof(SeedRange, photons.end), H5T_NATIVE_UINT64));
    if (!with_parts) return type;
    checked(file, H5Tinsert(type, "first_part", offsetof(SeedRange, parts.first), H5T_NATIVE_UINT64));
    checked(file, H5Tinsert(type, "end_part", offsetof(SeedRange, parts.end), H5T_NATIVE_UINT64));
    return type;
}

void attribute_write(Container *file, hid_t owner, const char *name, hid_t type, const void *value) {
    if (file->failed) return;
    const hid_t space = checked(file, H5Screate(H5S_SCALAR));
    const hid_t attribute = checked(file, H5Acreate2(owner, name, type, space, H5P_DEFAULT, H5P_DEFAULT));
    checked(file, H5Awrite(attribute, type, value));
    release(file, attribute);
    release(file, space);
}

void attribute_read(Container *file, const char *owner, const char *name, hid_t type, void *value) {
    if (file->failed) return;
    const hid_t attribute = checked(file, H5Aopen_by_name(file->root, owner, name, H5P_DEFAULT, H5P_DEFAULT));
    const hid_t space = checked(file, H5Aget_space(attribute));
    require(file, H5Sget_simple_extent_npoints(space) == 1 && H5Aread(attribute, type, value) >= 0);
    release(file, space);
    release(file, attribute);
}

/* Of variable length, which h5py gives as `str`. */
void write_units(Container *file, hid_t owner, const char *units) {
    const hid_t type = text_type(file, H5T_VARIABLE);
    attribute_write(file, owner, "units", type, (const void *)&units);
    release(file, type);
}
