/* What a sweep must know about the keys of its kind of input, such as a scene or a grating. */
#ifndef TURBID_CONFIG_VOCABULARY_H
#define TURBID_CONFIG_VOCABULARY_H

#include <stdbool.h>
#include <string.h>

typedef enum {
    DIMENSION_NONE,
    DIMENSION_LENGTH,
    DIMENSION_PER_LENGTH,
    DIMENSION_ANGLE,
    DIMENSION_TIME,
    DIMENSION_POWER,
    DIMENSIONS
} Dimension;

/* Each list has last parts of dotted keys, and ends with NULL. A NULL list is empty. */
typedef struct {
    const char *const *rivals; /* in pairs, of which a setting of one displaces the other; see Key.rival */
    /* Optional. Whether a dotted key takes a name, so that a value such as 1e3 must keep its spelling. */
    bool (*takes_name)(const char *key);

    /* For the headings of a CSV file. */
    const char *const *maps_of_names;  /* the user chooses their keys; all other keys are in lower case */
    const char *const *optional_texts; /* they take words or files, and an input may leave them out */
    const char *const *numbers[DIMENSIONS]; /* they take numbers of each dimension */
    const char *const *in_nanometres;       /* whole keys, whose lengths are not in the input's units */
    const char *in_micrometres;             /* optional: likewise, how such keys end */
} Vocabulary;

static inline bool is_in_micrometres(const Vocabulary *vocabulary, const char *key) {
    const char *end = vocabulary->in_micrometres;
    return end && strlen(key) > strlen(end) && strcmp(key + strlen(key) - strlen(end), end) == 0;
}

#define WORD_LIST(...) ((const char *const[]){__VA_ARGS__, NULL})

#endif
