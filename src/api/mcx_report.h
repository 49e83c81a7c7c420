/* What `turbid mcx` prints. It has the labels that scripts look for in MCX's output. */
#ifndef TURBID_API_MCX_REPORT_H
#define TURBID_API_MCX_REPORT_H

#include <stdio.h>
#include <turbid/turbid.h>

void mcx_print_version(FILE *stream);
void mcx_print_devices(FILE *stream);
bool mcx_report(TurbidResult *result, const TurbidListener *listener, TurbidError *error);

#endif
