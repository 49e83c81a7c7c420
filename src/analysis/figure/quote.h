/* Text in a script for gnuplot, which is to be drawn as it stands. */
#ifndef TURBID_ANALYSIS_FIGURE_QUOTE_H
#define TURBID_ANALYSIS_FIGURE_QUOTE_H

#include "analysis/figure/figure.h"
#include "base/text.h"

#include <stdio.h>

enum { MOST_NAME_BYTES = 49 };

/* Both are for use between double quotes. A format, as of printf, has each % doubled. */
void write_bytes(FILE *script, const char *text, bool is_format);
void write_escaped(FILE *script, const char *text);

/* Likewise, with ^2 and ^3 raised. */
void write_raised(FILE *script, const char *units);

Text shortened(const char *name);
/* The command that labels the axis "x", "y" or "cb". */
void write_label(FILE *script, const char *axis, Label label);

#endif
