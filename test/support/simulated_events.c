#include "support/simulated_events.h"

#include <stdlib.h>

static bool precedes(const Event *a, const Event *b) {
    return a->time < b->time || (a->time == b->time && a->serial < b->serial);
}

static void sift_up(EventQueue *queue, size_t hole, const Event *event) {
    for (; hole && precedes(event, &queue->events[(hole - 1) / 2]); hole = (hole - 1) / 2)
        queue->events[hole] = queue->events[(hole - 1) / 2];
    queue->events[hole] = *event;
}

void event_queue_add(EventQueue *queue, Event event) {
    if (queue->count == queue->capacity) {
        queue->capacity = 2 * queue->capacity + 64;
        queue->events = reallocarray(queue->events, queue->capacity, sizeof event);
        if (!queue->events) abort();
    }
    event.serial = queue->added++;
    sift_up(queue, queue->count++, &event);
}

Event event_queue_take(EventQueue *queue) {
    Event *events = queue->events;
    const Event first = events[0], last = events[--queue->count];
    size_t hole = 0;
    for (size_t child = 1; child < queue->count; hole = child, child = 2 * child + 1) {
        child += child + 1 < queue->count && precedes(&events[child + 1], &events[child]);
        events[hole] = events[child];
    }
    sift_up(queue, hole, &last);
    return first;
}
