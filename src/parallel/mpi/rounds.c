#include "parallel/mpi/rounds.h"

#include "base/clock.h"

#include <stdlib.h>
#include <string.h>

/* A rank that has missed more of the log than this cannot come back. */
enum { MOST_LOG_BYTES = 256 << 20 };

/* The note of a vote or a verdict. A failure's body is its error. Only a vote that WANTS rank 0's bytes gets
 * them. */
typedef enum { AGREED, WANTS, AGREED_BY_ALL, FAILED, FORGOTTEN } Decision;

typedef struct Verdict {
    struct Verdict *next;
    uint64_t round;
    Decision decision;
    size_t size;
    char bytes[];
} Verdict;

/* Rank 0's, under the communicator's lock. */
typedef struct Rounds {
    uint64_t *voted;    /* by rank: 1 + the last round that it voted in */
    Verdict **last_got; /* by rank: where in the log it is, while it catches up */
    bool *wants;        /* by rank: in that round */
    uint32_t first_failed;
    TurbidError failure; /* that rank's */
    Verdict *oldest, *newest;
    size_t log_bytes;
} Rounds;

bool rounds_open(Communicator *comm) {
    if (comm->rank != 0) return true;
    Rounds *rounds = comm->rounds = calloc(1, sizeof *rounds);
    if (!rounds) return false;
    rounds->voted = calloc(comm->size, sizeof *rounds->voted);
    rounds->last_got = calloc(comm->size, sizeof(Verdict *));
    rounds->wants = calloc(comm->size, sizeof *rounds->wants);
    rounds->first_failed = comm->size;
    comm->was_reported = calloc(comm->size, sizeof *comm->was_reported);
    return rounds->voted && rounds->wants && rounds->last_got && comm->was_reported;
}

static void trim_log(Rounds *rounds, size_t most_bytes) {
    while (rounds->oldest && rounds->log_bytes > most_bytes) {
        Verdict *oldest = rounds->oldest;
        rounds->oldest = oldest->next;
        rounds->log_bytes -= sizeof *oldest + oldest->size;
        free(oldest);
    }
}

void rounds_close(Communicator *comm) {
    if (!comm->rounds) return;
    trim_log(comm->rounds, 0);
    free(comm->rounds->voted);
    free(comm->rounds->wants);
    free(comm->rounds->last_got);
    free(comm->rounds);
    free(comm->was_reported);
}

static void log_verdict(Rounds *rounds, const Mail *mail) {
    Verdict *verdict = mail->body.size < MOST_LOG_BYTES ? malloc(sizeof *verdict + mail->body.size) : NULL;
    if (!verdict) {
        trim_log(rounds, 0);
        return;
    }
    *verdict = (Verdict){NULL, mail->id, (Decision)mail->note, mail->body.size};
    if (verdict->size) memcpy(verdict->bytes, mail->body.data, verdict->size);
    *(rounds->oldest ? &rounds->newest->next : &rounds->oldest) = verdict;
    rounds->newest = verdict;
    rounds->log_bytes += sizeof *verdict + verdict->size;
    trim_log(rounds, MOST_LOG_BYTES);
}

static void send_verdict(Communicator *comm, Mail verdict) {
    if (verdict.note != FAILED && !comm->rounds->wants[verdict.peer]) verdict.body.size = 0;
    mail_send(comm, verdict);
}

/* The log has no gaps, and a rank votes in every round. */
static void answer_late_vote(Communicator *comm, const Mail *vote) {
    Rounds *rounds = comm->rounds;
    Mail answer = {vote->peer, TAG_VERDICT, vote->id, .note = FORGOTTEN};
    Verdict *verdict = NULL;
    if (rounds->oldest && rounds->oldest->round <= vote->id) {
        Verdict *last = rounds->last_got[vote->peer];
        verdict = last && rounds->oldest->round < vote->id ? last : rounds->oldest;
        while (verdict->round < vote->id) verdict = verdict->next;
        answer.note = verdict->decision;
        answer.body = (Bytes){verdict->bytes, verdict->size};
    }
    rounds->last_got[vote->peer] = verdict;
    send_verdict(comm, answer);
}

void round_hear_votes(Communicator *comm) {
    Rounds *rounds = comm->rounds;
    pthread_mutex_lock(&comm->lock);
    for (Mail vote; mail_take(comm, ANY_PEER, TAG_VOTE, ANY_ID, &vote); free(vote.body.data)) {
        rounds->voted[vote.peer] = vote.id + 1;
        rounds->wants[vote.peer] = vote.note == WANTS;
        if (vote.id < comm->round) {
            answer_late_vote(comm, &vote);
            continue;
        }
        rounds->last_got[vote.peer] = NULL;
        if (vote.note != FAILED || vote.peer > rounds->first_failed) continue;
        rounds->first_failed = vote.peer;
        memcpy(&rounds->failure, vote.body.data, sizeof rounds->failure);
    }
    pthread_mutex_unlock(&comm->lock);
}

