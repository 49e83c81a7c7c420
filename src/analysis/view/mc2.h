/* MCX's .mc2: bare float32 with x fastest, then y, z, time and source. docs/mcx.md gives the units. */
#ifndef TURBID_ANALYSIS_VIEW_MC2_H
#define TURBID_ANALYSIS_VIEW_MC2_H

#include "analysis/view/format.h"
#include "analysis/view/view.h"

extern const Format FORMAT_MC2;

bool mc2_write(View *view, const char *path, TurbidError *error);

#endif
