#ifndef TURBID_ANALYSIS_VIEW_NIFTI_H
#define TURBID_ANALYSIS_VIEW_NIFTI_H

#include "analysis/view/view.h"

bool is_nifti_name(const char *path);
/* The means of a tally in x, y and z, as NIfTI-1 in single precision, with time and sources as the fourth and
 * fifth axes. */
bool nifti_export(View *view, const char *path, TurbidError *error);

#endif
