#include "parallel/mpi/transfer.h"

#include "base/clock.h"
#include "parallel/mpi/planner.h"
#include "parallel/mpi/rounds.h"

#include <stdlib.h>
#include <string.h>

enum { BLOCK_BYTES = 1 << 20 };
/* The note of a report. */
typedef enum { IS_READY, HAS_ALL, HAS_NOTHING } Report;

/* One rank's part in a tree. Rank 0 also directs it. */
struct Transfer {
    Communicator *comm;
    const Payload *payload;
    bool has_received;

    bool has_next; /* an order waits */
    Order next, order;
    uint64_t next_id, id; /* of their blocks */
    char *outgoing;       /* room for a block */
    Bytes block;
    size_t used;

    Planner planner;
    uint64_t changes_seen;
};

static void give_order(Transfer *transfer, Order order, uint64_t id) {
    Communicator *comm = transfer->comm;
    if (order.rank != 0) {
        mail_send(comm, (Mail){order.rank, TAG_ORDER, comm->round, id, {&order, sizeof order}});
    } else if (order.kind == ORDER_CANCEL && transfer->has_next) { /* before it has begun to receive */
        transfer->next = order;
        planner_report(&transfer->planner, 0, false);
    } else {
        transfer->has_next = true;
        transfer->next = order;
        transfer->next_id = id;
    }
}

static void direct(Transfer *transfer) {
    Communicator *comm = transfer->comm;
    Planner *planner = &transfer->planner;
    for (Mail mail; mail_take(comm, ANY_PEER, TAG_REPORT, comm->round, &mail); free(mail.body.data)) {
        if (mail.note == IS_READY)
            planner_join(planner, mail.peer);
        else
            planner_report(planner, mail.peer, mail.note == HAS_ALL);
    }
    const uint64_t changes = comm_changes(comm) + 1;
    Order cancel;
    for (uint32_t rank = 1; changes != transfer->changes_seen && rank < comm->size; rank++)
        if (gives_up_on(comm, rank) && planner_lose(planner, rank, &cancel)) give_order(transfer, cancel, 0);
    transfer->changes_seen = changes;
    for (uint32_t sender, receiver; planner_pair(planner, &sender, &receiver);) {
        give_order(transfer, (Order){sender, ORDER_SEND, receiver}, ++comm->serial);
        give_order(transfer, (Order){receiver, ORDER_RECEIVE, sender}, comm->serial);
    }
    if (planner_is_done(planner) || comm->is_cut_off) give_order(transfer, (Order){.kind = ORDER_END}, 0);
}

static bool has_order(Transfer *transfer) {
    Communicator *comm = transfer->comm;
    Mail mail;
    if (comm->rank == 0) {
        direct(transfer);
    } else if (!transfer->has_next && mail_take(comm, 0, TAG_ORDER, comm->round, &mail)) {
        memcpy(&transfer->next, mail.body.data, sizeof transfer->next);
        free(mail.body.data);
        transfer->next_id = mail.note;
        transfer->has_next = true;
    } else if (!transfer->has_next && (comm_is_left_behind(comm) || comm->is_cut_off)) {
        transfer->next.kind = ORDER_END;
        transfer->has_next = true;
    }
    return transfer->has_next;
}

static bool await_sent(Transfer *transfer) {
    for (const double start = clock_seconds(); !has_order(transfer); wait_a_little(transfer->comm, start))
        if (!mail_is_pending(transfer->comm, TAG_BLOCK, transfer->id)) return true;
    return false;
}

/* One block travels while the next is filled. */
static bool send_block(Transfer *transfer) {
    TRY(await_sent(transfer) && !comm_is_silent(transfer->comm, transfer->order.peer));
    mail_send(transfer->comm,
              (Mail){transfer->order.peer, TAG_BLOCK, transfer->id, 0, {transfer->outgoing, transfer->used}});
    transfer->used = 0;
    return true;
}

/* Two ranks that both reach rank 0 may still not reach each other, so it does not wait for ever. */
static bool receive_block(Transfer *transfer) {
    Communicator *comm = transfer->comm;
    free(transfer->block.data);
    transfer->block = (Bytes){0};
    transfer->used = 0;
    Mail mail;
    const uint64_t looks = comm->looks;
    for (const double start = clock_seconds(); !has_order(transfer); wait_a_little(comm, start)) {
        if (mail_take(comm, transfer->order.peer, TAG_BLOCK, transfer->id, &mail)) {
            transfer->block = mail.body;
            return true;
        }
        if (is_out_of_patience(comm, looks)) break;
    }
    return false;
}

