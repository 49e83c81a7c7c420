#include "h5/backlog.h"

#include "base/threads.h"
#include "h5/pack.h"

#include <stdlib.h>
#include <string.h>

/* Each takes up to 2 MB. */
enum { SLOTS = MOST_WRITING_THREADS };
_Static_assert((int)SLOTS <= (int)MOST_PACKERS, "each slot may have a packer");
/* So many take a few hundredths of a second, which is not worth a message. */
enum { CHUNKS_BEFORE_PACKERS = 8 };
/* MPI may move a long message only while its sender is in MPI. So with this many packers, the calling thread
 * gains more by attending to them than by packing. */
enum { PACKERS_TO_ATTEND = 4 };
/* The first that storage_properties in array.c sets. */
enum { SHUFFLE_FILTER = 1 };

typedef struct {
    ChunkPlace place;
    RawChunk *raw;
    size_t room;
    uint32_t skipped; /* a bit for each of the dataset's filters that the chunk goes without */
    PackedChunk packed;
} Slot;

/* Chunks are packed in batches. A batch ends before the writer goes on, because a packer may also hold sums,
 * and each fetch of those would wait for its chunk. */
typedef struct Backlog {
    Slot slots[SLOTS];
    uint32_t waiting, threads;
    uint32_t own, sent; /* the batch's slots: first those for the threads, then those for the packers */
    uint64_t stored;
} Backlog;

static uint32_t least(uint32_t a, uint32_t b) { return a < b ? a : b; }

static void plan_batch(Backlog *backlog, const Packers *packers) {
    const bool is_helped = packers && backlog->stored >= CHUNKS_BEFORE_PACKERS && backlog->threads < SLOTS;
    const uint32_t ready = is_helped ? packers->ready(packers->context) : 0;
    backlog->own = backlog->threads - (ready >= PACKERS_TO_ATTEND);
    backlog->sent = least(ready, SLOTS - backlog->own);
}

static void store(Container *file, Slot *slot) {
    if (!slot->packed.bytes && !file->failed) slot->packed = pack_chunk(slot->raw);
    ENTER_HDF5();
    require(file, slot->packed.bytes != NULL);
    if (!file->failed)
        checked(file, H5Dwrite_chunk(slot->place.dataset, H5P_DEFAULT, slot->skipped, slot->place.start,
                                     slot->packed.length, slot->packed.bytes));
    release(file, slot->place.dataset);
    free(slot->packed.bytes);
    slot->packed = (PackedChunk){0};
}

static void store_waiting(Container *file) {
    Backlog *backlog = file->backlog;
    const Packers *packers = file->packers;
    const uint32_t own = least(backlog->own, backlog->waiting), sent = backlog->waiting - own;
    Slot *away = backlog->slots + own;
#pragma omp parallel num_threads(backlog->threads) if (backlog->waiting > 1)
    {
        const bool is_caller = omp_get_thread_num() == 0;
        for (uint32_t i = 0; is_caller && i < sent; i++) packers->send(packers->context, i, away[i].raw);
#pragma omp for schedule(dynamic) nowait
        for (uint32_t i = 0; i < own; i++) backlog->slots[i].packed = pack_chunk(backlog->slots[i].raw);
        for (uint32_t i = 0; is_caller && i < sent; i++) {
            away[i].packed = packers->receive(packers->context, i);
            store(file, &away[i]);
        }
    }
    for (uint32_t i = 0; i < own; i++) store(file, &backlog->slots[i]);
    backlog->stored += backlog->waiting;
    backlog->waiting = 0;
}

static bool make_room(Slot *slot, size_t room) {
    if (slot->room >= room) return true;
    free(slot->raw);
    slot->raw = malloc(room);
    slot->room = slot->raw ? room : 0;
    return slot->raw != NULL;
}

static bool retain(hid_t handle) {
    ENTER_HDF5();
    return H5Iinc_ref(handle) >= 0;
}

/* Shuffling would scatter the bytes of a few numbers among zeros, which makes them slower to pack and larger.
 * A sample decides. */
static bool is_sparse(const uint8_t *values, size_t count, size_t size) {
    enum { STRIDE = 61, ONE_IN = 8 };
    size_t nonzero = 0;
    for (size_t i = 0; size >= sizeof(uint64_t) && i < count; i += STRIDE) {
        uint64_t word;
        memcpy(&word, values + i * size, sizeof word);
        nonzero += word != 0;
    }
    return size >= sizeof(uint64_t) && nonzero * STRIDE * ONE_IN < count;
}

void backlog_add(Container *file, const ChunkPlace *place, const void *values, size_t count) {
    if (!file->backlog) file->backlog = calloc(1, sizeof *file->backlog);
    Backlog *backlog = file->backlog;
    Slot *slot = backlog ? &backlog->slots[backlog->waiting] : NULL;
    const size_t whole = place->count * place->size, given = count * place->size;
    const bool ok = slot && make_room(slot, sizeof(RawChunk) + whole) && retain(place->dataset);
    require(file, ok);
    if (!ok) return;
    if (!backlog->threads) backlog->threads = writing_threads(file->threads);
    if (!backlog->waiting) plan_batch(backlog, file->packers);
    slot->place = *place;
    slot->skipped = is_sparse(values, count, place->size) ? SHUFFLE_FILTER : 0;
    *slot->raw = slot->skipped ? (RawChunk){whole, 1} : (RawChunk){place->count, place->size};
    memcpy(slot->raw->elements, values, given);
    memset(slot->raw->elements + given, 0, whole - given);
    if (++backlog->waiting == backlog->own + backlog->sent) store_waiting(file);
}

void backlog_finish(Container *file) {
    if (!file->backlog) return;
    if (file->backlog->waiting) store_waiting(file);
    for (size_t i = 0; i < SLOTS; i++) free(file->backlog->slots[i].raw);
    free(file->backlog);
    file->backlog = NULL;
}
