#include "run/survey.h"

#include "run/shard_orders.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A rank. Those that see one folder form a ring. */
typedef struct Viewer {
    uint64_t fingerprint;
    uint32_t folder, next;
    bool is_left_out;
    /* Of the first in a ring, for all of it: */
    uint32_t turn, present;
    bool is_listed;
    /* For the order under way: */
    bool is_called;
    Call call;
    FoundShard *share, *last_dealt;
} Viewer;

/* An order to some ranks, and what to do with each one's answer. */
typedef struct Errand {
    OrderKind kind;
    void (*take)(Survey *survey, uint32_t rank, FILE *answer, struct Errand *errand);
    bool pins_items; /* a shard is not added if its items have changed */
    uint64_t offset; /* for reading, as is `copy` */
    FILE *copy;
} Errand;

void survey_free(Survey *survey) {
    EACH_SHARD (shard, survey) {
        range_set_free(&shard->items);
        free(shard->error);
    }
    free(survey->shards);
    free(survey->viewers);
    *survey = (Survey){0};
}

void survey_leave_out(Survey *survey, uint32_t rank) {
    Viewer *viewer = &survey->viewers[rank];
    if (!viewer->is_left_out) survey->viewers[viewer->folder].present--;
    viewer->is_left_out = true;
    survey->has_failed |= rank == 0;
}

bool survey_reaches(const Survey *survey, const FoundShard *shard) {
    return survey->viewers[shard->folder].present > 0;
}

static bool check(const Survey *survey, TurbidError *error) {
    return !survey->has_failed ||
           fail(error, "cannot read the checkpoint %s: %s", survey->path, strerror(errno));
}

/* Empty if memory runs out. */
static Bytes write_order(const Survey *survey, const Errand *errand, const FoundShard *share) {
    size_t count = 0;
    for (const FoundShard *shard = share; shard; shard = shard->next_dealt) count++;
    const size_t path_size = strlen(survey->path) + 1,
                 size = sizeof(Order) + count * sizeof(ShardKey) + path_size;
    Order *order = malloc(size);
    if (!order) return (Bytes){0};
    *order = (Order){errand->kind, errand->offset, count};
    ShardKey *key = order->shards;
    for (const FoundShard *shard = share; shard; shard = shard->next_dealt)
        *key++ = (ShardKey){shard->name, errand->pins_items ? shard_items_hash(&shard->items) : 0};
    memcpy(key, survey->path, path_size);
    return (Bytes){order, size};
}

static void take_answer(Survey *survey, uint32_t rank, Bytes answer, Errand *errand) {
    FILE *stream = answer.size ? fmemopen(answer.data, answer.size, "rb") : NULL;
    if (stream && fgetc(stream) != EOF)
        errand->take(survey, rank, stream, errand);
    else
        survey_leave_out(survey, rank);
    if (stream) fclose(stream);
    free(answer.data);
}

/* Rank 0 does its own part while the others do theirs. */
static void call_ranks(Survey *survey, Errand *errand) {
    for (uint32_t rank = survey->ranks; rank--;) {
        Viewer *viewer = &survey->viewers[rank];
        if (!viewer->is_called) continue;
        const Bytes order = write_order(survey, errand, viewer->share);
        if (!order.size)
            survey->has_failed = true;
        else if (rank != 0)
            viewer->call = comm_call(survey->comm, rank, SERVICE_SHARDS, order);
        else
            take_answer(survey, 0, shard_server_answer(survey->server, order), errand);
        viewer->is_called = order.size && rank != 0;
        free(order.data);
    }
    for (uint32_t rank = 0; rank < survey->ranks; rank++) {
        Viewer *viewer = &survey->viewers[rank];
        Bytes answer;
        if (viewer->is_called)
            take_answer(survey, rank, comm_answer(survey->comm, viewer->call, &answer) ? answer : (Bytes){0},
                        errand);
        viewer->is_called = false;
        viewer->share = NULL;
    }
}

/* The next of those that see the folder. One must be present. */
static uint32_t take_turn(Survey *survey, uint32_t folder) {
    Viewer *viewers = survey->viewers;
    uint32_t rank = viewers[folder].turn;
    while (viewers[rank].is_left_out) rank = viewers[rank].next;
    viewers[folder].turn = viewers[rank].next;
    return rank;
}

/* Listing. */

static void take_fingerprint(Survey *survey, uint32_t rank, FILE *answer, Errand *errand) {
    (void)errand;
    survey->has_failed |= fread(&survey->viewers[rank].fingerprint, sizeof(uint64_t), 1, answer) != 1;
}

