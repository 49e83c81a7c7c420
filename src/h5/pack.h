/* A chunk in the form that HDF5's shuffle, deflate and Fletcher-32 filters read. They would spend most of
 * their time on the low bytes of sums, which are noise, and would use one thread. */
#ifndef TURBID_H5_PACK_H
#define TURBID_H5_PACK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* One block of memory, so that it can be sent as it is. */
typedef struct {
    uint64_t count, size; /* the elements, and the bytes of one */
    uint8_t elements[];
} RawChunk;

static inline size_t raw_chunk_bytes(const RawChunk *chunk) {
    return sizeof *chunk + chunk->count * chunk->size;
}

typedef struct {
    void *bytes; /* the caller frees them; NULL after a failure */
    size_t length;
} PackedChunk;

/* Fails only when memory runs out. */
PackedChunk pack_chunk(const RawChunk *chunk);

enum { MOST_PACKERS = 16 };

/* Other processes that call pack_chunk for this one. Each has one chunk at a time, and only during a call
 * that writes. */
typedef struct Packers {
    void *context;
    uint32_t (*ready)(void *context); /* how many can be used now, up to MOST_PACKERS */
    void (*send)(void *context, uint32_t packer, RawChunk *chunk);
    PackedChunk (*receive)(void *context, uint32_t packer); /* a chunk that fails is packed here */
} Packers;

#endif
