/* NIfTI images: volumes are read from versions 1 and 2, and tallies are written in version 1. */
#ifndef TURBID_FORMATS_NIFTI_NIFTI_H
#define TURBID_FORMATS_NIFTI_NIFTI_H

#include "formats/volume/volume.h"

/* It starts the description in the header of each image that is written. */
#define NIFTI_MARK "turbid export: "

/* From a file of `bytes` bytes, compressed or not. */
bool nifti_volume_read(VolumeFile *file, uint64_t bytes, TurbidError *error);

/* The means of a tally in x, y and z, with time or detectors as the fourth axis and sources as the fifth. */
typedef struct {
    const Scene *scene;
    const Tally *tally;
    const char *quantity, *units;
    BinReader bins;
} TallyImage;

/* Refuses a tally with other axes, or too many bins. Messages call it `name`. */
bool nifti_check_tally(const Tally *tally, const char *name, TurbidError *error);
/* In single precision, and compressed if the stream's `path` ends in .gz. */
bool nifti_tally_write(const TallyImage *image, FILE *stream, const char *path, TurbidError *error);

#endif
