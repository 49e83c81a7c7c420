/* Hands out the random streams of a range's photons, in order, to lanes that fall empty. */
#ifndef TURBID_BACKEND_CPU_SUPPLY_H
#define TURBID_BACKEND_CPU_SUPPLY_H

#include "base/range.h"
#include "transport/packet.h"

enum { SUPPLY_LENGTH = 128 };

typedef struct {
    uint64_t seed;
    const Replay *replays; /* may be NULL */
    Range waiting;         /* the photons not yet launched */
    uint32_t
        used; /* of the keys below, which are made many at a time so that the compiler vectorises Philox */
    uint32_t words[STREAM_WORDS][SUPPLY_LENGTH], numbers[SUPPLY_LENGTH];
} Supply;

static void restock_replays(Supply *supply) {
    for (uint32_t i = 0; i < SUPPLY_LENGTH && i < range_size(supply->waiting); i++) {
        const Replay *replay = &supply->replays[supply->waiting.first + i];
        const philox4x32_ctr_t key =
            stream_key(supply->seed, (uint64_t)replay->number_high << 32 | replay->number);
        for (uint32_t word = 0; word < STREAM_WORDS; word++) supply->words[word][i] = key.v[word];
    }
}

static void supply_restock(Supply *supply) {
    const uint64_t seed = supply->seed, first = supply->waiting.first;
    for (uint32_t i = 0; i < SUPPLY_LENGTH; i++) {
        const philox4x32_ctr_t key = stream_key(seed, first + i);
        for (uint32_t word = 0; word < STREAM_WORDS; word++) supply->words[word][i] = key.v[word];
        supply->numbers[i] = (uint32_t)(first + i);
    }
    if (supply->replays) restock_replays(supply);
    supply->used = 0;
}

/* Returns the lanes that got a photon. */
INLINE vmask supply_fill(Supply *supply, vmask empty, Packet *packet) {
    Stream *stream = &packet->stream;
    uint32_t count = (uint32_t)__builtin_popcount(mask_bits(empty));
    for (; count > range_size(supply->waiting); count--)
        empty = mask_from_bits(mask_bits(empty) & (mask_bits(empty) - 1));
    if (supply->used > SUPPLY_LENGTH - LANES) supply_restock(supply);
    for (uint32_t word = 0; word < STREAM_WORDS; word++)
        stream->word[word] = refill_lanes(stream->word[word], empty, supply->words[word] + supply->used);
    packet->number = refill_lanes(packet->number, empty, supply->numbers + supply->used);
    supply->used += count;
    supply->waiting.first += count;
    return empty;
}

/* In a replay the lanes were filled with places in the list, not with photons' numbers. */
INLINE void supply_recall(const Supply *supply, vmask filled, Packet *packet) {
    const vuint word =
        pick_bits(filled, packet->number, vu(0)) * (uint32_t)(sizeof(Replay) / sizeof(uint32_t));
    packet->detector =
        pick(filled, to_float((vint)gather(&supply->replays->detector, word)), packet->detector);
    packet->caught_weight =
        pick(filled, from_bits(gather(&supply->replays->weight_bits, word)), packet->caught_weight);
    packet->replay = pick_bits(filled, packet->number, packet->replay);
    packet->number = pick_bits(filled, gather(&supply->replays->number, word), packet->number);
}

/* A replay ends where its photon was caught. */
INLINE void supply_limit_steps(const Supply *supply, vmask filled, Packet *packet) {
    const vuint word = packet->replay * (uint32_t)(sizeof(Replay) / sizeof(uint32_t));
    packet->steps_left = pick_bits(filled, gather(&supply->replays->steps, word), packet->steps_left);
}

#endif
