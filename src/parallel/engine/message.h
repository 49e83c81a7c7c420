/* What the scheduler on rank 0 and the local scheduler of each rank tell each other. Between two of them,
 * messages arrive in the order sent. */
#ifndef TURBID_PARALLEL_ENGINE_MESSAGE_H
#define TURBID_PARALLEL_ENGINE_MESSAGE_H

#include "base/range.h"

typedef enum {
    /* From a rank. Each carries its count of items folded. */
    MESSAGE_STATUS,
    MESSAGE_REQUEST,           /* a thread has nothing to do */
    MESSAGE_RELEASE,           /* the rank gives back this part of its lease */
    MESSAGE_STRAGGLING,        /* this batch is slow: the rank goes on, but will claim it before folding */
    MESSAGE_BACKUP_STRAGGLING, /* its backup of this batch is slow too */
    MESSAGE_CLAIM,             /* it has finished a batch that others may also run, and asks to fold it */
    MESSAGE_STOP,              /* the run is to end early */
    MESSAGE_GOODBYE,           /* its last message */
    /* From the scheduler. */
    MESSAGE_LEASE,  /* the range is the rank's to run and fold */
    MESSAGE_REVOKE, /* others are idle: release what has not started, and report what is slow */
    MESSAGE_BACKUP, /* run this batch too, which is slow on another rank */
    MESSAGE_GRANT,  /* the rank's claim came first */
    MESSAGE_DROP,   /* another's did */
    MESSAGE_HALT,   /* the last message in a run that ends early */
    MESSAGE_FINISH  /* the last message otherwise */
} MessageKind;

typedef struct {
    uint32_t kind; /* a MessageKind */
    uint32_t rank; /* that sends it to the scheduler, or that it is for */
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
