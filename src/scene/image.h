/* A volume or a mesh as a file gives it, before its labels have media. */
#ifndef TURBID_SCENE_IMAGE_H
#define TURBID_SCENE_IMAGE_H

#include "scene/cuts.h"
#include "scene/mesh.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

/* Arrays are from malloc and in C order: voxel (x, y, z) is at (x * size[1] + y) * size[2] + z. */
typedef struct {
    uint64_t size[3];
    uint16_t *labels;
    float *mua, *mus;  /* per the scene's length; where one is NULL, the media give it */
    bool is_raw;       /* some came from a raw file; a foreign reader takes that as x fastest */
    Cuts cuts;         /* surfaces that come with the voxels; their leaves hold labels in place of tissues */
    bool has_all_cuts; /* so the borders between labels are to stay as they are */
    bool has_unit_planes; /* each cut is one plane, in a voxel of edge 1 until its spacing is known */
    bool has_shapes;      /* those of the scene have been painted already */

    /* A mesh has no size, and a label for each element. Messages count both nodes and elements from
     * `first_number`, as its files do; `mesh` counts from 0. */
    Mesh mesh;
    uint64_t first_number;
} Image;

static inline void image_free(Image *image) {
    free(image->labels);
    free(image->mua);
    free(image->mus);
    cuts_free(&image->cuts);
    mesh_free(&image->mesh);
    *image = (Image){0};
}

#endif
