#include "parallel/mpi/exchange.h"

#include "base/clock.h"
#include "parallel/mpi/rounds.h"

#include <stdlib.h>
#include <string.h>

enum { ALL_BUCKETS = 1 << 19, LEAST_BUCKET = 256 };

static uint32_t capacity_for(uint32_t ranks) {
    return ALL_BUCKETS / ranks > LEAST_BUCKET ? ALL_BUCKETS / ranks : LEAST_BUCKET;
}

/* The buckets, and their copies on the way out and in. */
uint64_t exchange_bytes(uint32_t ranks) { return 3 * sizeof(Event) * ranks * capacity_for(ranks); }

bool exchange_create(Exchange *exchange, Communicator *comm, TurbidError *error) {
    const uint32_t ranks = comm->team.size;
    *exchange = (Exchange){.comm = comm,
                           .ranks = ranks,
                           .capacity = capacity_for(ranks),
                           .buckets = calloc((size_t)ranks * capacity_for(ranks), sizeof(Event)),
                           .lengths = calloc(ranks, sizeof(uint32_t)),
                           .awaited = calloc(ranks, sizeof(uint32_t))};
    return (exchange->buckets && exchange->lengths && exchange->awaited) ||
           fail(error, "out of memory for the events");
}

void exchange_free(Exchange *exchange) {
    free(exchange->buckets);
    free(exchange->lengths);
    free(exchange->awaited);
    *exchange = (Exchange){0};
}

/* Each member starts with the one after it, so that they do not all send to one at once. Its own comes last.
 */
static void send_buckets(Exchange *exchange, uint32_t flags) {
    const Team *team = &exchange->comm->team;
    for (uint32_t turn = 1; turn <= team->size; turn++) {
        const uint32_t place = (team->place + turn) % team->size, count = exchange->lengths[place];
        Event *events = exchange->buckets + (size_t)place * exchange->capacity;
        exchange->awaited[turn - 1] = team->ranks[place];
        if (place == team->place)
            exchange->receive(exchange->receiver, events, count);
        else
            mail_send(
                exchange->comm,
                (Mail){
                    team->ranks[place], TAG_EVENTS, exchange->id, flags, {events, count * sizeof *events}});
    }
}

static uint32_t receive_buckets(Exchange *exchange, uint32_t flags) {
    Communicator *comm = exchange->comm;
    uint32_t count = exchange->ranks - 1;
    uint64_t sent_by = comm->looks;
    for (double start = clock_seconds(); exchange->ranks > 1; wait_a_little(comm, start)) {
        for (uint32_t i = count; i-- > 0;) {
            Mail mail;
            if (!mail_take(comm, exchange->awaited[i], TAG_EVENTS, exchange->id, &mail)) continue;
            exchange->receive(exchange->receiver, mail.body.data, mail.body.size / sizeof(Event));
            free(mail.body.data);
            flags |= (uint32_t)mail.note;
            exchange->awaited[i] = exchange->awaited[--count];
            start = clock_seconds();
        }
        if (!mail_is_pending(comm, TAG_EVENTS, exchange->id) && !count) break;
        /* Once rank 0 has heard from all, a member that still waits cannot reach some other, and drops out.
         */
        if (comm->root_exchange < exchange->id) sent_by = comm->looks;
        if (is_out_of_patience(comm, sent_by)) comm->is_cut_off = true;
        exchange->is_broken =
            comm->rank == 0 ? comm->is_team_broken || comm->is_cut_off : round_is_missed(comm);
        if (exchange->is_broken) break;
    }
    return flags;
}

uint32_t exchange_round(Exchange *exchange, uint32_t flags) {
    const uint64_t first_id = exchange->comm->round << 28;
    exchange->id = exchange->id < first_id ? first_id : exchange->id + 1;
    if (!exchange->is_broken) {
        send_buckets(exchange, flags);
        flags = receive_buckets(exchange, flags);
        if (exchange->comm->rank == 0 && !exchange->is_broken) exchange->comm->root_exchange = exchange->id;
    }
    memset(exchange->lengths, 0, exchange->ranks * sizeof *exchange->lengths);
    return flags;
}
