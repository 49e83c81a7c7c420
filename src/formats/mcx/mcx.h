/* The JSON input of MCX; docs/mcx.md gives its meaning in native keys. */
#ifndef TURBID_FORMATS_MCX_MCX_H
#define TURBID_FORMATS_MCX_MCX_H

#include "formats/draft.h"

/* Also takes a native scene that is written in JSON. It may change the tree. */
bool mcx_translate(Draft *draft, Tree *json, Node *root);
/* `overlays` has lists of shapes to paint over the volume, up to NULL. */
bool mcx_translate_painted(Draft *draft, Tree *json, Node *root, const Node *const *overlays);

/* In inp.c. MCX's older input has the ending of MMC's, but its seventh line is the grid's x axis. */
bool is_mcx_inp(const char *text, size_t size);
bool mcx_read_inp(Draft *draft, const char *text, size_t size);

#endif
