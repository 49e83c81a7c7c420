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

/* Uniform between 0 and 1, and never either, from the top 23 bits. */
INLINE vfloat uniform(vuint drawn) { return from_bits(drawn >> 9 | 0x3f800000) - (1 - 0x1p-24f); }

/* One such number for each of the chosen lanes. */
INLINE vfloat uniform_in(vmask lanes, Stream *stream) { return uniform(draw_in(lanes, stream)); }

#endif
