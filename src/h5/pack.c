#include "h5/pack.h"

#include <stdlib.h>
#include <zlib.h>

enum { CHECKSUM_BYTES = 4 };

/* Huffman codes add at most an eighth, and blocks their headers. */
static size_t packed_bound(size_t bytes) { return bytes + bytes / 4 + 1024; }

/* HDF5 keeps 65535 for a multiple of it other than 0. */
static uint32_t reduce(uint64_t sum) { return sum ? (uint32_t)((sum - 1) % UINT16_MAX + 1) : 0; }

/* Of big-endian words, the last padded with zero. */
static uint32_t fletcher32(const uint8_t *bytes, size_t length) {
    enum { BLOCK_BYTES = 1 << 16 }; /* few enough that neither sum wraps */
    uint64_t sum = 0, sum_of_sums = 0;
    for (size_t at = 0; at < length;) {
        const size_t end = at + BLOCK_BYTES < length ? at + BLOCK_BYTES : length;
        for (; at + 1 < end; at += 2) sum_of_sums += sum += (uint64_t)bytes[at] << 8 | bytes[at + 1];
        if (at < end) sum_of_sums += sum += (uint64_t)bytes[at++] << 8;
        sum = reduce(sum);
        sum_of_sums = reduce(sum_of_sums);
    }
    return (uint32_t)(sum_of_sums << 16 | sum);
}

/* Where few bytes repeat the one before, deflating saves little. */
static bool is_noise(const uint8_t *plane, size_t count) {
    uint32_t repeats = 0;
    for (size_t i = 1; i < count; i++) repeats += plane[i] == plane[i - 1];
    return repeats < count / 4;
}

/* A plane is the same byte of every element. In those of numbers only runs are worth finding, but text and
 * labels gain from the search for longer repeats. */
static bool deflate_planes(z_stream *stream, const RawChunk *chunk, uint8_t *plane) {
    const size_t count = chunk->count, size = chunk->size;
    for (size_t byte = 0; byte < size; byte++) {
        for (size_t i = 0; i < count; i++) plane[i] = chunk->elements[i * size + byte];
        if (size >= sizeof(float) &&
            deflateParams(stream, is_noise(plane, count) ? Z_NO_COMPRESSION : Z_BEST_SPEED, Z_RLE) != Z_OK)
            return false;
        stream->next_in = plane;
        stream->avail_in = (uInt)count;
        if (deflate(stream, Z_BLOCK) != Z_OK || stream->avail_in) return false;
    }
    return deflate(stream, Z_FINISH) == Z_STREAM_END;
}

/* Returns the length, or 0. */
static size_t deflate_chunk(const RawChunk *chunk, uint8_t *packed, size_t room) {
    z_stream stream = {.avail_out = (uInt)room};
    stream.next_out = packed;
    if (deflateInit(&stream, Z_BEST_SPEED) != Z_OK) return 0;
    uint8_t *plane = malloc(chunk->count);
    const size_t length = plane && deflate_planes(&stream, chunk, plane) ? stream.total_out : 0;
    free(plane);
    deflateEnd(&stream);
    return length;
}

PackedChunk pack_chunk(const RawChunk *chunk) {
    const size_t room = packed_bound(chunk->count * chunk->size);
    uint8_t *packed = malloc(room + CHECKSUM_BYTES);
    const size_t length = packed ? deflate_chunk(chunk, packed, room) : 0;
    if (!length) {
        free(packed);
        return (PackedChunk){0};
    }
    const uint32_t checksum = fletcher32(packed, length);
    for (size_t i = 0; i < CHECKSUM_BYTES; i++) packed[length + i] = (uint8_t)(checksum >> 8 * i);
    return (PackedChunk){packed, length + CHECKSUM_BYTES};
}
