#include "formats/nifti/nifti.h"

#include <errno.h>
#include <math.h>
#include <nifti2_io.h>

enum { NIFTI_EXTENDER_BYTES = 4, MAX_HEADER_MIB = 64 };

typedef double (*Decoder)(const void *row, uint64_t index);

#define DECODER(Type)                                                                                        \
    static double decode_##Type(const void *row, uint64_t index) {                                           \
        return (double)((const Type *)row)[index];                                                           \
    }
DECODER(uint8_t)
DECODER(int8_t)
DECODER(uint16_t)
DECODER(int16_t)
DECODER(uint32_t)
DECODER(int32_t)
DECODER(uint64_t)
DECODER(int64_t)
DECODER(float)
DECODER(double)

/* NULL for a type that is not one real number. */
static Decoder decoder_of(int datatype) {
    switch (datatype) {
    case DT_UINT8: return decode_uint8_t;
    case DT_INT8: return decode_int8_t;
    case DT_UINT16: return decode_uint16_t;
    case DT_INT16: return decode_int16_t;
    case DT_UINT32: return decode_uint32_t;
    case DT_INT32: return decode_int32_t;
    case DT_UINT64: return decode_uint64_t;
    case DT_INT64: return decode_int64_t;
    case DT_FLOAT32: return decode_float;
    case DT_FLOAT64: return decode_double;
    default: return NULL;
    }
}

/* The decimal that a float32 was made from, so that voxels of 0.1 end where their user expects. */
static double as_typed(double number) {
    char text[32];
    for (int digits = 1; (double)(float)number == number && digits < 9; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, number);
        if (strtof(text, NULL) == (float)number) return strtod(text, NULL);
    }
    return number;
}

/* Most programs leave the unit unset, and mean mm. */
static double in_mm(const nifti_image *header, double length) {
    if (header->xyz_units == NIFTI_UNITS_MICRON) return as_typed(length) / 1000;
    return as_typed(length) * (header->xyz_units == NIFTI_UNITS_METER ? 1000 : 1);
}

static bool read_placement(const nifti_image *header, const bool has_spacing[3], VolumeFile *file,
                           TurbidError *error) {
    const bool has_sform = header->sform_code > 0;
    const nifti_dmat44 *affine = has_sform ? &header->sto_xyz : &header->qto_xyz;
    file->affine_code = (uint64_t)(has_sform ? header->sform_code : header->qform_code) & INT16_MAX;
    for (size_t i = 0; i < 3; i++) {
        file->spacing[i] = has_spacing[i] ? in_mm(header, fabs(header->pixdim[i + 1])) : 0;
        for (size_t j = 0; j < 4 && file->affine_code; j++) {
            file->affine[i][j] = in_mm(header, affine->m[i][j]);
            if (!(fabs(file->affine[i][j]) <= MAX_LENGTH)) return refuse(error, "its affine is not finite");
        }
    }
    return true;
}

static bool read_voxels(gzFile packed, const nifti_image *header, int64_t least_offset, uint64_t bytes,
                        VolumeFile *file, TurbidError *error) {
    const bool is_scaled = header->scl_slope != 0;
    const VoxelStream stream = {.packed = packed,
                                .decode = decoder_of(header->datatype),
                                .width = (size_t)header->nbyper,
                                .is_swapped = header->nbyper > 1 && header->byteorder != nifti_short_order(),
                                .slope = is_scaled ? header->scl_slope : 1,
                                .intercept = is_scaled ? header->scl_inter : 0};
    if (!stream.decode)
        return refuse(error, "its voxels are of type %s, not single real numbers",
                      nifti_datatype_string(header->datatype));
    uint64_t size[3] = {1, 1, 1};
    for (int64_t axis = 1; axis <= header->ndim; axis++)
        if (axis <= 3)
            size[axis - 1] = (uint64_t)header->dim[axis];
        else if (header->dim[axis] > 1)
            return refuse(error, "it holds several volumes: dimension %" PRId64 " has %" PRId64, axis,
                          header->dim[axis]);
    if (geometry_size_fits(size) &&
        size[0] * size[1] * size[2] * stream.width / (gzdirect(packed) ? 1 : MOST_DEFLATE_RATIO) > bytes)
        return refuse(error, "it is cut short; it should hold " SIZE_FORMAT " voxels", SIZE_OF(size));
    if (header->iname_offset > (int64_t)MAX_HEADER_MIB << 20)
        return refuse(error, "its header and extensions take more than %d MiB", MAX_HEADER_MIB);
    gzseek(packed, header->iname_offset > least_offset ? header->iname_offset : least_offset, SEEK_SET);
    return voxel_stream_read(&stream, size, file, error);
}

typedef union {
    nifti_2_header two;
    nifti_1_header one;
} RawHeader;

/* nifti_clib prints to stderr when it meets any other header, and silencing it is a setting of the process.
 */
static bool is_sound(int64_t rank, int64_t first_size, int16_t datatype) {
    int bytes = 0;
    nifti_datatype_sizes(datatype, &bytes, NULL);
    return rank >= 1 && rank <= 7 && first_size > 0 && bytes > 0;
}

static nifti_image *convert_version_1(nifti_1_header stored) {
    nifti_1_header native = stored;
    if (NIFTI_NEEDS_SWAP(stored)) nifti_swap_as_nifti1(&native);
    return is_sound(native.dim[0], native.dim[1], native.datatype) ? nifti_convert_n1hdr2nim(stored, NULL)
                                                                   : NULL;
}

static nifti_image *convert_version_2(nifti_2_header stored) {
    nifti_2_header native = stored;
    if (NIFTI2_NEEDS_SWAP(stored)) nifti_swap_as_nifti2(&native);
    return is_sound(native.dim[0], native.dim[1], native.datatype) ? nifti_convert_n2hdr2nim(stored, NULL)
                                                                   : NULL;
}

/* nifti_image_read would try other names, and fill a short file with zeros. */
static bool read_nifti(gzFile packed, uint64_t bytes, VolumeFile *file, TurbidError *error) {
    RawHeader raw = {0};
    const size_t length = gzfread(&raw, 1, sizeof raw, packed);
    const bool is_two = memcmp(raw.two.magic, "n+2", 4) == 0;
    const size_t header_bytes = is_two ? sizeof raw.two : sizeof raw.one;
    if (length < header_bytes) return refuse(error, "it is cut short or damaged within its header");
    if (!is_two && memcmp(raw.one.magic, "n+1", 4) != 0) return refuse(error, "it is not a NIfTI file");
    nifti_image *header = is_two ? convert_version_2(raw.two) : convert_version_1(raw.one);
    if (!header) return refuse(error, "its header is damaged");
    /* The library turns a spacing of 0 into 1. */
    bool has_spacing[3];
    for (size_t i = 0; i < 3; i++)
        has_spacing[i] = is_two ? raw.two.pixdim[i + 1] != 0 : raw.one.pixdim[i + 1] != 0;
    const bool ok =
        read_placement(header, has_spacing, file, error) &&
        read_voxels(packed, header, (int64_t)header_bytes + NIFTI_EXTENDER_BYTES, bytes, file, error);
    nifti_image_free(header);
    return ok;
}

bool nifti_volume_read(VolumeFile *file, uint64_t bytes, TurbidError *error) {
    gzFile packed = gzopen(file->path, "rbe");
    if (!packed) return refuse(error, "%s", strerror(errno));
    const bool ok = read_nifti(packed, bytes, file, error);
    gzclose(packed);
    return ok;
}
