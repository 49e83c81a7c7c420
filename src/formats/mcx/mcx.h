/* The JSON input of MCX; docs/mcx.md gives its meaning in native keys. */
#ifndef TURBID_FORMATS_MCX_MCX_H
#define TURBID_FORMATS_MCX_MCX_H

#include "formats/draft.h"

bool mcx_read(Draft *draft, const char *text, size_t size);

#endif
