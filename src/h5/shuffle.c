#include "h5/shuffle.h"

#include <string.h>

enum { WORD = 8, TILE = 256 };

/* Parts the even bytes from the odd, which compilers do a vector at a time. */
static inline void unzip(const uint8_t *restrict from, size_t pairs, uint8_t *restrict to) {
    for (size_t i = 0; i < pairs; i++) {
        to[i] = from[2 * i];
        to[pairs + i] = from[2 * i + 1];
    }
}

/* One word of each of TILE elements. Unzipping three times transposes its 2^3 bytes. */
static void shuffle_tile(const uint8_t *words, size_t count, size_t size, uint8_t *planes) {
    uint8_t one[TILE * WORD], other[TILE * WORD];
    for (size_t i = 0; i < TILE; i++) memcpy(one + i * WORD, words + i * size, WORD);
    unzip(one, sizeof one / 2, other);
    unzip(other, sizeof one / 2, one);
    unzip(one, sizeof one / 2, other);
    for (size_t byte = 0; byte < WORD; byte++) memcpy(planes + byte * count, other + byte * TILE, TILE);
}

void shuffle(const uint8_t *elements, size_t count, size_t size, uint8_t *planes) {
    if (size == 2) {
        unzip(elements, count, planes);
        return;
    }
    const size_t tiled = size % WORD ? 0 : count - count % TILE;
    for (size_t i = 0; i < tiled; i += TILE)
        for (size_t byte = 0; byte < size; byte += WORD)
            shuffle_tile(elements + i * size + byte, count, size, planes + byte * count + i);
    for (size_t byte = 0; byte < size; byte++)
        for (size_t i = tiled; i < count; i++) planes[byte * count + i] = elements[i * size + byte];
}
