/* MCX's volumes: the numbers of an .mc2, bare or under a header. */
#ifndef TURBID_FORMATS_MCX_VOLUME_FILE_H
#define TURBID_FORMATS_MCX_VOLUME_FILE_H

#include "formats/export_file.h"
#include "formats/mcx/mc2.h"
#include "formats/mcx/output.h"

extern const Format MCX_VOLUME_FORMATS[MCX_FORMATS];

/* Refuses a volume that the format cannot hold. It reads no bins, so it can come before a run. */
bool mcx_volume_check(const Mc2Tally *mc2, McxFormat format, TurbidError *error);
bool mcx_volume_write(const Mc2Tally *mc2, const McxOutput *output, const char *path, TurbidError *error);

#endif
