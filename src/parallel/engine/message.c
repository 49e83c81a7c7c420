#include "parallel/engine/message.h"

#include <stdlib.h>

void outbox_put(Outbox *outbox, Message message) {
    if (outbox->count == outbox->capacity) {
        const size_t capacity = 2 * outbox->capacity + 4;
        Message *grown = reallocarray(outbox->messages, capacity, sizeof *grown);
        if (!grown) {
            outbox->out_of_memory = true;
            return;
        }
        outbox->messages = grown;
        outbox->capacity = capacity;
    }
    outbox->messages[outbox->count++] = message;
}

bool outbox_take(Outbox *outbox, Message *message) {
    if (outbox_is_empty(outbox)) return false;
    *message = outbox->messages[outbox->taken++];
    if (outbox->taken == outbox->count) outbox->taken = outbox->count = 0;
    return true;
}

void outbox_free(Outbox *outbox) {
    free(outbox->messages);
    *outbox = (Outbox){0};
}
