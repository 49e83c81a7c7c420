/* Each writes a view to a file in one format. */
#ifndef TURBID_ANALYSIS_EXPORT_WRITERS_H
#define TURBID_ANALYSIS_EXPORT_WRITERS_H

#include "analysis/view/orders_view.h"
#include "analysis/view/summary_view.h"
#include "analysis/view/view.h"
#include "formats/export_file.h"

/* A header with units, then a row per bin in C order: its swept values, its centre on each axis, mean and
 * standard error. An element has its number, centre, volume and label. */
bool csv_export(View *view, const char *path, TurbidError *error);
/* These take only the view's point. */
bool nifti_export(View *view, const char *path, TurbidError *error);
bool vtu_export(View *view, const char *path, TurbidError *error);
/* One of MCX's volumes other than .nii, by the end of `path`. */
bool mcx_volume_export(View *view, const char *path, TurbidError *error);
/* For a BinReader. */
bool read_view_mean(void *view, uint64_t bin, double *mean, TurbidError *error);

/* Whether it ends as one of MCX's files of detected photons does. */
bool names_mcx_photons(const char *path);
/* All the records, with every column and their seeds. */
bool mcx_photons_export(const ResultSource *source, const ViewOptions *options, const char *path,
                        TurbidError *error);

/* A row for each point and order, with the point's totals. */
bool orders_csv_export(OrdersView *view, const char *path, TurbidError *error);

extern const Format FORMAT_CSV;
bool summary_csv_export(SummaryView *view, const char *path, TurbidError *error);

#endif
