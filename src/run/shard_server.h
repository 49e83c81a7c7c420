/* What a rank does with the checkpoint's folder, as it sees it, on rank 0's orders. survey.h gives them. */
#ifndef TURBID_RUN_SHARD_SERVER_H
#define TURBID_RUN_SHARD_SERVER_H

#include "parallel/mpi/communicator.h"
#include "run/folder.h"
#include "run/shard.h"

/* In place of a rank: names the earlier result that a run extends. */
#define EARLIER_RESULT (ALL_RANKS - 1)

typedef struct {
    uint32_t rank;
    const RunMetadata *metadata; /* without it, shards are neither inspected nor added */
    const char *result;          /* the path of EARLIER_RESULT */
    Accumulator *accumulator;    /* shards are added to it; NULL at other times */
} ShardServer;

typedef struct {
    ShardName name;
    uint64_t items_hash; /* as for shard_add_if */
} ShardKey;

static inline bool status_has_error(ShardStatus status) {
    return status == SHARD_DAMAGED || status == SHARD_FATAL;
}

/* Until it is stopped, the rank takes orders whenever it waits in a collective call. */
void shard_server_start(ShardServer *server, Communicator *comm);
void shard_server_stop(Communicator *comm);

/* Adds a shard to the server's accumulator, with the records beside it. */
ShardStatus shard_server_add(const ShardServer *server, const char *folder, ShardKey shard,
                             TurbidError *error);

#endif
