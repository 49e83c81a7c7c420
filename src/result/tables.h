/* The tables that a stored scene names by their digests. */
#ifndef TURBID_RESULT_TABLES_H
#define TURBID_RESULT_TABLES_H

#include "base/error.h"
#include "h5/container.h"
#include "scene/table_set.h"

void tables_write(Container *file, const TableSet *tables, bool compress);
/* Both return false when memory runs out. A table that is missing or damaged fails the container. */
bool tables_read(Container *file, TableSet *tables, TurbidError *error);
bool tables_read_one(Container *file, const char *digest, SharedTable **table, TurbidError *error);
/* The table with that digest in the result at `path`. The caller releases it; NULL on failure. */
SharedTable *table_read_from_result(const char *path, const char *digest, TurbidError *error);

#endif
