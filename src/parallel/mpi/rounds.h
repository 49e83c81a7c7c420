/* How the ranks stay in step, although any but rank 0 may fall silent and come back.
 *
 * Each collective call is a numbered round: the other ranks send rank 0 a vote, and get its verdict. Rank 0
 * does not wait for a silent rank, but logs the verdicts that it misses. A rank that comes back gets those at
 * once, so it takes the same turns through the program as the others did, and catches up.
 *
 * The messages between two rounds have the second one's number as their id. */
#ifndef TURBID_PARALLEL_MPI_ROUNDS_H
#define TURBID_PARALLEL_MPI_ROUNDS_H

#include "parallel/mpi/mail.h"
#include "parallel/mpi/state.h"

/* For a communicator of several ranks. False when memory runs out. */
bool rounds_open(Communicator *comm);
void rounds_close(Communicator *comm);

/* Collective. As comm_agree; if all agree, each rank whose `shared` is not empty gets rank 0's. */
bool round_decide(Communicator *comm, bool ok, Bytes shared, TurbidError *error);
/* On rank 0, on any thread: takes the votes that have come, and answers those that are late. */
void round_hear_votes(Communicator *comm);
/* On another rank: whether rank 0 has given the verdict of the round that this rank has not reached. */
bool round_is_missed(const Communicator *comm);

/* In calls.c. Answers a call from rank 0; false if there was none. */
bool answer_call(Communicator *comm);

/* For a loop that has been waiting since `start`: leaves the core to others once that is long. */
void wait_a_little(Communicator *comm, double start);
/* On rank 0: tells the user of ranks that fell silent or came back. */
void notice_changes(Communicator *comm);
/* On rank 0: whether to stop waiting for a rank. */
bool gives_up_on(Communicator *comm, uint32_t rank);

#endif
