#include "analysis/view/volume_export.h"
#define is_nifti_name(path) (has_extension(path, ".nii") || has_extension(path, ".nii.gz"))
