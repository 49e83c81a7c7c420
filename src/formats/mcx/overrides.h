/* MCX's flags as changes to the keys of its input. */
#ifndef TURBID_FORMATS_MCX_OVERRIDES_H
#define TURBID_FORMATS_MCX_OVERRIDES_H

#include "formats/mcx/flags.h"
#include "formats/mcx/json.h"

/* --json wins over the file, and the other flags over both. `overlays` gets the lists of shapes to paint over
 * the volume, and a NULL. They live in `json`. */
bool mcx_override(Draft *draft, const McxFlags *flags, Tree *json, Node *root, const Node *overlays[3]);

#endif
