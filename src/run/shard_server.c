#include "run/shard_server.h"

#include "run/saved_records.h"
#include "run/shard_orders.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static Path path_of(const ShardServer *server, const char *folder, ShardName name) {
    if (name.rank != EARLIER_RESULT || !server->result) return shard_path(folder, name);
    Path path;
    snprintf(path.text, sizeof path.text, "%s", server->result);
    return path;
}

static void look(const char *folder, FILE *answer) {
    const uint64_t fingerprint = folder_fingerprint(folder);
    fwrite(&fingerprint, sizeof fingerprint, 1, answer);
}

static bool list(const char *folder, FILE *answer) {
    Listing listing;
    /* A live run may have removed the folder since the look. */
    const bool ok = folder_list(folder, &listing, &(TurbidError){0}) || !folder_exists(folder);
    const bool is_in_use = folder_is_in_use(folder);
    fwrite(&is_in_use, sizeof is_in_use, 1, answer);
    if (listing.count) fwrite(listing.names, sizeof *listing.names, listing.count, answer);
    free(listing.names);
    return ok;
}

/* The same path may name another folder on each host. */
static void write_error(const ShardServer *server, const TurbidError *error, FILE *answer) {
    TurbidError located = *error;
    char host[HOST_NAME_MAX + 1] = "";
    if (server->rank != 0 && gethostname(host, sizeof host - 1) == 0)
        error_set(&located, error->status, "on %s (rank %" PRIu32 "), %s", host, server->rank,
                  error->message);
    fwrite(&located, sizeof located, 1, answer);
}

static void inspect(const ShardServer *server, const char *folder, ShardName name, FILE *answer) {
    Summary summary;
    RangeSet items;
    TurbidError error = {0};
    const ShardStatus status =
        shard_list_items(server->metadata, path_of(server, folder, name).text, &summary, &items, &error);
    const Verdict verdict = {status, summary.photons, summary.ranks, summary_is_done(&summary), items.count};
    fwrite(&verdict, sizeof verdict, 1, answer);
    if (items.count) fwrite(items.ranges, sizeof *items.ranges, items.count, answer);
    if (status_has_error(status)) write_error(server, &error, answer);
    range_set_free(&items);
}

ShardStatus shard_server_add(const ShardServer *server, const char *folder, ShardKey shard,
                             TurbidError *error) {
    const ShardStatus status = shard_add_if(server->metadata, path_of(server, folder, shard.name).text,
                                            shard.items_hash, server->accumulator, error);
    if (status != SHARD_GOOD) return status;
    return records_add(folder, shard.name, server->metadata, &server->accumulator->records, error)
               ? SHARD_GOOD
               : SHARD_FATAL;
}

/* A shard that broke off has spoilt the sums. Rank 0 then fails, and another rank gives up its share. */
static void add(const ShardServer *server, const char *folder, ShardKey shard, FILE *answer) {
    TurbidError error = {0};
    const ShardStatus status = shard_server_add(server, folder, shard, &error);
    fwrite(&(Verdict){.status = status}, sizeof(Verdict), 1, answer);
    if (status_has_error(status)) write_error(server, &error, answer);
    if (status == SHARD_FATAL && server->rank != 0) accumulator_clear(server->accumulator);
}

static bool read_piece(Path path, uint64_t offset, FILE *answer) {
    FILE *file = fopen(path.text, "rbe");
    if (!file) return true; /* as an empty file */
    char *piece = malloc(PIECE_BYTES);
    const bool ok = piece && fseeko(file, (off_t)offset, SEEK_SET) == 0;
    if (ok) fwrite(piece, 1, fread(piece, 1, PIECE_BYTES, file), answer);
    free(piece);
    fclose(file);
    return ok;
}

static bool obey(const ShardServer *server, const Order *order, FILE *answer) {
    const ShardKey *const first = order->shards, *const end = first + order->count;
    const char *folder = (const char *)end;
    switch ((OrderKind)order->kind) {
    case ORDER_LOOK: look(folder, answer); return true;
    case ORDER_LIST: return list(folder, answer);
    case ORDER_INSPECT:
        TRY(server->metadata);
        for (const ShardKey *shard = first; shard < end; shard++)
            inspect(server, folder, shard->name, answer);
        return true;
    case ORDER_ADD:
        TRY(server->accumulator);
        for (const ShardKey *shard = first; shard < end; shard++) add(server, folder, *shard, answer);
        return true;
    case ORDER_REMOVE:
        for (const ShardKey *shard = first; shard < end; shard++) shard_remove(folder, shard->name);
        return true;
    case ORDER_READ: return read_piece(shard_path(folder, first->name), order->offset, answer);
    case ORDER_READ_RECORDS:
        return read_piece(shard_file(folder, first->name, RECORDS_SUFFIX), order->offset, answer);
    }
    return false;
}

Bytes shard_server_answer(void *server, Bytes order) {
    char *bytes = NULL;
    size_t size = 0;
    FILE *answer = open_memstream(&bytes, &size);
    if (!answer) return (Bytes){0};
    const bool ok = fputc(1, answer) != EOF && obey(server, order.data, answer) && !ferror(answer);
    if (fclose(answer) == 0 && ok) return (Bytes){bytes, size};
    free(bytes);
    return (Bytes){0};
}

void shard_server_start(ShardServer *server, Communicator *comm) {
    server->rank = comm_rank(comm);
    comm_serve(comm, SERVICE_SHARDS, shard_server_answer, server);
}

void shard_server_stop(Communicator *comm) { comm_serve(comm, SERVICE_SHARDS, NULL, NULL); }
