#include "h5/backlog.h"

#include "h5/pack.h"

#include <omp.h>
#include <stdlib.h>
#include <string.h>

/* Each takes 2 MB, and more would only wait for the one that fills and stores the chunks. */
enum { MOST_THREADS = 8 };

typedef struct {
    ChunkPlace place;
    uint8_t *bytes; /* the elements, and then their packed form */
    size_t room, packed_length;
} Slot;

typedef struct Backlog {
    Slot slots[MOST_THREADS];
    uint32_t waiting, threads;
} Backlog;

static uint8_t *packed_in(const Slot *slot) { return slot->bytes + slot->place.count * slot->place.size; }

static void store_waiting(Container *file) {
    Backlog *backlog = file->backlog;
#pragma omp parallel for num_threads(backlog->threads) if (backlog->waiting > 1)
    for (uint32_t i = 0; i < backlog->waiting; i++) {
        Slot *slot = &backlog->slots[i];
        slot->packed_length = pack_chunk(slot->bytes, slot->place.count, slot->place.size, packed_in(slot));
    }
    ENTER_HDF5();
    for (uint32_t i = 0; i < backlog->waiting; i++) {
        const Slot *slot = &backlog->slots[i];
        require(file, slot->packed_length > 0);
        if (!file->failed)
            checked(file, H5Dwrite_chunk(slot->place.dataset, H5P_DEFAULT, 0, slot->place.start,
                                         slot->packed_length, packed_in(slot)));
        release(file, slot->place.dataset);
    }
    backlog->waiting = 0;
}

/* A merged result may name more threads than this machine has. */
static Backlog *backlog_create(uint64_t threads) {
    Backlog *backlog = calloc(1, sizeof *backlog);
    if (!backlog) return NULL;
    const int cores = omp_get_num_procs();
    const uint32_t most = cores < MOST_THREADS ? (uint32_t)cores : MOST_THREADS;
    backlog->threads = threads > most ? most : threads ? (uint32_t)threads : 1;
    return backlog;
}

static bool make_room(Slot *slot, size_t room) {
    if (slot->room >= room) return true;
    free(slot->bytes);
    slot->bytes = malloc(room);
    slot->room = slot->bytes ? room : 0;
    return slot->bytes != NULL;
}

static bool retain(hid_t handle) {
    ENTER_HDF5();
    return H5Iinc_ref(handle) >= 0;
}

void backlog_add(Container *file, const ChunkPlace *place, const void *values, size_t count) {
    if (!file->backlog) file->backlog = backlog_create(file->threads);
    Backlog *backlog = file->backlog;
    Slot *slot = backlog ? &backlog->slots[backlog->waiting] : NULL;
    const size_t whole = place->count * place->size, given = count * place->size;
    const bool ok = slot && make_room(slot, whole + packed_bound(whole)) && retain(place->dataset);
    require(file, ok);
    if (!ok) return;
    slot->place = *place;
    memcpy(slot->bytes, values, given);
    memset(slot->bytes + given, 0, whole - given);
    if (++backlog->waiting == backlog->threads) store_waiting(file);
}

void backlog_finish(Container *file) {
    if (!file->backlog) return;
    store_waiting(file);
    for (size_t i = 0; i < MOST_THREADS; i++) free(file->backlog->slots[i].bytes);
    free(file->backlog);
    file->backlog = NULL;
}
