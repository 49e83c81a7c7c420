/* What turbid keeps in MCX's 16 seed bytes of a detected photon: the letters "tb", the photon's number in 6
 * bytes, and the run's seed in 8, both with the lowest byte first. Those two decide the photon's whole path.
 */
#ifndef TURBID_FORMATS_MCX_SEEDS_H
#define TURBID_FORMATS_MCX_SEEDS_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum { MCX_SEED_BYTES = 16, MCX_SEED_TAG = 't' | 'b' << 8 };

typedef struct {
    uint64_t seed, photon;
} McxSeed;

static inline void mcx_seed_pack(McxSeed seed, uint8_t bytes[MCX_SEED_BYTES]) {
    const uint64_t words[2] = {seed.photon << 16 | MCX_SEED_TAG, seed.seed};
    memcpy(bytes, words, sizeof words);
}

/* False if they lack the tag, as all but one in 65,536 of MCX's own do. */
static inline bool mcx_seed_unpack(const uint8_t bytes[MCX_SEED_BYTES], McxSeed *seed) {
    uint64_t words[2];
    memcpy(words, bytes, sizeof words);
    *seed = (McxSeed){words[1], words[0] >> 16};
    return (uint16_t)words[0] == MCX_SEED_TAG;
}

#endif
