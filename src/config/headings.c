#include "config/headings.h"

#include "config/words.h"

#include <stdio.h>
#include <string.h>

static bool is_same_word(const char *one, const char *other) {
    return word_index((const char *const[]){one, NULL}, other) == 0;
}

static void make_lower(char *text) {
    for (; *text; text++)
        if (*text >= 'A' && *text <= 'Z') *text = (char)(*text - 'A' + 'a');
}

bool heading_starts_with_key(const SweptDocument *document, const char *heading) {
    const size_t length = strspn(heading, LETTERS "_");
    char word[32];
    if (length >= sizeof word || heading[length] != '.' || strchr(" ", heading[length + 1])) return false;
    snprintf(word, sizeof word, "%.*s", (int)length, heading);
    make_lower(word);
    return node_find(document->root, word) != NULL;
}

/* The entry of that name, or else one in another case; `rival` gets a second such. */
static const Node *find_in_any_case(const Node *map, const char *name, const Node **rival) {
    const Node *found = map ? node_find(map, name) : NULL;
    for (const Node *entry = map && !found ? map->first : NULL; entry; entry = entry->next)
        if (entry->key && is_same_word(entry->key, name)) *(found ? rival : &found) = entry;
    return found;
}

bool heading_match_case(const SweptDocument *document, char *heading, Origin origin, TurbidError *error) {
    const Node *node = document->root;
    bool is_name = false;
    for (char *part = heading, *dot; part; part = dot ? dot + 1 : NULL) {
        dot = strchr(part, '.');
        if (dot) *dot = '\0';
        const Node *rival = NULL;
        node = find_in_any_case(node, part, &rival);
        if (node && rival)
            return refuse_at(error, origin, "'%.80s' may be '%.80s' or '%.80s'; match its letter case", part,
                             node->key, rival->key);
        if (node)
            memcpy(part, node->key, strlen(part) + 1);
        else if (!is_name)
            make_lower(part);
        is_name = !is_name && word_index(document->vocabulary->maps_of_names, part) >= 0;
        if (dot) *dot = '.';
    }
    return true;
}

/* NOLINTNEXTLINE(misc-no-recursion): a tree has at most MAX_DEPTH levels */
static void offer_keys(Hint *hint, const Node *node) {
    for (const Node *child = node->first; child; child = child->next) {
        if (child->key) hint_offer(hint, child->key);
        offer_keys(hint, child);
    }
}

bool heading_resembles_key(const SweptDocument *document, const char *heading) {
    for (const char *at = heading; *at;) {
        const size_t length = strspn(at, LETTERS);
        char word[32];
        snprintf(word, sizeof word, "%.*s", (int)(length < sizeof word ? length : 0), at);
        at += length ? length : 1;
        if (length && *at == '.' && !strchr(" ", at[1])) return true;
        if (length < 3) continue;
        Hint hint = {.typed = word};
        offer_keys(&hint, document->root);
        for (const char *const *key = document->vocabulary->optional_texts; key && *key; key++)
            hint_offer(&hint, *key);
        if (hint.nearest && hint.distance <= 1 + length / 6) return true;
    }
    return false;
}

char *heading_cut_unit(char *heading) {
    char *start = strpbrk(heading, "(["), *last = heading + strlen(heading) - 1;
    if (!start || start == heading || *last != (*start == '(' ? ')' : ']')) return NULL;
    char *unit = start + 1;
    *last = '\0';
    while (start > heading && start[-1] == ' ') start--;
    *start = '\0';
    return unit;
}

typedef struct {
    Dimension dimension; /* DIMENSIONS for a text that is no unit */
    char name[32];       /* in lower case and ASCII; for DIMENSION_PER_LENGTH, that of the length */
} Unit;

/* Without brackets, blanks and carets, and with typeset signs in ASCII. */
static void spell_plainly(const char *text, char *plain, size_t size) {
    static const char *const SIGNS[][2] = {{"\u00b5", "u"},   {"\u03bc", "u"},     {"\u207b", "-"},
                                           {"\u00b9", "1"},   {"\u2212", "-"},     {"\u2013", "-"},
                                           {"\u00b0", "deg"}, {"\u2014", "-"},     {"degrees", "deg"},
                                           {"degree", "deg"}, {NO_BREAK_SPACE, ""}};
    enum { COUNT = sizeof SIGNS / sizeof *SIGNS };
    char *end = plain;
    while (*text && end + sizeof "deg" < plain + size) {
        size_t i = 0;
        while (i < COUNT && strncasecmp(text, SIGNS[i][0], strlen(SIGNS[i][0])) != 0) i++;
        if (i < COUNT)
            end = stpcpy(end, SIGNS[i][1]);
        else if (!strchr(" ()[]{}^*", *text))
            *end++ = *text;
        text += i < COUNT ? strlen(SIGNS[i][0]) : 1;
    }
    *end = '\0';
    make_lower(plain);
}