bool transfer_bytes(Transfer *transfer, void *bytes, size_t size) {
    const bool sends = transfer->order.kind == ORDER_SEND;
    for (size_t done = 0; done < size;) {
        if (transfer->used == (sends ? BLOCK_BYTES : transfer->block.size))
            TRY(sends ? send_block(transfer) : receive_block(transfer));
        const size_t room = (sends ? BLOCK_BYTES : transfer->block.size) - transfer->used;
        const size_t count = size - done < room ? size - done : room;
        if (sends)
            memcpy(transfer->outgoing + transfer->used, (char *)bytes + done, count);
        else
            memcpy((char *)bytes + done, (char *)transfer->block.data + transfer->used, count);
        transfer->used += count;
        done += count;
    }
    return true;
}

static void report(Transfer *transfer, Report news) {
    Communicator *comm = transfer->comm;
    if (comm->rank != 0)
        mail_send(comm, (Mail){0, TAG_REPORT, comm->round, .note = news});
    else if (news != IS_READY)
        planner_report(&transfer->planner, 0, news == HAS_ALL);
}

static void carry_out(Transfer *transfer) {
    const Payload *payload = transfer->payload;
    transfer->used = 0;
    if (transfer->order.kind == ORDER_SEND) {
        if (payload->send(payload->context, transfer) && send_block(transfer)) await_sent(transfer);
    } else if (transfer->order.kind == ORDER_RECEIVE) {
        transfer->has_received = payload->receive(payload->context, transfer);
        free(transfer->block.data);
        transfer->block = (Bytes){0};
        /* Rank 0 may have told itself to cancel. */
        if (transfer->comm->rank == 0) transfer->has_next = false;
        report(transfer, transfer->has_received ? HAS_ALL : HAS_NOTHING);
    }
}

static void follow_orders(Transfer *transfer) {
    Communicator *comm = transfer->comm;
    for (report(transfer, IS_READY); transfer->order.kind != ORDER_END; carry_out(transfer)) {
        for (const double start = clock_seconds(); !has_order(transfer);) wait_a_little(comm, start);
        transfer->order = transfer->next;
        transfer->id = transfer->next_id;
        transfer->has_next = false;
    }
    for (uint32_t rank = 1; comm->rank == 0 && rank < comm->size; rank++)
        if (!comm_is_silent(comm, rank)) give_order(transfer, (Order){rank, ORDER_END, 0}, 0);
}

/* The round before it gives its messages an id of their own. The caller's round after it sees the last ones
 * off. */
static bool run_tree(Transfer *transfer, bool spreads, TurbidError *error) {
    Communicator *comm = transfer->comm;
    transfer->outgoing = malloc(BLOCK_BYTES);
    const bool has_room =
        transfer->outgoing && (comm->rank != 0 || planner_create(&transfer->planner, comm->size, spreads));
    const bool ok = comm_agree(comm, has_room || fail(error, "out of memory"), error) && has_room;
    if (ok) follow_orders(transfer);
    free(transfer->outgoing);
    planner_free(&transfer->planner);
    return ok;
}

bool comm_merge(Communicator *comm, const Payload *payload, TurbidError *error) {
    Transfer transfer = {.comm = comm, .payload = payload};
    return comm->size == 1 || (run_tree(&transfer, false, error) && comm_agree(comm, true, error));
}

static bool move_bytes(void *bytes, Transfer *transfer) {
    return transfer_bytes(transfer, ((Bytes *)bytes)->data, ((Bytes *)bytes)->size);
}

bool comm_spread(Communicator *comm, Bytes bytes, TurbidError *error) {
    if (comm->size == 1) return true;
    const Payload payload = {&bytes, move_bytes, move_bytes};
    Transfer transfer = {.comm = comm, .payload = &payload};
    TRY(run_tree(&transfer, true, error));
    const bool is_left_out = comm->rank == 0 ? bytes.size > MOST_MAIL_BYTES : transfer.has_received;
    return round_decide(comm, true, is_left_out ? (Bytes){0} : bytes, error);
}
