/* The messages between rank 0's survey and the ranks' shard servers. */
#ifndef TURBID_RUN_SHARD_ORDERS_H
#define TURBID_RUN_SHARD_ORDERS_H

#include "parallel/mpi/calls.h"
#include "run/shard_server.h"

/* Every answer starts with one byte, since an empty one means failure. What follows it is given here. */
typedef enum {
    ORDER_LOOK,    /* the folder_fingerprint */
    ORDER_LIST,    /* a bool that says whether a live run holds the folder, and the names of the shards */
    ORDER_INSPECT, /* a Verdict for each shard */
    ORDER_ADD,     /* the same, but without photons and ranges */
    ORDER_REMOVE,  /* nothing */
    ORDER_READ,    /* up to PIECE_BYTES of one shard, from the offset on */
    ORDER_READ_RECORDS
} OrderKind;
enum { PIECE_BYTES = 1 << 24 };

/* The folder's path follows the shards. */
typedef struct {
    uint64_t kind, offset, count;
    ShardKey shards[];
} Order;

/* The ranges of the shard's items follow, and then a TurbidError if the status comes with one. */
typedef struct {
    uint64_t status, photons, ranks, is_done, ranges;
} Verdict;

/* A Handler, whose context is a ShardServer and whose request is an Order. */
Bytes shard_server_answer(void *server, Bytes order);

#endif
