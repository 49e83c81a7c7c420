#include "formats/nifti/nifti.h"

#include "base/text.h"

#include <errno.h>
#include <nifti2_io.h>
#include <unistd.h>

static const AxisKind IMAGE_AXES[] = {AXIS_X,        AXIS_Y,      AXIS_Z,        AXIS_TIME,
                                      AXIS_INCIDENT, AXIS_STOKES, AXIS_DETECTOR, AXIS_SOURCE};
enum { IMAGE_AXIS_COUNT = sizeof IMAGE_AXES / sizeof *IMAGE_AXES };

/* From a bin's indices to its centre in mm: in the space of the input image, or else in the scene's. */
static nifti_dmat44 bin_affine(const Scene *scene, const Tally *tally) {
    const Geometry *geometry = &scene->geometry;
    const double mm = scene->units == UNITS_CM ? 10 : 1;
    nifti_dmat44 affine = {.m[3][3] = 1};
    for (size_t column = 0; column < 3; column++) {
        const Axis *axis = &tally->axes[AXIS_X + column];
        if (!geometry->affine_code) {
            affine.m[column][column] = mm * axis_width(axis);
            affine.m[column][3] = mm * axis_center(axis, 0);
            continue;
        }
        const double step = tally->on_voxels ? 1 : axis_width(axis) / geometry->spacing[column];
        const double start =
            (axis->from - geometry->origin[column]) / geometry->spacing[column] + (step - 1) / 2;
        for (size_t row = 0; row < 3; row++) {
            affine.m[row][column] = geometry->affine[row][column] * step;
            affine.m[row][3] += geometry->affine[row][column] * start;
        }
        affine.m[column][3] += geometry->affine[column][3];
    }
    return affine;
}

/* Viewers differ in which of the two forms they prefer, so both are set. */
static void place_header(nifti_1_header *header, const Scene *scene, const Tally *tally) {
    nifti_dmat44 affine = bin_affine(scene, tally);
    mat44 single;
    nifti_dmat44_to_mat44(&affine, &single);
    memcpy(header->srow_x, single.m[0], sizeof header->srow_x);
    memcpy(header->srow_y, single.m[1], sizeof header->srow_y);
    memcpy(header->srow_z, single.m[2], sizeof header->srow_z);
    nifti_mat44_to_quatern(single, &header->quatern_b, &header->quatern_c, &header->quatern_d,
                           &header->qoffset_x, &header->qoffset_y, &header->qoffset_z, &header->pixdim[1],
                           &header->pixdim[2], &header->pixdim[3], &header->pixdim[0]);
    const uint64_t code = scene->geometry.affine_code;
    header->qform_code = header->sform_code = (int16_t)(code ? code : NIFTI_XFORM_SCANNER_ANAT);
    header->xyzt_units = NIFTI_UNITS_MM | NIFTI_UNITS_USEC; /* NIfTI has no shorter time */
    const Axis *time = &tally->axes[AXIS_TIME];
    if (!time->bins) return;
    header->pixdim[4] = (float)(axis_width(time) / 1000);
    header->toffset = (float)(axis_center(time, 0) / 1000);
}

/* The caller frees it; NULL when memory runs out. */
static nifti_1_header *make_header(const TallyImage *image) {
    int64_t dimensions[8] = {0, 1, 1, 1, 1, 1, 1, 1};
    const Axis *axes = image->tally->axes;
    /* In a sensitivity without time, the detectors take that place. */
    const AxisKind skipped = !axes[AXIS_DETECTOR].bins ? AXIS_DETECTOR
                             : axes[AXIS_TIME].bins    ? AXIS_KINDS
                                                       : AXIS_TIME;
    for (int64_t i = 0, place = 0; i < IMAGE_AXIS_COUNT; i++) {
        if (IMAGE_AXES[i] == skipped || (is_stokes_axis(IMAGE_AXES[i]) && !axes[IMAGE_AXES[i]].bins))
            continue;
        place++;
        if (!axes[IMAGE_AXES[i]].bins) continue;
        dimensions[0] = place;
        dimensions[place] = (int64_t)axes[IMAGE_AXES[i]].bins;
    }
    nifti_1_header *header = nifti_make_new_n1_header(dimensions, NIFTI_TYPE_FLOAT32);
    if (!header) return NULL;
    for (size_t i = 1; i < 8; i++) header->dim[i] = (int16_t)dimensions[i];
    header->vox_offset = sizeof *header + sizeof(nifti1_extender);
    snprintf(header->descrip, sizeof header->descrip, NIFTI_MARK "%.12s (%s)", image->quantity, image->units);
    place_header(header, image->scene, image->tally);
    return header;
}

/* A failure to write is left in `file`. */
static bool write_frames(const TallyImage *image, gzFile file, TurbidError *error) {
    const Axis *axes = image->tally->axes;
    const uint64_t size[3] = {axes[AXIS_X].bins, axes[AXIS_Y].bins, axes[AXIS_Z].bins},
                   voxels = size[0] * size[1] * size[2];
    VolumeFrame frame = {size, .scale = 1, .values = calloc(voxels, sizeof(float)), .stride = 1};
    if (!frame.values) return fail(error, "out of memory");
    bool ok = true;
    for (; frame.number < tally_bins(image->tally) / voxels; frame.number++) {
        ok = volume_frame_fill(&frame, image->bins, error);
        if (!ok || gzfwrite(frame.values, sizeof(float), voxels, file) != voxels) break;
    }
    free(frame.values);
    return ok;
}

/* nifti_clib's own writer chooses the file's name, and reports no failure. */
bool nifti_tally_write(const TallyImage *image, FILE *stream, const char *path, TurbidError *error) {
    nifti_1_header *header = make_header(image);
    gzFile file = header ? gzdopen(dup(fileno(stream)), has_extension(path, ".gz") ? "wb" : "wbT") : NULL;
    if (file) gzwrite(file, header, sizeof *header);
    free(header);
    if (!file) return fail(error, "cannot write %s: %s", path, strerror(errno));
    gzwrite(file, &(nifti1_extender){{0}}, sizeof(nifti1_extender));
    const bool ok = write_frames(image, file, error);
    int status = Z_OK;
    gzerror(file, &status);
    const bool written = gzclose(file) == Z_OK && status == Z_OK;
    return ok && (written || fail(error, "cannot write %s: %s", path, strerror(errno)));
}

bool nifti_check_tally(const Tally *tally, const char *name, TurbidError *error) {
    for (AxisKind kind = 0; kind < AXIS_KINDS; kind++) {
        const uint64_t bins = tally->axes[kind].bins;
        if (kind >= AXIS_X && (kind <= AXIS_Z) != (bins > 0))
            return refuse(error,
                          "the tally %s %s the axis %s, but an image has x, y and z, and may have time, "
                          "detectors and sources",
                          name, bins ? "has" : "lacks", AXIS_NAMES[kind]);
        if (bins > INT16_MAX)
            return refuse(error, "the tally %s has more than %d bins in %s, the most that NIfTI-1 holds",
                          name, INT16_MAX, AXIS_NAMES[kind]);
    }
    return true;
}
