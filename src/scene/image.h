/* A volume as a file gives it, before its labels have media. */
#ifndef TURBID_SCENE_IMAGE_H
#define TURBID_SCENE_IMAGE_H

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

/* Arrays are from malloc and in C order: voxel (x, y, z) is at (x * size[1] + y) * size[2] + z. */
typedef struct {
    uint64_t size[3];
    uint16_t *labels;
    float *mua, *mus; /* per the scene's length; where one is NULL, the media give it */
    bool is_raw;      /* some came from a raw file; a foreign reader takes that as x fastest */
} Image;

static inline void image_free(Image *image) {
    free(image->labels);
    free(image->mua);
    free(image->mus);
    *image = (Image){0};
}

#endif
