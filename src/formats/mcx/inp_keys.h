/* The older inputs of MCX and MMC have one setting on each line, and are turned into the keys of their JSON.
 * These are the lines that the two share. */
#ifndef TURBID_FORMATS_MCX_INP_KEYS_H
#define TURBID_FORMATS_MCX_INP_KEYS_H

#include "formats/text/lines.h"

typedef struct {
    Lines *lines;
    Draft keys;
    Line line; /* the last one taken */
    Node *optode, *source;
} Inp;

/* Takes the next line; `form` is as for line_has_form. */
bool inp_take(Inp *inp, const char *form, const char *expected);
Node *inp_add_map(Inp *inp, Node *parent, const char *key);
/* These give a key one word of the last line, or its first `count`. */
void inp_add_word(Inp *inp, Node *parent, const char *key, size_t word);
void inp_add_list(Inp *inp, Node *parent, const char *key, size_t count);

/* The photons, the seed and the source's position, whose line has `position_form` and is the last taken. */
bool inp_read_start(Inp *inp, const char *position_form);
bool inp_read_direction_and_gates(Inp *inp);
bool inp_read_detectors(Inp *inp);
/* The file may end before the type, or before the second four parameters. */
bool inp_read_source_type(Inp *inp);
/* Notes any further line for the warning. False if there is one. */
bool inp_read_end(Inp *inp);

#endif
