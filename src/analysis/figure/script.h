/* A figure as a script for gnuplot. */
#ifndef TURBID_ANALYSIS_FIGURE_SCRIPT_H
#define TURBID_ANALYSIS_FIGURE_SCRIPT_H

#include "analysis/figure/figure.h"

#include <stdio.h>

/* The gnuplot commands that draw a figure, with its data, for a terminal that is already set. */
void script_write(FILE *script, const Figure *figure);

#endif
