/* What the headings of a sweep's CSV mean in the document that it sweeps. */
#ifndef TURBID_CONFIG_HEADINGS_H
#define TURBID_CONFIG_HEADINGS_H

#include "config/tree.h"
#include "config/vocabulary.h"

typedef struct {
    const Node *root;
    const Vocabulary *vocabulary;
} SweptDocument;

/* Whether it starts like media.skin, with a key of the document in any letter case. */
bool heading_starts_with_key(const SweptDocument *document, const char *heading);
/* Gives a dotted key the letter case of the document's keys and names. Refuses one that fits several. */
bool heading_match_case(const SweptDocument *document, char *heading, Origin origin, TurbidError *error);
/* Whether it has the form of a dotted key, or a word that is near a key: then it may be a slip for one. */
bool heading_resembles_key(const SweptDocument *document, const char *heading);

/* Cuts a unit in brackets off the end, as in "media.skin.mua (1/mm)", and returns it; or NULL. */
char *heading_cut_unit(char *heading);
/* Such as 1/mm, [cm^-1], degrees, or a dash for none. */
bool is_unit(const char *text);
/* By the last part of the key that is no index; DIMENSIONS if that does not tell. */
Dimension key_dimension(const Vocabulary *vocabulary, const char *key);
/* Whether the key's values are numbers of a known dimension. */
bool key_has_dimension(const SweptDocument *document, const char *key);
/* Refuses a unit other than that in which the document takes the key. */
bool heading_check_unit(const SweptDocument *document, const char *key, const char *unit, Origin origin,
                        TurbidError *error);

#endif