static bool has_voted(Communicator *comm, uint32_t rank) {
    pthread_mutex_lock(&comm->lock);
    if (comm->rounds->voted[rank] <= comm->round) round_hear_votes(comm);
    const bool has = comm->rounds->voted[rank] > comm->round;
    pthread_mutex_unlock(&comm->lock);
    return has;
}

/* The members of a broken team may be waiting for each other, and then only a verdict sets them free. */
static void await_votes(Communicator *comm) {
    const double start = clock_seconds();
    comm->root_progress = 2 * comm->round + 1;
    for (uint32_t rank = 1; rank < comm->size; rank++)
        while (!comm->is_team_broken && !has_voted(comm, rank) && !gives_up_on(comm, rank))
            wait_a_little(comm, start);
    notice_changes(comm);
}

/* With the lock. */
static bool give_verdict(Communicator *comm, bool ok, Bytes shared, TurbidError *error) {
    Rounds *rounds = comm->rounds;
    if (comm->is_team_broken) {
        ok = fail(error, "a rank that held part of the sums was lost");
    } else if (ok && rounds->first_failed < comm->size) {
        *error = rounds->failure;
        ok = false;
    }
    comm->were_all_present = true;
    for (uint32_t rank = 1; rank < comm->size; rank++)
        comm->were_all_present &= rounds->voted[rank] > comm->round;
    Mail verdict = {0, TAG_VERDICT, comm->round, comm->were_all_present ? AGREED_BY_ALL : AGREED, shared};
    if (!ok) verdict = (Mail){0, TAG_VERDICT, comm->round, FAILED, {error, sizeof *error}};
    if (comm->were_all_present)
        trim_log(rounds, 0);
    else
        log_verdict(rounds, &verdict);
    for (verdict.peer = 1; verdict.peer < comm->size; verdict.peer++)
        if (rounds->voted[verdict.peer] > comm->round) send_verdict(comm, verdict);
    rounds->first_failed = comm->size;
    comm->root_progress = 2 * ++comm->round;
    return ok;
}

static bool lead_round(Communicator *comm, bool ok, Bytes shared, TurbidError *error) {
    await_votes(comm);
    pthread_mutex_lock(&comm->lock);
    ok = give_verdict(comm, ok, shared, error);
    pthread_mutex_unlock(&comm->lock);
    for (const double start = clock_seconds(); mail_is_pending(comm, TAG_VERDICT, comm->round - 1);)
        wait_a_little(comm, start);
    comm->last_status = ok ? TURBID_OK : error->status;
    return ok;
}

static bool follow_round(Communicator *comm, bool ok, Bytes shared, TurbidError *error) {
    if (comm->is_cut_off) return ok && root_is_lost(error);
    mail_send(comm, (Mail){0,
                           TAG_VOTE,
                           comm->round,
                           !ok           ? FAILED
                           : shared.size ? WANTS
                                         : AGREED,
                           {error, ok ? 0 : sizeof *error}});
    Mail verdict;
    for (double start = clock_seconds(); !mail_take(comm, 0, TAG_VERDICT, comm->round, &verdict);) {
        if (comm->is_cut_off) return root_is_lost(error);
        if (answer_call(comm))
            start = clock_seconds();
        else
            wait_a_little(comm, start);
    }
    comm->round++;
    comm->were_all_present = verdict.note == AGREED_BY_ALL;
    if (verdict.note == FAILED) memcpy(error, verdict.body.data, sizeof *error);
    /* A rank cannot follow the others past a step at which it failed while they did without it. */
    else if (!ok || verdict.note == FORGOTTEN || verdict.body.size != shared.size)
        comm->is_cut_off = true;
    else if (shared.size)
        memcpy(shared.data, verdict.body.data, shared.size);
    free(verdict.body.data);
    return verdict.note != FAILED && ok && (!comm->is_cut_off || root_is_lost(error));
}

bool round_decide(Communicator *comm, bool ok, Bytes shared, TurbidError *error) {
    if (comm->size == 1) return ok;
    return comm->rank == 0 ? lead_round(comm, ok, shared, error) : follow_round(comm, ok, shared, error);
}

bool round_is_missed(const Communicator *comm) {
    return comm->is_cut_off || comm->root_progress >= 2 * comm->round + 2;
}

bool comm_is_left_behind(const Communicator *comm) {
    return comm->rank != 0 && comm->root_progress >= 2 * comm->round + 1;
}
