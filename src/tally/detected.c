#include "tally/detected.h"

#include <stdlib.h>
#include <string.h>

uint32_t *detected_add(DetectedPhotons *detected, size_t words) {
    if (detected->count + words > detected->capacity) {
        const size_t capacity = 2 * (detected->count + words);
        uint32_t *grown = reallocarray(detected->words, capacity, sizeof *grown);
        detected->out_of_memory |= !grown;
        if (!grown) return NULL;
        detected->words = grown;
        detected->capacity = capacity;
    }
    detected->count += words;
    return detected->words + detected->count - words;
}

void detected_append(DetectedPhotons *detected, const uint32_t *words, size_t count) {
    uint32_t *room = count ? detected_add(detected, count) : NULL;
    if (room) memcpy(room, words, count * sizeof *room);
    detected_offer(detected);
}
