/* What the scheduler on rank 0 and the member on each rank tell each other. Between two of them, messages
 * arrive in the order sent. */
#ifndef TURBID_PARALLEL_ENGINE_MESSAGE_H
#define TURBID_PARALLEL_ENGINE_MESSAGE_H

#include "base/range.h"

typedef enum {
    /* From a member. Each carries its count of items folded. */
    MESSAGE_STATUS,
    MESSAGE_ASK,     /* a thread has nothing to do */
    MESSAGE_RELEASE, /* it gives up the range */
    MESSAGE_OFFER,   /* the batch is slow: it goes on with it, but will claim it before folding */
    MESSAGE_LAG,     /* its clone is slow too */
    MESSAGE_CLAIM,   /* it has finished an offered or cloned batch */
    MESSAGE_STOP,    /* the run is to end early */
    MESSAGE_GOODBYE, /* its last message */
    /* From the scheduler. */
    MESSAGE_LEASE,  /* the range is the member's to run and fold */
    MESSAGE_RECALL, /* others are idle: release what has not started, and offer what is slow */
    MESSAGE_CLONE,  /* race other members for this batch */
    MESSAGE_GRANT,  /* its claim came first */
    MESSAGE_DROP,   /* another's did */
    MESSAGE_HALT,   /* its last message in a run that ends early */
    MESSAGE_FINISH  /* its last message otherwise */
} MessageKind;

typedef struct {
    uint32_t kind;   /* a MessageKind */
    uint32_t member; /* the rank that sends it to the scheduler, or that it is for */
    Range range;
    uint64_t folded;
} Message;

static inline bool is_for_scheduler(const Message *message) { return message->kind < MESSAGE_LEASE; }

/* Messages not yet sent. Zeroed, it is empty. */
typedef struct {
    Message *messages;
    size_t taken, count, capacity;
    bool out_of_memory; /* one was lost */
} Outbox;

void outbox_put(Outbox *outbox, Message message);
/* The oldest message; false if there is none. */
bool outbox_take(Outbox *outbox, Message *message);
static inline bool outbox_is_empty(const Outbox *outbox) { return outbox->count == 0; }
void outbox_free(Outbox *outbox);

#endif
