/* The inside of a ResultFile, and what the readers and writers of this folder share. */
#ifndef TURBID_RESULT_FILE_H
#define TURBID_RESULT_FILE_H

#include "h5/container.h"
#include "result/result.h"
#include "scene/table_set.h"
#include "tally/block_map.h"

#include <limits.h>

typedef enum { ROLE_RESULT, ROLE_SHARD } FileRole;

struct ResultFile {
    Container container;
    char path[PATH_MAX];
    uint64_t format, points, first_photon;
    uint64_t most_elements; /* that an array of its problem can have; set by result_verify */
    FileRole role;
    bool lacks_volume;
    BlockMap map;
    TableSet tables; /* that its scenes name by their digests */
};

/* Refuses a file in which something has failed, and blames that part. */
bool intact(const ResultFile *file, const char *part, TurbidError *error);
/* Tests the checksums of a group or dataset, which a refusal calls `part`. */
bool verify_part(ResultFile *file, const char *path, const char *part, TurbidError *error);

/* A dataset of `count` values. Releases the type. */
void write_list(Container *file, Handle parent, const char *name, Handle type, uint64_t count,
                const void *values, bool compress);
/* A dataset of one text, at the root. NULL, for a lack of memory, fails the file. */
void write_problem_text(Container *file, const char *name, const char *text);

#endif
