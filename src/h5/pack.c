#include "h5/pack.h"

#include "h5/shuffle.h"

#include <isa-l/igzip_lib.h>
#include <stdlib.h>
#include <string.h>

enum { CHECKSUM_BYTES = 4 };

/* Huffman codes add at most an eighth, and blocks their headers. */
static size_t packed_bound(const RawChunk *chunk) {
    return (chunk->count + chunk->count / 4 + 1024) * chunk->size;
}

/* HDF5 keeps 65535 for a multiple of it other than 0. */
static uint32_t reduce(uint64_t sum) { return sum ? (uint32_t)((sum - 1) % UINT16_MAX + 1) : 0; }

/* Of big-endian words, the last padded with zero. */
static uint32_t fletcher32(const uint8_t *bytes, size_t length) {
    enum { WORDS = 256 }; /* few enough that a block's sums fit 32 bits, and so vectors */
    uint64_t sum = 0, sum_of_sums = 0;
    for (; length >= 2 * (size_t)WORDS; length -= 2 * (size_t)WORDS, bytes += 2 * (size_t)WORDS) {
        uint32_t plain = 0, weighted = 0;
        uint16_t weight = WORDS;
        for (size_t i = 0; i < WORDS; i++, weight--) {
            const uint16_t word = (uint16_t)(bytes[2 * i] << 8 | bytes[2 * i + 1]);
            plain += word;
            weighted += (uint32_t)word * weight;
        }
        sum_of_sums = reduce(sum_of_sums + sum * WORDS + weighted);
        sum = reduce(sum + plain);
    }
    for (size_t at = 0; at < length; at += 2)
        sum_of_sums += sum += (uint64_t)bytes[at] << 8 | (at + 1 < length ? bytes[at + 1] : 0);
    return reduce(sum_of_sums) << 16 | reduce(sum);
}

/* Where few bytes repeat the one before, deflating saves little. */
static bool is_noise(const uint8_t *plane, size_t count) {
    enum { PIECE = 128 }; /* so that a byte holds its count */
    size_t repeats = 0;
    for (size_t first = 1; first + PIECE <= count && repeats < count / 4; first += PIECE) {
        uint8_t own = 0;
        for (size_t i = first; i < first + PIECE; i++) own = (uint8_t)(own + (plane[i] == plane[i - 1]));
        repeats += own;
    }
    return repeats < count / 4;
}

typedef struct {
    struct isal_zstream stream;
    uint8_t tables[ISAL_DEF_LVL1_DEFAULT];
    uint8_t planes[];
} Workspace;

static void append(struct isal_zstream *stream, const uint8_t *bytes, size_t length) {
    memcpy(stream->next_out, bytes, length);
    stream->next_out += length;
    stream->avail_out -= (uint32_t)length;
}

/* A stored block of RFC 1951, for which the library has no level. */
static void append_stored(struct isal_zstream *stream, const uint8_t *bytes, uint16_t length, bool is_last) {
    const uint8_t low = (uint8_t)length, high = (uint8_t)(length >> 8);
    append(stream, (const uint8_t[]){is_last, low, high, (uint8_t)~low, (uint8_t)~high}, 5);
    append(stream, bytes, length);
}

/* Text and labels are never taken for noise, as they gain from the search for longer repeats. */
static bool deflate_plane(struct isal_zstream *stream, const RawChunk *chunk, const uint8_t *plane) {
    if (chunk->size >= sizeof(float) && chunk->count <= UINT16_MAX && is_noise(plane, chunk->count)) {
        append_stored(stream, plane, (uint16_t)chunk->count, false);
        return true;
    }
    stream->next_in = (uint8_t *)plane;
    stream->avail_in = (uint32_t)chunk->count;
    return isal_deflate_stateless(stream) == COMP_OK;
}

/* A stream of RFC 1950, in which each plane has blocks of its own. */
static bool deflate_planes(struct isal_zstream *stream, const RawChunk *chunk, const uint8_t *planes) {
    append(stream, (const uint8_t[]){0x78, 0x01}, 2);
    for (size_t byte = 0; byte < chunk->size; byte++)
        if (!deflate_plane(stream, chunk, planes + byte * chunk->count)) return false;
    append_stored(stream, planes, 0, true);
    const uint32_t adler = isal_adler32(1, planes, chunk->count * chunk->size);
    for (uint32_t shift = 32; shift;) append(stream, &(uint8_t){(uint8_t)(adler >> (shift -= 8))}, 1);
    return true;
}

/* Returns the length, or 0. */
static size_t deflate_chunk(const RawChunk *chunk, uint8_t *packed, size_t room) {
    const bool is_shuffled = chunk->size > 1;
    Workspace *work = malloc(sizeof *work + (is_shuffled ? chunk->count * chunk->size : 0));
    if (!work) return 0;
    struct isal_zstream *stream = &work->stream;
    isal_deflate_stateless_init(stream);
    stream->level = 1;
    stream->level_buf = work->tables;
    stream->level_buf_size = sizeof work->tables;
    stream->flush = FULL_FLUSH;
    stream->next_out = packed;
    stream->avail_out = (uint32_t)room;
    if (is_shuffled) shuffle(chunk->elements, chunk->count, chunk->size, work->planes);
    const bool ok = deflate_planes(stream, chunk, is_shuffled ? work->planes : chunk->elements);
    const size_t length = ok ? (size_t)(stream->next_out - packed) : 0;
    free(work);
    return length;
}

PackedChunk pack_chunk(const RawChunk *chunk) {
    const size_t room = packed_bound(chunk);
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
