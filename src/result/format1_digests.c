/* Frozen: see format1.h. */
#include "result/format1.h"

#include "base/hash.h"
#include "scene/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { HASHED_TOGETHER = 512 };

void format1_hash_add(CounterSum *hash, Range counters, const StoredSum *values) {
    for (uint64_t first = counters.first; first < counters.end; first += HASHED_TOGETHER) {
        uint64_t words[HASHED_TOGETHER][2], bits = 0, count = 0;
        for (; count < HASHED_TOGETHER && first + count < counters.end; count++, values++) {
            bits |= words[count][0] = values->sum.low;
            bits |= words[count][1] = values->sum.high;
        }
        if (!bits) continue;
        const XXH128_hash_t own =
            XXH3_128bits_withSeed(words, count * sizeof *words, first / HASHED_TOGETHER);
        hash->low += own.low64;
        hash->high += own.high64;
    }
}

void format1_hash_finish(CounterSum hash, uint64_t items, char digest[DIGEST_SIZE]) {
    const XXH128_hash_t whole = XXH3_128bits_withSeed((uint64_t[]){hash.low, hash.high}, 16, items);
    snprintf(digest, DIGEST_SIZE, "%016" PRIx64 "%016" PRIx64, whole.high64, whole.low64);
}

/* The length of the key that the text starts with, and its colon; 0 if it starts with none. */
static size_t key_length(const char *text) {
    const size_t length = strspn(text, "abcdefghijklmnopqrstuvwxyz0123456789_");
    return length && text[length] == ':' ? length + 1 : 0;
}

/* Whether the stored scene has the key, within its top-level key `section`. */
static bool has_key(const char *stored, const char *section, const char *key) {
    bool is_within = false;
    for (const char *at = stored; *at; at++) {
        const bool starts_line = at == stored || at[-1] == '\n';
        if (starts_line && strncmp(at, "sweep:", strlen("sweep:")) == 0) break;
        if (starts_line && key_length(at)) is_within = strncmp(at, section, key_length(section)) == 0;
        if (is_within && (starts_line || strchr(" {", at[-1])) && strncmp(at, key, key_length(key)) == 0)
            return true;
    }
    return false;
}

/* Past a key and its value, in a map on one line. */
static const char *skip_entry(const char *at) {
    for (int depth = 0; *at && (depth || !strchr(",}", *at)); at++)
        depth += (*at == '[' || *at == '{') - (*at == ']' || *at == '}');
    return at;
}

/* Keys that were added since are cut out of today's text. A wrong cut only makes the digests differ. */
static void keep_stored_keys(char *text, const char *stored) {
    char section[NAME_SIZE] = "", *kept = text, previous = '\n';
    for (const char *at = text; *at;) {
        const bool starts_line = previous == '\n', follows_comma = strncmp(at, ", ", 2) == 0;
        const char *key = at + (starts_line ? strspn(at, " ") : 2 * (size_t)follows_comma);
        const bool is_key = (starts_line || follows_comma || previous == '{') && key_length(key);
        if (is_key && starts_line && key == at) snprintf(section, sizeof section, "%s", key);
        if (!is_key || has_key(stored, section, key)) {
            previous = *kept++ = *at++;
        } else if (starts_line) {
            at += strcspn(at, "\n") + 1;
        } else {
            at = skip_entry(key);
            if (!follows_comma && *at == ',') at += 2;
        }
    }
    *kept = '\0';
}

bool format1_points_match(const Sweep *sweep, const char *text) {
    XXH64_hash_t hash = 0;
    for (uint64_t i = 0; i < grid_points(&sweep->grid); i++) {
        Scene point;
        char *identity =
            sweep_make_point(sweep, i, &point, &(TurbidError){0}) ? scene_identity(&point) : NULL;
        scene_free(&point);
        if (!identity) return false;
        keep_stored_keys(identity, text);
        hash = XXH3_64bits_withSeed(identity, strlen(identity), hash);
        free(identity);
    }
    char digest[sizeof sweep->digest];
    snprintf(digest, sizeof digest, "%016" PRIx64, hash);
    return strcmp(digest, sweep->digest) == 0;
}
