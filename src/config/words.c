#include "config/words.h"

#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { LONGEST_WORD = 64 };

/* Not tolower, which in a Turkish locale would spoil PENCIL. */
static int32_t lower(char letter) { return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter; }

ptrdiff_t word_index(const char *const *words, const char *text) {
    for (ptrdiff_t i = 0; words && words[i]; i++)
        for (size_t at = 0; lower(words[i][at]) == lower(text[at]); at++)
            if (!text[at]) return i;
    return -1;
}

static size_t least(size_t a, size_t b) { return a < b ? a : b; }

/* How many letters must be added, dropped, changed or swapped with a neighbour. */
static size_t edit_distance(const char *a, const char *b) {
    const size_t rows = strnlen(a, LONGEST_WORD), columns = strnlen(b, LONGEST_WORD);
    uint8_t cost[LONGEST_WORD + 1][LONGEST_WORD + 1] = {{0}};
    for (size_t i = 0; i <= rows; i++)
        for (size_t j = 0; j <= columns; j++) {
            size_t best = i + j;
            if (i && j)
                best = least(least(cost[i - 1][j], cost[i][j - 1]) + 1,
                             cost[i - 1][j - 1] + (size_t)(lower(a[i - 1]) != lower(b[j - 1])));
            if (i > 1 && j > 1 && lower(a[i - 1]) == lower(b[j - 2]) && lower(a[i - 2]) == lower(b[j - 1]))
                best = least(best, cost[i - 2][j - 2] + 1U);
            cost[i][j] = (uint8_t)best;
        }
    return cost[rows][columns];
}

void hint_offer(Hint *hint, const char *word) {
    const size_t used = strlen(hint->choices), room = sizeof hint->choices - used;
    if (snprintf(hint->choices + used, room, "%s%s", used ? ", " : "", word) >= (int)room)
        memcpy(hint->choices + sizeof hint->choices - sizeof "...", "...", sizeof "...");
    const size_t distance = edit_distance(hint->typed, word), length = strlen(word);
    if (distance >= length || distance > 1 + length / 3 || (hint->nearest && distance >= hint->distance))
        return;
    hint->nearest = word;
    hint->distance = distance;
}

const char *hint_text(Hint *hint) {
    if (hint->nearest)
        snprintf(hint->text, sizeof hint->text, "; did you mean '%.80s'?", hint->nearest);
    else if (*hint->choices)
        snprintf(hint->text, sizeof hint->text, "; the choices are %s", hint->choices);
    return hint->text;
}
