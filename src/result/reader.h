/* The inside of a ResultFile, for the files of this folder. */
#ifndef TURBID_RESULT_READER_H
#define TURBID_RESULT_READER_H

#include "h5/container.h"
#include "result/result.h"
#include "scene/shared_table.h"
#include "tally/block_map.h"

#include <limits.h>

struct ResultFile {
    Container container;
    char path[PATH_MAX];
    uint64_t format, points;
    bool is_shard, lacks_volume;
    BlockMap map;
    TableSet tables; /* that its scenes name by their digests */
};

/* Each refuses a file in which something has failed, and blames that part. */
bool intact(const ResultFile *file, const char *part, TurbidError *error);
bool series_intact(const ResultFile *file, const Series *series, TurbidError *error);

#endif
