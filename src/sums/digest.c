#include "sums/sums.h"

#include "base/hash.h"

#include <inttypes.h>
#include <stdio.h>

void digest_finish(CounterSum hash, uint64_t items, char digest[DIGEST_SIZE]) {
    const XXH128_hash_t whole = XXH3_128bits_withSeed(&hash, sizeof hash, items);
    snprintf(digest, DIGEST_SIZE, "%016" PRIx64 "%016" PRIx64, whole.high64, whole.low64);
}
