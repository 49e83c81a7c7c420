/* The volumes of split-voxel Monte Carlo (SVMC), in which a plane may divide a voxel between two labels. */
#include "formats/mcx/svmc.h"

#include "scene/vector.h"
#include "scene/volume.h"

#include <math.h>
#include <string.h>

/* The normal points into the upper label. The point counts from the voxel's lowest corner. */
typedef struct {
    uint8_t lower, upper; /* an upper label of 0 marks a whole voxel, and not the outside */
    uint8_t point[3];     /* from 0 to 1 */
    uint8_t normal[3];    /* from -1 to 1 */
} SplitVoxel;
_Static_assert(sizeof(SplitVoxel) == SVMC_BYTES, "the layout is that of the file");

enum { PLANE_WORDS = sizeof(CutPlane) / sizeof(uint32_t) };

static bool is_split(const SplitVoxel *voxel) { return voxel->upper && voxel->upper != voxel->lower; }

/* 0 lies between the bytes 127 and 128. Three bytes of 0 are no unit vector, but a normal that was left out.
 */
static bool lacks_normal(const SplitVoxel *voxel) {
    bool is_zero = true;
    for (size_t i = 0; i < 3; i++) is_zero &= voxel->normal[i] == 127 || voxel->normal[i] == 128;
    return is_zero || !(voxel->normal[0] | voxel->normal[1] | voxel->normal[2]);
}

static CutPlane plane_of(const SplitVoxel *voxel) {
    double point[3], normal[3];
    for (size_t i = 0; i < 3; i++) {
        point[i] = voxel->point[i] / 255.0;
        normal[i] = voxel->normal[i] * 2 / 255.0 - 1;
    }
    const double length = sqrt(dot_product(normal, normal));
    CutPlane plane = {{voxel->lower, voxel->upper}, .offset = (float)(dot_product(normal, point) / length)};
    for (size_t i = 0; i < 3; i++) plane.normal[i] = (float)(normal[i] / length);
    return plane;
}

static bool check_voxel(const SplitVoxel *voxel, uint64_t number, const Image *image, size_t media,
                        TurbidError *error) {
    const uint8_t highest = voxel->upper > voxel->lower ? voxel->upper : voxel->lower;
    if (highest >= media)
        return refuse(error, "label %d, in " VOXEL_FORMAT ", has no medium in Domain.Media", highest,
                      VOXEL_AT(number, image->size));
    return !is_split(voxel) || !lacks_normal(voxel) ||
           refuse(error, VOXEL_FORMAT " is split between labels %d and %d, but its normal is zero",
                  VOXEL_AT(number, image->size), voxel->lower, voxel->upper);
}

/* Gives the voxel its plane, as the cut of that place, and the label at its centre. */
static void split(const SplitVoxel *voxel, uint64_t number, uint64_t place, Image *image) {
    const CutPlane plane = plane_of(voxel);
    memcpy(image->cuts.words + place * PLANE_WORDS, &plane, sizeof plane);
    image->cuts.voxels[place] = (CutVoxel){(uint32_t)number, LINK(LINK_FITTED, place * PLANE_WORDS)};
    if ((plane.normal[0] + plane.normal[1] + plane.normal[2]) / 2 >= plane.offset)
        image->labels[number] = voxel->upper;
}

static bool allocate_cuts(const SplitVoxel *voxels, uint64_t count, Cuts *cuts, TurbidError *error) {
    for (uint64_t i = 0; i < count; i++) cuts->voxel_count += is_split(voxels + i);
    cuts->word_count = cuts->voxel_count * PLANE_WORDS;
    if (cuts->word_count > MAX_CUT_WORDS)
        return refuse(error, "at most %d voxels may be split", MAX_CUT_WORDS / PLANE_WORDS);
    return cuts_allocate(cuts) || fail(error, "out of memory for the volume");
}

bool svmc_read(const void *bytes, size_t media, Image *image, TurbidError *error) {
    const SplitVoxel *voxels = bytes;
    const uint64_t *size = image->size, count = size[0] * size[1] * size[2];
    TRY(allocate_cuts(voxels, count, &image->cuts, error));
    image->has_all_cuts = image->has_unit_planes = true;
    for (uint64_t number = 0, place = 0; number < count; number++) {
        const uint64_t at[3] = {VOXEL_AT(number, size)};
        const SplitVoxel *voxel =
            voxels + (image->is_raw ? (at[2] * size[1] + at[1]) * size[0] + at[0] : number);
        TRY(check_voxel(voxel, number, image, media, error));
        image->labels[number] = voxel->lower;
        if (is_split(voxel)) split(voxel, number, place++, image);
    }
    return true;
}
