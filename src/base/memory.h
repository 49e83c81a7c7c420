/* Whether a run fits in memory, asked before it starts: Linux would grant the pages, then kill the process.
 */
#ifndef TURBID_BASE_MEMORY_H
#define TURBID_BASE_MEMORY_H

#include "base/error.h"

#include <stdint.h>

/* The most bytes that one of deflated data can stand for. */
enum { MOST_DEFLATE_RATIO = 1032 };

/* In bytes; UINT64_MAX where there is no limit. */
typedef struct {
    uint64_t machine;       /* available to all its processes */
    uint64_t control_group; /* left to the job's ranks on this machine */
    uint64_t address_space; /* left to this process */
} MemoryRoom;

/* `root` is put before /proc and /sys: "" for this machine. */
MemoryRoom memory_room(const char *root);

/* The address space that each further thread takes. */
uint64_t thread_stack_bytes(void);
/* Under a limit on address space, keeps malloc from reserving 64 MiB for each thread. It changes the whole
 * process, so only turbid_prepare_process calls it. */
void memory_spare_address_space(void);

/* What each of so many ranks on this machine may take. */
uint64_t memory_per_rank(MemoryRoom room, uint32_t ranks);
/* Refuses, stating the need, unless `ranks` processes of `bytes` each fit. */
bool memory_check(MemoryRoom room, uint64_t bytes, uint32_t ranks, TurbidError *error);
/* The same for what one process is about to read from a file. */
bool memory_check_input(uint64_t bytes, TurbidError *error);

typedef struct {
    char text[24];
} ByteText;

/* Such as "2.6 MiB". */
ByteText byte_text(uint64_t bytes);

#endif