static int by_fingerprint(const void *one, const void *other, void *context) {
    const Viewer *viewers = context;
    const uint32_t i = *(const uint32_t *)one, j = *(const uint32_t *)other;
    const uint64_t a = viewers[i].fingerprint, b = viewers[j].fingerprint;
    return a != b ? (a > b) - (a < b) : (i > j) - (i < j);
}

/* A rank that sees no shards stays alone. */
static bool join_rings(Survey *survey) {
    Viewer *viewers = survey->viewers;
    uint32_t *order = calloc(survey->ranks, sizeof *order);
    TRY(order);
    for (uint32_t rank = 0; rank < survey->ranks; rank++) order[rank] = rank;
    qsort_r(order, survey->ranks, sizeof *order, by_fingerprint, viewers);
    for (uint32_t i = 1; i < survey->ranks; i++) {
        Viewer *viewer = &viewers[order[i]], *before = &viewers[order[i - 1]];
        if (!viewer->fingerprint || viewer->fingerprint != before->fingerprint) continue;
        before->next = order[i];
        viewer->folder = viewer->next = before->folder;
        viewer->is_listed = true;
        viewers[viewer->folder].present++;
    }
    free(order);
    return true;
}

static void note_shard(Survey *survey, ShardName name, uint32_t folder) {
    if (survey->count == survey->capacity) {
        FoundShard *grown = reallocarray(survey->shards, 2 * survey->count + 1, sizeof *grown);
        survey->has_failed |= !grown;
        if (!grown) return;
        survey->shards = grown;
        survey->capacity = 2 * survey->count + 1;
    }
    survey->shards[survey->count++] = (FoundShard){name, folder, .status = SHARD_GONE};
}

static void take_names(Survey *survey, uint32_t rank, FILE *answer, Errand *errand) {
    (void)errand;
    const uint32_t folder = survey->viewers[rank].folder;
    survey->viewers[folder].is_listed = true;
    survey->is_in_use |= fgetc(answer) > 0;
    for (ShardName name; fread(&name, sizeof name, 1, answer) == 1;) note_shard(survey, name, folder);
}

/* One rank for each folder that has yet to be listed. */
static bool choose_listers(Survey *survey) {
    bool is_any = false;
    for (uint32_t folder = 0; folder < survey->ranks; folder++) {
        const Viewer *first = &survey->viewers[folder];
        if (!first->fingerprint || first->is_listed || !first->present) continue;
        is_any = survey->viewers[take_turn(survey, folder)].is_called = true;
    }
    return is_any;
}

bool survey_list(Survey *survey, Communicator *comm, ShardServer *server, const char *path,
                 TurbidError *error) {
    const uint32_t ranks = comm ? comm_size(comm) : 1;
    *survey = (Survey){comm, server, path, calloc(ranks, sizeof(Viewer)), .ranks = ranks};
    if (!survey->viewers) return fail(error, "out of memory");
    for (uint32_t rank = 0; rank < ranks; rank++)
        survey->viewers[rank] =
            (Viewer){.folder = rank, .next = rank, .turn = rank, .present = 1, .is_called = true};
    call_ranks(survey, &(Errand){ORDER_LOOK, .take = take_fingerprint});
    if (!join_rings(survey)) return fail(error, "out of memory");
    while (!survey->has_failed && choose_listers(survey))
        call_ranks(survey, &(Errand){ORDER_LIST, .take = take_names});
    return check(survey, error);
}

/* Orders about shards. */

static void deal_to(Survey *survey, uint32_t rank, FoundShard *shard) {
    Viewer *viewer = &survey->viewers[rank];
    *(viewer->share ? &viewer->last_dealt->next_dealt : &viewer->share) = shard;
    viewer->last_dealt = shard;
    viewer->is_called = true;
    shard->next_dealt = NULL;
    shard->reader = rank;
}

/* Deals out the picked shards, and tells whether there were any. Rank 0 gets the first of its folder. */
static bool deal(Survey *survey) {
    bool is_any = false;
    survey->viewers->turn = 0;
    EACH_SHARD (shard, survey) {
        shard->is_picked &= survey_reaches(survey, shard) && !survey->has_failed;
        if (!shard->is_picked) continue;
        deal_to(survey, shard->name.rank == EARLIER_RESULT ? 0 : take_turn(survey, shard->folder), shard);
        is_any = true;
    }
    return is_any;
}

