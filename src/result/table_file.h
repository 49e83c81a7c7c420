/* A table of blocks as the datasets blocks, points and quanta of the group /exact. */
#ifndef TURBID_RESULT_TABLE_FILE_H
#define TURBID_RESULT_TABLE_FILE_H

#include "h5/container.h"
#include "tally/block_table.h"

void block_table_write(Container *file, Handle group, const BlockTable *table);
/* The caller frees the table, also after a failure. */
void block_table_read(Container *file, BlockTable *table);

#endif
