#include "tally/detected.h"

#include <stdlib.h>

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
