/* Messages between any two ranks. Nothing here waits, since a peer may never answer: MPI works on
 * copies, which can be left to it for good. Each message has an id, by which stale ones are told from new. */
#ifndef TURBID_PARALLEL_MPI_MAIL_H
#define TURBID_PARALLEL_MPI_MAIL_H

#include "parallel/mpi/calls.h"

typedef enum {
    TAG_HEARTBEAT = 1,
    TAG_PING, /* a heartbeat from a rank that is cut off, and stays silent */
    TAG_VOTE,
    TAG_VERDICT,
    TAG_SCHEDULER,
    TAG_ORDER,
    TAG_REPORT,
    TAG_BLOCK,
    TAG_CALL,
    TAG_ANSWER,
    TAG_EVENTS
} Tag;

typedef struct {
    uint32_t peer;
    Tag tag;
    uint64_t id;   /* never falls from one message to the next of a peer and tag */
    uint64_t note; /* for the sender's use */
    Bytes body;
} Mail;

enum { MOST_MAIL_BYTES = 1 << 30 };
#define ANY_PEER UINT32_MAX
#define ANY_ID UINT64_MAX

/* Copies the body. If memory runs out, this rank is cut off from the others. */
void mail_send(Communicator *comm, Mail mail);
/* False if no such message has arrived. It drops those with a lower id. The caller frees the body's data. */
bool mail_take(Communicator *comm, uint32_t from, Tag tag, uint64_t id, Mail *mail);
/* Whether such a message is still on its way to a rank that is not silent. A long one moves only while its
 * sender calls one of these functions. */
bool mail_is_pending(Communicator *comm, Tag tag, uint64_t id);
/* Frees the copies of the messages that have been sent. */
static inline void mail_tidy(Communicator *comm) { (void)mail_is_pending(comm, TAG_CALL, ANY_ID); }

#endif
