/* MMC's tables of text. The first line ends with the count of rows, and each row starts with its number.
 * Messages do not name the file. */
#ifndef TURBID_FORMATS_MMC_DAT_H
#define TURBID_FORMATS_MMC_DAT_H

#include "formats/mesh/rows.h"

/* node_*.dat and elem_*.dat */
bool dat_read_nodes(const char *path, MeshRows *rows);
bool dat_read_elements(const char *path, MeshRows *rows);

/* Is given each row of a prop_*.dat: mua, mus, g and n. */
typedef void (*MediumTaker)(void *context, const double properties[4], uint64_t line);
bool dat_read_media(const char *path, MediumTaker take, void *context, TurbidError *error);

#endif
