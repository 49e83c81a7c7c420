/* The HDF5 types of the structs in a result's file. The caller releases each. */
#ifndef TURBID_RESULT_FILE_TYPES_H
#define TURBID_RESULT_FILE_TYPES_H

#include "h5/container.h"
#include "result/summary.h"

Handle field_type(Container *file, FieldType type);
/* That of a StoredSum. */
Handle counter_sum_type(Container *file);
/* That of a SeedRange. A file in which all parts have the same photons leaves the parts out. */
Handle seed_range_type(Container *file, bool with_parts);

#endif
