/* A look-up table of layers' eigenmodes, in memory and, if one is named, in a folder that ranks and later
 * runs share. It treats keys and modes as bytes. Threads may use it at once. */
#ifndef TURBID_RCWA_MODE_TABLE_H
#define TURBID_RCWA_MODE_TABLE_H

#include "base/error.h"
#include "base/warning.h"

#include <stddef.h>
#include <stdint.h>

typedef struct ModeTable ModeTable;

typedef struct {
    const char *folder;    /* NULL for none */
    uint64_t folder_bytes; /* the most that it holds; in a run, 0 stands for 1 GiB */
    uint64_t memory_bytes;
    Warner warner; /* is told of a folder that cannot be used, which costs only time */
    bool is_off;   /* a run then has no table, and solves every layer of every point */
} ModeTableOptions;

/* NULL when memory runs out. */
ModeTable *mode_table_open(ModeTableOptions options);
void mode_table_close(ModeTable *table);

typedef struct {
    const void *key; /* all that the modes depend on */
    size_t key_size;
    void *modes; /* room for them */
    size_t size;
    bool (*solve)(void *context, void *modes, TurbidError *error);
    void *context;
} ModeRequest;

/* Fills in the modes, from the table or else by solving. `table` may be NULL. */
bool mode_table_get(ModeTable *table, const ModeRequest *request, bool *is_reused, TurbidError *error);

#endif
