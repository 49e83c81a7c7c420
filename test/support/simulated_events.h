/* The events of a simulation that are still to come: earliest first, and in the order added if at one time.
 */
#ifndef TURBID_TEST_SIMULATED_EVENTS_H
#define TURBID_TEST_SIMULATED_EVENTS_H

#include "parallel/engine/message.h"

typedef struct {
    double time;
    uint64_t serial;
    uint32_t kind, rank;
    Message message;
    uint64_t pass; /* or transfer, that it belongs to */
} Event;

/* A binary heap. Zeroed, it is empty. */
typedef struct {
    Event *events;
    size_t count, capacity;
    uint64_t added;
} EventQueue;

void event_queue_add(EventQueue *queue, Event event);
Event event_queue_take(EventQueue *queue);

#endif
