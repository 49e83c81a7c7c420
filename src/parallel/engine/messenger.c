/* Carries messages between the scheduler and the members. It has a thread of its own, so that rank 0 answers
 * while it simulates, and it sleeps between looks, because MPI's own waiting would spin on a worker's core.
 */
#include "base/clock.h"
#include "parallel/engine/rank.h"
#include "parallel/mpi/point_to_point.h"

#include <math.h>

static const double SHORTEST_SLEEP = 50e-6, LONGEST_SLEEP = 10e-3, PROGRESS_SECONDS = 0.1;

static void deliver(Rank *rank, const Message *message) {
    if (is_for_scheduler(message)) {
        scheduler_receive(&rank->scheduler, message);
        return;
    }
    pthread_mutex_lock(&rank->lock);
    member_receive(&rank->member, message);
    pthread_cond_broadcast(&rank->for_workers);
    pthread_mutex_unlock(&rank->lock);
}

static bool take_outgoing(Rank *rank, Message *message) {
    if (outbox_take(&rank->scheduler.outbox, message)) return true;
    pthread_mutex_lock(&rank->lock);
    const bool taken = outbox_take(&rank->member.outbox, message);
    pthread_mutex_unlock(&rank->lock);
    return taken;
}

/* Until nothing is left to send or receive. Sets `last_work` if any message was more than a status. */
static bool exchange(Rank *rank, double *last_work, TurbidError *error) {
    for (Message message;;) {
        uint32_t to = comm_rank(rank->comm);
        if (take_outgoing(rank, &message))
            to = is_for_scheduler(&message) ? 0 : message.member;
        else if (!comm_try_receive(rank->comm, &message, sizeof message))
            break;
        if (message.kind != MESSAGE_STATUS) *last_work = clock_seconds();
        if (to == comm_rank(rank->comm))
            deliver(rank, &message);
        else if (!comm_send_nonblocking(rank->comm, to, &message, sizeof message, error))
            return false;
    }
    return !scheduler_failed(&rank->scheduler) || fail(error, "out of memory");
}

static bool notice_losses(Rank *rank, TurbidError *error) {
    while (rank->losses_seen < comm_losses(rank->comm)) {
        if (comm_rank(rank->comm) != 0) return root_is_lost(error);
        scheduler_lose(&rank->scheduler, comm_loss(rank->comm, rank->losses_seen++));
    }
    return true;
}

/* With the lock. A thread saves between its batches. */
static void prepare_save(Rank *rank, double now) {
    if (plan_hears_alarm(rank->plan, &rank->alarms_heard)) {
        if (isfinite(rank->next_save)) rank->next_save = now;
        member_split(&rank->member, now, now);
    } else if (now > rank->next_save) {
        member_split(&rank->member, now - rank->plan->checkpointer->patience, now);
    }
}

/* Returns false once there is nothing more to say or hear. */
static bool rest(Rank *rank, double now, double seconds) {
    pthread_mutex_lock(&rank->lock);
    Member *member = &rank->member;
    if (member->outbox.out_of_memory) rank->failed = !fail(&rank->error, "out of memory");
    if (rank->failed || plan_must_stop(rank->plan, now)) {
        member_stop(member);
        pthread_cond_broadcast(&rank->for_workers);
    }
    prepare_save(rank, now);
    member_tick(member, now);
    const bool goes_on = !rank->failed && (!member->has_left || rank->scheduler.present);
    const struct timespec until = clock_time(now + seconds);
    if (goes_on && outbox_is_empty(&member->outbox))
        pthread_cond_clockwait(&rank->for_messenger, &rank->lock, CLOCK_MONOTONIC, &until);
    pthread_mutex_unlock(&rank->lock);
    return goes_on;
}

void messenger_run(Rank *rank) {
    const EnginePlan *plan = rank->plan;
    double now = clock_seconds(), last_work = now, last_progress = now;
    do {
        TurbidError error;
        if (!notice_losses(rank, &error) || !exchange(rank, &last_work, &error) ||
            !plan_has_memory(plan, &error))
            rank_fail(rank, &error);
        now = clock_seconds();
        if (comm_rank(rank->comm) == 0 && plan->on_progress && now > last_progress + PROGRESS_SECONDS) {
            plan->on_progress(plan->observer, rank->held_before + rank->scheduler.folded);
            last_progress = now;
        }
        /* A request then waits for a small part of the time that the lease before it lasted. */
    } while (rest(rank, now, fmin(fmax((now - last_work) / 16, SHORTEST_SLEEP), LONGEST_SLEEP)));
}
