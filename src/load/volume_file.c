#include "load/volume_file.h"

#include "base/text.h"
#include "formats/nifti/nifti.h"
#include "h5/dataset.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool is_hdf5_name(const char *path) {
    return has_extension(path, ".h5") || has_extension(path, ".hdf5") || has_extension(path, ".hdf") ||
           has_extension(path, ".mat");
}

bool volume_file_read(VolumeFile *file, TurbidError *error) {
    struct stat status;
    if (stat(file->path, &status) != 0 || access(file->path, R_OK) != 0)
        return refuse(error, "%s", strerror(errno));
    if (!S_ISREG(status.st_mode)) return refuse(error, "it is not a file");
    if (file->dataset || is_hdf5_name(file->path))
        return dataset_read(file->path, file->dataset, volume_file_allocate, file, error);
    const bool is_nifti = has_extension(file->path, ".nii") || has_extension(file->path, ".nii.gz");
    return (is_nifti ? nifti_volume_read : raw_volume_read)(file, (uint64_t)status.st_size, error);
}