static bool read_verdict(FoundShard *shard, OrderKind kind, FILE *answer) {
    Verdict verdict = {.status = SHARD_GONE};
    TRY(kind == ORDER_REMOVE || fread(&verdict, sizeof verdict, 1, answer) == 1);
    shard->status = (ShardStatus)verdict.status;
    shard->is_added = kind == ORDER_ADD && shard->status == SHARD_GOOD;
    if (kind == ORDER_INSPECT) {
        shard->photons = verdict.photons;
        shard->ranks = verdict.ranks;
        shard->is_done = verdict.is_done;
    }
    for (Range range; verdict.ranges--;)
        TRY(fread(&range, sizeof range, 1, answer) == 1 && range_set_add(&shard->items, range));
    if (!status_has_error(shard->status)) return true;
    if (!shard->error) shard->error = malloc(sizeof *shard->error);
    return shard->error && fread(shard->error, sizeof *shard->error, 1, answer) == 1;
}

static void take_verdicts(Survey *survey, uint32_t rank, FILE *answer, Errand *errand) {
    for (FoundShard *shard = survey->viewers[rank].share; shard; shard = shard->next_dealt) {
        survey->has_failed |= !read_verdict(shard, errand->kind, answer);
        shard->is_picked = false;
    }
}

static bool order_until_done(Survey *survey, OrderKind kind, TurbidError *error) {
    while (deal(survey)) call_ranks(survey, &(Errand){kind, .take = take_verdicts});
    return check(survey, error);
}

bool survey_inspect(Survey *survey, TurbidError *error) {
    return order_until_done(survey, ORDER_INSPECT, error);
}

bool survey_inspect_result(Survey *survey, TurbidError *error) {
    note_shard(survey, (ShardName){.rank = EARLIER_RESULT}, 0);
    TRY(check(survey, error));
    survey->shards[survey->count - 1].is_picked = true;
    return survey_inspect(survey, error);
}

bool survey_remove(Survey *survey, TurbidError *error) {
    return order_until_done(survey, ORDER_REMOVE, error);
}

/* A silent rank may still be saving. Where several ranks add, none could tell that a shard had grown into
 * another's. */
bool survey_add(Survey *survey, bool *is_spread, TurbidError *error) {
    deal(survey);
    EACH_SHARD (shard, survey) *is_spread |= shard->is_picked && shard->reader != 0;
    call_ranks(survey, &(Errand){ORDER_ADD, take_verdicts, .pins_items = *is_spread});
    EACH_SHARD (shard, survey) shard->is_picked = false;
    return check(survey, error);
}

/* Copying. */

static void take_piece(Survey *survey, uint32_t rank, FILE *answer, Errand *errand) {
    (void)survey, (void)rank;
    char bytes[BUFSIZ];
    for (size_t size; (size = fread(bytes, 1, sizeof bytes, answer)); errand->offset += size)
        fwrite(bytes, 1, size, errand->copy);
}

/* If the file changes on the way, or its readers are lost, the copy fails its checksums. */
static bool copy_file(Survey *survey, FoundShard *shard, OrderKind kind, Path path) {
    const int file = open(path.text, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    Errand errand = {kind, take_piece, .copy = file < 0 ? NULL : fdopen(file, "wb")};
    if (!errand.copy && file >= 0) close(file);
    TRY(errand.copy);
    for (bool has_more = true; has_more && survey_reaches(survey, shard) && !ferror(errand.copy);) {
        const uint64_t start = errand.offset;
        deal_to(survey, take_turn(survey, shard->folder), shard);
        call_ranks(survey, &errand);
        has_more = errand.offset == start + PIECE_BYTES || survey->viewers[shard->reader].is_left_out;
    }
    const bool is_written = !ferror(errand.copy);
    return fclose(errand.copy) == 0 && is_written;
}

bool survey_copy(Survey *survey, FoundShard *shard, ShardName *copy, TurbidError *error) {
    const char *folder = survey->path;
    *copy = (ShardName){.run = shard->name.run, .pass = COPIED};
    return (folder_make_for_a_while(folder) &&
            copy_file(survey, shard, ORDER_READ, shard_path(folder, *copy)) &&
            copy_file(survey, shard, ORDER_READ_RECORDS, shard_file(folder, *copy, RECORDS_SUFFIX))) ||
           fail(error, "cannot copy %s from another host: %s", shard_path(folder, shard->name).text,
                strerror(errno));
}
