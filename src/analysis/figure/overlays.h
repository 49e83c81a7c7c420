/* The parts of gnuplot's script for what is drawn over a map. */
#ifndef TURBID_ANALYSIS_FIGURE_OVERLAYS_H
#define TURBID_ANALYSIS_FIGURE_OVERLAYS_H

#include "analysis/figure/figure.h"

#include <stdio.h>

/* The markers, the labels and the data of the lines, which go before the command `plot`. */
void overlays_define(FILE *script, const Figure *figure);
/* The end of that command's line. `ink` is the outline's colour. */
void overlays_plot(FILE *script, const Figure *figure, const char *ink);

#endif
