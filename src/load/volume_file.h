/* Reads a volume in the format that its file's name tells. Messages do not name the file. */
#ifndef TURBID_LOAD_VOLUME_FILE_H
#define TURBID_LOAD_VOLUME_FILE_H

#include "formats/volume/volume.h"

bool volume_file_read(VolumeFile *file, TurbidError *error);
bool is_nifti_name(const char *path);
bool is_hdf5_name(const char *path);

#endif
