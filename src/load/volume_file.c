#include "load/volume_file.h"

#include "base/memory.h"
#include "h5/dataset.h"

#include <errno.h>
#include <math.h>
#include <nifti2_io.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

/* A float as read, its label and its tissue. */
enum { BYTES_PER_VOXEL = sizeof(float) + sizeof(uint16_t) + 1 };
enum { NIFTI_EXTENDER_BYTES = 4, MAX_HEADER_MIB = 64 };

/* Numbers that end the file. */
typedef struct {
    gzFile packed; /* one of these two is open */
    FILE *plain;
    int type, width;               /* NIfTI's code, and bytes */
    bool is_swapped, is_z_fastest; /* otherwise x is fastest */
    double slope, intercept;
} Stream;

bool volume_size_check(const uint64_t size[3], uint64_t bytes_per_voxel, TurbidError *error) {
    if (!geometry_size_fits(size))
        return refuse(error,
                      SIZE_FORMAT " voxels are past the limits: 1 to %" PRIu64
                                  " along an axis, and about %" PRIu64 " in all",
                      SIZE_OF(size), MAX_AXIS_BINS - 1, MAX_VOXELS);
    const uint64_t bytes = size[0] * size[1] * size[2] * bytes_per_voxel;
    return memory_check(memory_room(""), bytes, 1, error) ||
           refuse(error, SIZE_FORMAT " voxels need %s of memory, which this machine cannot give",
                  SIZE_OF(size), byte_text(bytes).text);
}

static float *allocate(void *context, const uint64_t size[3], uint64_t scratch, TurbidError *error) {
    VolumeFile *file = context;
    if (file->size[0] && memcmp(file->size, size, sizeof file->size) != 0) {
        error_set(error, TURBID_BAD_INPUT, "it has " SIZE_FORMAT " voxels, but the size is " SIZE_FORMAT,
                  SIZE_OF(size), SIZE_OF(file->size));
        return NULL;
    }
    if (!volume_size_check(size, BYTES_PER_VOXEL + scratch, error)) return NULL;
    memmove(file->size, size, sizeof file->size);
    file->values = calloc(size[0] * size[1] * size[2], sizeof(float));
    if (!file->values) error_set(error, TURBID_FAILED, "out of memory");
    return file->values;
}

/* False for a type that is not one real number. */
static bool decode(int type, const void *row, uint64_t i, double *number) {
#define NUMBER(code, Type)                                                                                   \
    case code: *number = (double)((const Type *)row)[i]; return true
    switch (type) {
        NUMBER(DT_UINT8, uint8_t);
        NUMBER(DT_INT8, int8_t);
        NUMBER(DT_UINT16, uint16_t);
        NUMBER(DT_INT16, int16_t);
        NUMBER(DT_UINT32, uint32_t);
        NUMBER(DT_INT32, int32_t);
        NUMBER(DT_UINT64, uint64_t);
        NUMBER(DT_INT64, int64_t);
        NUMBER(DT_FLOAT32, float);
        NUMBER(DT_FLOAT64, double);
    default: return false;
    }
}

static size_t stream_read(const Stream *stream, void *bytes, size_t size) {
    return stream->plain ? fread(bytes, 1, size, stream->plain) : gzfread(bytes, 1, size, stream->packed);
}

static bool check_end(const Stream *stream, const VolumeFile *file, bool is_whole, TurbidError *error) {
    if (is_whole && stream_read(stream, &(char){0}, 1))
        return refuse(error, "its data goes on past the " SIZE_FORMAT " voxels declared",
                      SIZE_OF(file->size));
    int status = Z_OK;
    if (stream->packed) gzerror(stream->packed, &status);
    if (status != Z_OK && status != Z_BUF_ERROR) return refuse(error, "its compressed data is damaged");
    return (is_whole && status == Z_OK) ||
           refuse(error, "it is cut short; it should hold " SIZE_FORMAT " voxels", SIZE_OF(file->size));
}

static bool read_rows(const Stream *stream, const uint64_t size[3], VolumeFile *file, TurbidError *error) {
    if (!allocate(file, size, 0, error)) return false;
    const size_t bytes = size[0] * (size_t)stream->width;
    void *row = malloc(bytes);
    if (!row) return fail(error, "out of memory");
    uint64_t done = 0;
    for (; done < size[1] * size[2] && stream_read(stream, row, bytes) == bytes; done++) {
        if (stream->is_swapped) nifti_swap_Nbytes((int64_t)size[0], stream->width, row);
        float *first = file->values +
                       (stream->is_z_fastest ? done * size[0] : done % size[1] * size[2] + done / size[1]);
        const uint64_t stride = stream->is_z_fastest ? 1 : size[1] * size[2];
        double number;
        for (uint64_t x = 0; x < size[0] && decode(stream->type, row, x, &number); x++)
            first[x * stride] = (float)(number * stream->slope + stream->intercept);
    }
    free(row);
    return check_end(stream, file, done == size[1] * size[2], error);
}

