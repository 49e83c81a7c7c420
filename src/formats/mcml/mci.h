/* The input of MCML 1.x and MCML 2; docs/mcml.md gives its meaning in native keys. */
#ifndef TURBID_FORMATS_MCML_MCI_H
#define TURBID_FORMATS_MCML_MCI_H

#include "formats/draft.h"

/* Finishes one draft for each run. */
bool mcml_read(Draft *draft, const char *text, size_t size);

#endif
