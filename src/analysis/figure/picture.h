/* Figures as PNG, SVG or PDF files, drawn by gnuplot. */
#ifndef TURBID_ANALYSIS_FIGURE_PICTURE_H
#define TURBID_ANALYSIS_FIGURE_PICTURE_H

#include "analysis/figure/figure.h"
#include "base/error.h"

/* Refuses a name whose extension is that of no picture. */
bool picture_check_name(const char *path, TurbidError *error);
/* In the format that the extension names. It replaces no file but a picture. */
bool picture_write(const Figure *figure, const char *path, TurbidError *error);

#endif