static Unit unit_of(const char *text) {
    static const char *const NAMES[DIMENSIONS][9] = {
        [DIMENSION_NONE] = {"", "-", "--", "1", "none", "unitless", "dimensionless", "%"},
        [DIMENSION_LENGTH] = {"m", "cm", "mm", "um", "nm", "in"},
        [DIMENSION_ANGLE] = {"deg", "rad", "mrad"},
        [DIMENSION_TIME] = {"s", "ms", "us", "ns", "ps", "fs"},
        [DIMENSION_POWER] = {"w", "mw", "uw"}};
    Unit unit = {.dimension = DIMENSION_NONE};
    char plain[sizeof unit.name];
    spell_plainly(text, plain, sizeof plain);
    const size_t length = strlen(plain);
    const bool has_exponent = length > 2 && !strcmp(plain + length - 2, "-1");
    if (has_exponent) plain[length - 2] = '\0';
    const size_t prefix = !strncmp(plain, "per", 3) ? 3 : !strncmp(plain, "1/", 2) ? 2 : *plain == '/';
    stpcpy(unit.name, plain + prefix);
    while (unit.dimension < DIMENSIONS && word_index(NAMES[unit.dimension], unit.name) < 0) unit.dimension++;
    if (prefix || has_exponent)
        unit.dimension = unit.dimension == DIMENSION_LENGTH && !(prefix && has_exponent)
                             ? DIMENSION_PER_LENGTH
                             : DIMENSIONS;
    return unit;
}

bool is_unit(const char *text) { return unit_of(text).dimension != DIMENSIONS; }

Dimension key_dimension(const Vocabulary *vocabulary, const char *key) {
    char parts[MAX_KEY_BYTES + 1];
    snprintf(parts, sizeof parts, "%.*s", MAX_KEY_BYTES, key);
    char *dot = strrchr(parts, '.');
    if (dot && strspn(dot + 1, "0123456789")) {
        *dot = '\0';
        dot = strrchr(parts, '.');
    }
    Dimension dimension = DIMENSION_NONE;
    while (dimension < DIMENSIONS && word_index(vocabulary->numbers[dimension], dot ? dot + 1 : parts) < 0)
        dimension++;
    return dimension;
}

bool key_has_dimension(const SweptDocument *document, const char *key) {
    return key_dimension(document->vocabulary, key) != DIMENSIONS;
}

bool heading_check_unit(const SweptDocument *document, const char *key, const char *unit, Origin origin,
                        TurbidError *error) {
    const Unit given = unit_of(unit);
    if (given.dimension == DIMENSIONS)
        return refuse_at(error, origin,
                         "the unit '%.40s' of '%.80s' is unknown; write it like mm, 1/mm or deg", unit, key);
    if (given.dimension == DIMENSION_NONE && *given.name != '%') return true;
    const Node *units = node_find(document->root, "units");
    const char *length = units && units->kind == NODE_TEXT ? units->text : "its 'units'";
    if (word_index(document->vocabulary->in_nanometres, key) >= 0) length = "nm";
    if (is_in_micrometres(document->vocabulary, key)) length = "um";
    const char *const names[] = {
        [DIMENSION_NONE] = "plain numbers", [DIMENSION_LENGTH] = length, [DIMENSION_PER_LENGTH] = length,
        [DIMENSION_ANGLE] = "deg",          [DIMENSION_TIME] = "ns",     [DIMENSION_POWER] = "W"};
    const Dimension wanted =
        key_has_dimension(document, key) ? key_dimension(document->vocabulary, key) : given.dimension;
    return (wanted == given.dimension && is_same_word(names[wanted], given.name)) ||
           refuse_at(error, origin,
                     "the column '%.80s' is in %.40s, but the input takes it in %s%.40s; convert its numbers",
                     key, unit, wanted == DIMENSION_PER_LENGTH ? "1/" : "", names[wanted]);
}
