#include "load/volume_file.h"

#include "base/text.h"
#include "formats/nifti/nifti.h"
#include "formats/text/word_file.h"
#include "h5/dataset.h"

bool is_hdf5_name(const char *path) {
    return has_extension(path, ".h5") || has_extension(path, ".hdf5") || has_extension(path, ".hdf") ||
           has_extension(path, ".mat");
}

bool is_nifti_name(const char *path) { return has_extension(path, ".nii") || has_extension(path, ".nii.gz"); }

bool volume_file_read(VolumeFile *file, TurbidError *error) {
    uint64_t bytes;
    TRY(plain_file_size(file->path, &bytes, error));
    if (file->dataset || is_hdf5_name(file->path))
        return dataset_read(file->path, file->dataset, volume_file_allocate, file, error);
    return (is_nifti_name(file->path) ? nifti_volume_read : raw_volume_read)(file, bytes, error);
}
