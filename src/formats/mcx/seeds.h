/* What turbid keeps in MCX's 16 seed bytes of a detected photon, each with the lowest byte first: the count
 * of rows in the file modulo 65,536 in 2 bytes, the photon's number in 6, and the run's seed in 8. The last
 * two decide the photon's whole path, and the first shows if rows have been added or removed. */
#ifndef TURBID_FORMATS_MCX_SEEDS_H
#define TURBID_FORMATS_MCX_SEEDS_H

#include <stdint.h>
#include <string.h>

enum { MCX_SEED_BYTES = 16 };

typedef struct {
    uint64_t seed, photon;
    uint16_t rows;
} McxSeed;

static inline void mcx_seed_pack(McxSeed seed, uint8_t bytes[MCX_SEED_BYTES]) {
    const uint64_t words[2] = {seed.photon << 16 | seed.rows, seed.seed};
    memcpy(bytes, words, sizeof words);
}

static inline McxSeed mcx_seed_unpack(const uint8_t bytes[MCX_SEED_BYTES]) {
    uint64_t words[2];
    memcpy(words, bytes, sizeof words);
    return (McxSeed){words[1], words[0] >> 16, (uint16_t)words[0]};
}

#endif
