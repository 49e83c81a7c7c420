#include "formats/volume/volume.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* A float as read, its label and its tissue. */
enum { BYTES_PER_VOXEL = sizeof(float) + sizeof(uint16_t) + 1 };

float *volume_file_allocate(void *volume_file, const uint64_t size[3], uint64_t scratch, TurbidError *error) {
    VolumeFile *file = volume_file;
    if (file->size[0] && memcmp(file->size, size, sizeof file->size) != 0) {
        error_set(error, TURBID_BAD_INPUT, "it has " SIZE_FORMAT " voxels, but the size is " SIZE_FORMAT,
                  SIZE_OF(size), SIZE_OF(file->size));
        return NULL;
    }
    if (!volume_check_size(size, BYTES_PER_VOXEL + scratch, error)) return NULL;
    memmove(file->size, size, sizeof file->size);
    file->values = calloc(size[0] * size[1] * size[2], sizeof(float));
    if (!file->values) error_set(error, TURBID_FAILED, "out of memory");
    return file->values;
}

static size_t stream_read(const VoxelStream *stream, void *bytes, size_t size) {
    return stream->plain ? fread(bytes, 1, size, stream->plain) : gzfread(bytes, 1, size, stream->packed);
}

static bool check_end(const VoxelStream *stream, const VolumeFile *file, bool is_whole, TurbidError *error) {
    if (is_whole && stream_read(stream, &(char){0}, 1))
        return refuse(error, "its data goes on past the " SIZE_FORMAT " voxels declared",
                      SIZE_OF(file->size));
    int status = Z_OK;
    if (stream->packed) gzerror(stream->packed, &status);
    if (status != Z_OK && status != Z_BUF_ERROR) return refuse(error, "its compressed data is damaged");
    return (is_whole && status == Z_OK) ||
           refuse(error, "it is cut short; it should hold " SIZE_FORMAT " voxels", SIZE_OF(file->size));
}

static void swap_bytes(uint8_t *row, size_t bytes, size_t width) {
    for (uint8_t *number = row; number < row + bytes; number += width)
        for (size_t i = 0; i < width / 2; i++) {
            const uint8_t byte = number[i];
            number[i] = number[width - 1 - i];
            number[width - 1 - i] = byte;
        }
}

bool voxel_stream_read(const VoxelStream *stream, const uint64_t size[3], VolumeFile *file,
                       TurbidError *error) {
    if (!volume_file_allocate(file, size, 0, error)) return false;
    const size_t bytes = size[0] * stream->width;
    void *row = malloc(bytes);
    if (!row) return fail(error, "out of memory");
    uint64_t done = 0;
    for (; done < size[1] * size[2] && stream_read(stream, row, bytes) == bytes; done++) {
        if (stream->is_swapped) swap_bytes(row, bytes, stream->width);
        float *first = file->values +
                       (stream->is_z_fastest ? done * size[0] : done % size[1] * size[2] + done / size[1]);
        const uint64_t stride = stream->is_z_fastest ? 1 : size[1] * size[2];
        for (uint64_t x = 0; x < size[0]; x++)
            first[x * stride] = (float)(stream->decode(row, x) * stream->slope + stream->intercept);
    }
    free(row);
    return check_end(stream, file, done == size[1] * size[2], error);
}

static double decode_byte(const void *row, uint64_t index) { return ((const uint8_t *)row)[index]; }
static double decode_float(const void *row, uint64_t index) { return ((const float *)row)[index]; }

bool raw_volume_read(VolumeFile *file, uint64_t bytes, TurbidError *error) {
    VoxelStream stream = {.decode = file->holds_labels ? decode_byte : decode_float,
                          .width = file->holds_labels ? 1 : sizeof(float),
                          .is_z_fastest = file->order == RAW_Z_FASTEST,
                          .slope = 1};
    file->is_raw = true;
    if (!file->size[0])
        return refuse(
            error,
            "it is taken for raw bytes, which need 'size'; other formats end in .nii, .nii.gz, .h5 or .mat");
    const uint64_t wanted = file->size[0] * file->size[1] * file->size[2] * stream.width;
    if (bytes != wanted)
        return refuse(error, "it has %" PRIu64 " bytes, but a size of " SIZE_FORMAT " needs %" PRIu64 "%s",
                      bytes, SIZE_OF(file->size), wanted, bytes < wanted ? "; is it cut short?" : "");
    stream.plain = fopen(file->path, "rbe");
    if (!stream.plain) return refuse(error, "%s", strerror(errno));
    const bool ok = voxel_stream_read(&stream, file->size, file, error);
    fclose(stream.plain);
    return ok;
}

bool volume_frame_fill(const VolumeFrame *frame, BinReader bins, TurbidError *error) {
    const uint64_t *size = frame->size, voxels = size[0] * size[1] * size[2];
    for (uint64_t i = 0; i < voxels; i++) {
        double value = 0;
        TRY(bins.read(bins.context, frame->number * voxels + i, &value, error));
        const uint64_t x = i / size[2] / size[1], y = i / size[2] % size[1], z = i % size[2];
        frame->values[((z * size[1] + y) * size[0] + x) * frame->stride] = (float)(frame->scale * value);
    }
    return true;
}