static bool read_raw(VolumeFile *file, uint64_t bytes, TurbidError *error) {
    Stream stream = {.type = file->holds_labels ? DT_UINT8 : DT_FLOAT32,
                     .width = file->holds_labels ? 1 : sizeof(float),
                     .is_z_fastest = file->order == RAW_Z_FASTEST,
                     .slope = 1};
    file->is_raw = true;
    if (!file->size[0])
        return refuse(
            error,
            "it is taken for raw bytes, which need 'size'; other formats end in .nii, .nii.gz, .h5 or .mat");
    const uint64_t wanted = file->size[0] * file->size[1] * file->size[2] * (uint64_t)stream.width;
    if (bytes != wanted)
        return refuse(error, "it has %" PRIu64 " bytes, but a size of " SIZE_FORMAT " needs %" PRIu64 "%s",
                      bytes, SIZE_OF(file->size), wanted, bytes < wanted ? "; is it cut short?" : "");
    stream.plain = fopen(file->path, "rbe");
    if (!stream.plain) return refuse(error, "%s", strerror(errno));
    const bool ok = read_rows(&stream, file->size, file, error);
    fclose(stream.plain);
    return ok;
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
    const Stream stream = {.packed = packed,
                           .type = header->datatype,
                           .width = header->nbyper,
                           .is_swapped = header->nbyper > 1 && header->byteorder != nifti_short_order(),
                           .slope = is_scaled ? header->scl_slope : 1,
                           .intercept = is_scaled ? header->scl_inter : 0};
    if (!decode(stream.type, &(const double){0}, 0, &(double){0}))
        return refuse(error, "its voxels are of type %s, not single real numbers",
                      nifti_datatype_string(stream.type));
    uint64_t size[3] = {1, 1, 1};
    for (int64_t axis = 1; axis <= header->ndim; axis++)
        if (axis <= 3)
            size[axis - 1] = (uint64_t)header->dim[axis];
        else if (header->dim[axis] > 1)
            return refuse(error, "it holds several volumes: dimension %" PRId64 " has %" PRId64, axis,
                          header->dim[axis]);
    if (geometry_size_fits(size) &&
        size[0] * size[1] * size[2] * (uint64_t)stream.width / (gzdirect(packed) ? 1 : MOST_DEFLATE_RATIO) >
            bytes)
        return refuse(error, "it is cut short; it should hold " SIZE_FORMAT " voxels", SIZE_OF(size));
    if (header->iname_offset > (int64_t)MAX_HEADER_MIB << 20)
        return refuse(error, "its header and extensions take more than %d MiB", MAX_HEADER_MIB);
    gzseek(packed, header->iname_offset > least_offset ? header->iname_offset : least_offset, SEEK_SET);
    return read_rows(&stream, size, file, error);
}

/* nifti_image_read would try other names, and fill a short file with zeros. */
static bool read_nifti(gzFile packed, uint64_t bytes, VolumeFile *file, TurbidError *error) {
    union {
        nifti_2_header two;
        nifti_1_header one;
    } raw = {0};
    const size_t length = gzfread(&raw, 1, sizeof raw, packed);
    const bool is_two = memcmp(raw.two.magic, "n+2", 4) == 0;
    const size_t header_bytes = is_two ? sizeof raw.two : sizeof raw.one;
    if (length < header_bytes) return refuse(error, "it is cut short or damaged within its header");
    if (!is_two && memcmp(raw.one.magic, "n+1", 4) != 0) return refuse(error, "it is not a NIfTI file");
    nifti_set_debug_level(0);
    nifti_image *header =
        is_two ? nifti_convert_n2hdr2nim(raw.two, NULL) : nifti_convert_n1hdr2nim(raw.one, NULL);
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

static bool ends_with(const char *path, const char *ending) {
    return strlen(path) >= strlen(ending) && strcasecmp(path + strlen(path) - strlen(ending), ending) == 0;
}

bool is_hdf5_name(const char *path) {
    return ends_with(path, ".h5") || ends_with(path, ".hdf5") || ends_with(path, ".hdf") ||
           ends_with(path, ".mat");
}

bool volume_file_read(VolumeFile *file, TurbidError *error) {
    struct stat status;
    if (stat(file->path, &status) != 0 || access(file->path, R_OK) != 0)
        return refuse(error, "%s", strerror(errno));
    if (!S_ISREG(status.st_mode)) return refuse(error, "it is not a file");
    if (file->dataset || is_hdf5_name(file->path))
        return dataset_read(file->path, file->dataset, allocate, file, error);
    if (!ends_with(file->path, ".nii") && !ends_with(file->path, ".nii.gz"))
        return read_raw(file, (uint64_t)status.st_size, error);
    gzFile packed = gzopen(file->path, "rbe");
    if (!packed) return refuse(error, "%s", strerror(errno));
    const bool ok = read_nifti(packed, (uint64_t)status.st_size, file, error);
    gzclose(packed);
    return ok;
}
