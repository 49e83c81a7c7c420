/* A random stream for each photon: Philox of (seed, photon number) is the state of a xoshiro128+. */
#ifndef TURBID_LANES_RANDOM_H
#define TURBID_LANES_RANDOM_H

#include "lanes/lanes.h"

#include <Random123/philox.h>

enum { STREAM_WORDS = 4 };

typedef struct {
    vuint word[STREAM_WORDS];
} Stream;

INLINE philox4x32_ctr_t stream_key(uint64_t seed, uint64_t photon) {
    const philox4x32_ctr_t counter = {{(uint32_t)photon, (uint32_t)(photon >> 32), 0, 0}};
    const philox4x32_key_t key = {{(uint32_t)seed, (uint32_t)(seed >> 32)}};
    return philox4x32(counter, key);
}

/* 32 random bits: one step of xoshiro128+ (Blackman and Vigna). */
INLINE vuint draw(Stream *stream) {
    const vuint a = stream->word[0], b = stream->word[1], c = stream->word[2] ^ a, d = stream->word[3] ^ b;
    const vuint drawn = a + stream->word[3];
    *stream = (Stream){{a ^ d, b ^ c, c ^ b << 9, d << 11 | d >> 21}};
    return drawn;
}

INLINE Stream select_stream(vmask mask, Stream yes, Stream no) {
    return (Stream){{select_uint(mask, yes.word[0], no.word[0]), select_uint(mask, yes.word[1], no.word[1]),
                     select_uint(mask, yes.word[2], no.word[2]), select_uint(mask, yes.word[3], no.word[3])}};
}

/* Advances only the chosen lanes, so that a photon's stream does not depend on its neighbours. */
INLINE vuint draw_in(vmask mask, Stream *stream) {
    Stream advanced = *stream;
    const vuint drawn = draw(&advanced);
    *stream = select_stream(mask, advanced, *stream);
    return drawn;
}

/* The stream of a packet's copy. Each word is the finaliser of MurmurHash3 of the parent's word and of the
 * one before, in two passes, so that every bit depends on the whole parent and on the copy's number. */
INLINE Stream child_stream(Stream parent, vuint copy) {
    vuint mixed = copy * 0x9e3779b9U;
    UNROLL(7) for (uint32_t i = 0; i < 2 * STREAM_WORDS - 1; i++) {
        mixed = mixed + parent.word[i % STREAM_WORDS];
        mixed = (mixed ^ mixed >> 16) * 0x85ebca6bU;
        mixed = (mixed ^ mixed >> 13) * 0xc2b2ae35U;
        mixed = parent.word[i % STREAM_WORDS] = mixed ^ mixed >> 16;
    }
    return parent;
}

/* Uniform between 0 and 1, and never either, from the top 23 bits. */
INLINE vfloat uniform(vuint drawn) { return from_bits(drawn >> 9 | 0x3f800000) - (1 - 0x1p-24f); }

/* One such number for each of the chosen lanes. */
INLINE vfloat uniform_in(vmask lanes, Stream *stream) { return uniform(draw_in(lanes, stream)); }

#endif
