/* Exports a tally at the view's point as a volume. */
#ifndef TURBID_ANALYSIS_VIEW_VOLUME_EXPORT_H
#define TURBID_ANALYSIS_VIEW_VOLUME_EXPORT_H

#include "analysis/view/view.h"

bool nifti_export(View *view, const char *path, TurbidError *error);
bool mc2_export(View *view, const char *path, TurbidError *error);

#endif
