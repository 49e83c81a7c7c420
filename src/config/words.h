/* Keywords, and help with a misspelt one. */
#ifndef TURBID_CONFIG_WORDS_H
#define TURBID_CONFIG_WORDS_H

#include <stddef.h>

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

/* Text copied from a web page or a PDF often has these, and they look like any space. */
#define NO_BREAK_SPACE "\u00a0"
#define NO_BREAK_ADVICE "there is a no-break space (U+00A0); type a plain space instead"

/* The place of `text`, in any case, in a list that ends with NULL or is NULL; -1 if it is not there. */
ptrdiff_t word_index(const char *const *words, const char *text);

/* Start with `Hint hint = {.typed = word}`, and offer it every valid word. */
typedef struct {
    const char *typed, *nearest;
    size_t distance;
    char choices[240], text[360];
} Hint;

void hint_offer(Hint *hint, const char *word);
/* The end of a message: "; did you mean 'mua'?" if a word is near, otherwise "; the choices are a, b". */
const char *hint_text(Hint *hint);

#endif
