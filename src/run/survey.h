/* Rank 0's list of the shards that any rank sees. Under the checkpoint's path, ranks may see one folder or
 * many. The work on a folder's shards is dealt out among the ranks that see it, and if one of them does not
 * answer, another takes its share.
 *
 * The other ranks must meanwhile wait in a collective call, with their ShardServer started. */
#ifndef TURBID_RUN_SURVEY_H
#define TURBID_RUN_SURVEY_H

#include "run/shard_server.h"

typedef struct FoundShard {
    ShardName name;
    uint32_t folder; /* the lowest rank that sees it */
    bool is_picked;  /* for the next order */
    uint32_t reader; /* the rank that it was last dealt to */
    struct FoundShard *next_dealt;
    /* The rest are known once it is inspected. Until then it is SHARD_GONE. */
    ShardStatus status;
    TurbidError *error; /* if the status has one */
    RangeSet items;
    uint64_t photons, ranks;
    bool is_done, is_added;
} FoundShard;

/* Zeroed, it is empty. */
typedef struct {
    Communicator *comm;
    ShardServer *server; /* rank 0's own */
    const char *path;
    struct Viewer *viewers; /* one for each rank */
    uint32_t ranks;
    FoundShard *shards; /* at first, those of rank 0's folder come before the others */
    size_t count, capacity;
    bool is_in_use; /* a live run, which may be this one, holds a folder with shards */
    bool has_failed;
} Survey;

#define EACH_SHARD(shard, survey)                                                                            \
    for (FoundShard * (shard) = (survey)->shards; (shard) && (shard) < (survey)->shards + (survey)->count;   \
         (shard)++)

/* Those that return a bool fail only if rank 0 cannot do its own part. */

/* Lists the shards. With a `comm` of NULL, only this process looks. Free it also after a failure. */
bool survey_list(Survey *survey, Communicator *comm, ShardServer *server, const char *path,
                 TurbidError *error);
void survey_free(Survey *survey);
/* Adds EARLIER_RESULT to the list, and inspects it. */
bool survey_inspect_result(Survey *survey, TurbidError *error);

/* These three deal with the picked shards, and leave none picked. */
bool survey_inspect(Survey *survey, TurbidError *error);
bool survey_remove(Survey *survey, TurbidError *error);
/* Each rank adds its share to its server's accumulator. The share of one that does not answer is left out.
 * `is_spread` tells whether any but rank 0 got a share. */
bool survey_add(Survey *survey, bool *is_spread, TurbidError *error);

/* Whether a rank that still gets orders sees the shard. */
bool survey_reaches(const Survey *survey, const FoundShard *shard);
/* The rank gets no more orders. */
void survey_leave_out(Survey *survey, uint32_t rank);

/* Copies a shard and its records into rank 0's folder. The caller removes the copy, even if this fails. */
bool survey_copy(Survey *survey, FoundShard *shard, ShardName *copy, TurbidError *error);

#endif
