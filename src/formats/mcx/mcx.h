/* The JSON input of MCX; docs/mcx.md gives its meaning in native keys. */
#ifndef TURBID_FORMATS_MCX_MCX_H
#define TURBID_FORMATS_MCX_MCX_H

#include "formats/draft.h"

/* Also takes a native scene that is written in JSON. It may change the tree. */
bool mcx_translate(Draft *draft, Tree *json, Node *root);

#endif
