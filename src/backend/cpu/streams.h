/* Hands out the random streams of a range's photons, in order, to lanes that fall empty. */
#ifndef TURBID_BACKEND_CPU_STREAMS_H
#define TURBID_BACKEND_CPU_STREAMS_H

#include "base/range.h"
#include "transport/packet.h"

enum { POOL_LENGTH = 128 };

typedef struct {
    uint64_t seed;
    const Replay *replays; /* may be NULL */
    Range waiting;         /* the photons not yet launched */
    /* The next streams. They are seeded many at a time, so that the compiler vectorises Philox. */
    uint32_t used;
    uint32_t words[STREAM_WORDS][POOL_LENGTH], numbers[POOL_LENGTH];
} StreamPool;

static void restock_replays(StreamPool *pool) {
    for (uint32_t i = 0; i < POOL_LENGTH && i < range_size(pool->waiting); i++) {
        const Replay *replay = &pool->replays[pool->waiting.first + i];
        const philox4x32_ctr_t key =
            stream_key(pool->seed, (uint64_t)replay->number_high << 32 | replay->number);
        for (uint32_t word = 0; word < STREAM_WORDS; word++) pool->words[word][i] = key.v[word];
    }
}

static void pool_restock(StreamPool *pool) {
    const uint64_t seed = pool->seed, first = pool->waiting.first;
    for (uint32_t i = 0; i < POOL_LENGTH; i++) {
        const philox4x32_ctr_t key = stream_key(seed, first + i);
        for (uint32_t word = 0; word < STREAM_WORDS; word++) pool->words[word][i] = key.v[word];
        pool->numbers[i] = (uint32_t)(first + i);
    }
    if (pool->replays) restock_replays(pool);
    pool->used = 0;
}

/* Returns the lanes that got a photon. */
INLINE vmask pool_fill(StreamPool *pool, vmask empty, Packet *packet) {
    Stream *stream = &packet->stream;
    uint32_t count = (uint32_t)__builtin_popcount(mask_bits(empty));
    for (; count > range_size(pool->waiting); count--)
        empty = mask_from_bits(mask_bits(empty) & (mask_bits(empty) - 1));
    if (pool->used > POOL_LENGTH - LANES) pool_restock(pool);
    for (uint32_t word = 0; word < STREAM_WORDS; word++)
        stream->word[word] = refill_lanes(stream->word[word], empty, pool->words[word] + pool->used);
    packet->history.number = refill_lanes(packet->history.number, empty, pool->numbers + pool->used);
    pool->used += count;
    pool->waiting.first += count;
    return empty;
}

/* In a replay the lanes were filled with places in the list, not with photons' numbers. */
INLINE void pool_recall(const StreamPool *pool, vmask filled, History *history) {
    const vuint word =
        select_uint(filled, history->number, vu(0)) * (uint32_t)(sizeof(Replay) / sizeof(uint32_t));
    history->detector =
        select_float(filled, to_float((vint)gather(&pool->replays->detector, word)), history->detector);
    history->detected_weight =
        select_float(filled, from_bits(gather(&pool->replays->weight_bits, word)), history->detected_weight);
    history->detected_path =
        select_float(filled, from_bits(gather(&pool->replays->path_bits, word)), history->detected_path);
    history->replay = select_uint(filled, history->number, history->replay);
    history->number = select_uint(filled, gather(&pool->replays->number, word), history->number);
}

/* After the launch. A replay follows the detected packet's lineage, and ends where that was detected. */
INLINE void pool_start_replays(const StreamPool *pool, vmask filled, Packet *packet) {
    History *history = &packet->history;
    const vuint word =
        select_uint(filled, history->replay, vu(0)) * (uint32_t)(sizeof(Replay) / sizeof(uint32_t));
    packet->steps_left = select_uint(filled, gather(&pool->replays->steps, word), packet->steps_left);
    history->replay = select_uint(filled, gather(&pool->replays->first_of_history, word), history->replay);
    if (!any(filled)) return;
    vuint *lineage = history->family->lineage;
    for (uint32_t i = 0; i < LINEAGE_WORDS; i++)
        lineage[i] = select_uint(filled, gather(&pool->replays->lineage[i], word), lineage[i]);
}

#endif
