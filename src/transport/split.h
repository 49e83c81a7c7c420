/* Splitting: a packet becomes several copies that share its weight. Copy 0 goes on, and the others wait in
 * the lane's bank. A copy's random stream follows from its parent's and its number alone. */
#ifndef TURBID_TRANSPORT_SPLIT_H
#define TURBID_TRANSPORT_SPLIT_H

#include "transport/bank.h"
#include "transport/totals.h"

INLINE uint32_t *bank_entry(const Model *model, const Family *family, uint32_t lane, uint32_t depth) {
    return family->bank +
           ((size_t)lane * model->windows.bank_depth + depth) * BANK_ENTRY_WORDS(model->kept_paths);
}

/* Sets a packet's weight for a reason other than absorption. */
INLINE void set_weight(Packet *packet, vmask lanes, vfloat weight) {
    note_absorption(packet, lanes);
    if (GEOMETRY_HAS_REGIONS) {
        /* The low part carries what the region has absorbed so far. */
        const Compensated before = packet->region_weight;
        const vfloat absorbed = (before.high - packet->weight.high) + (before.low - packet->weight.low);
        packet->region_weight = (Compensated){select_float(lanes, weight, before.high),
                                              select_float(lanes, absorbed, before.low)};
    }
    packet->history.gross_weight = select_float(lanes, weight, packet->history.gross_weight);
    packet->weight = select_compensated(lanes, weight, packet->weight);
}

/* Which word of the lineage has the next split's bits, and where in it. */
INLINE vuint lineage_word(const Family *family) {
    return 1 + ((family->splits * 205U) >> 11); /* divides by 10 */
}
INLINE vuint lineage_shift(const Family *family) {
    return (family->splits - (lineage_word(family) - 1) * (uint32_t)SPLITS_PER_WORD) *
           (uint32_t)BITS_PER_SPLIT;
}

INLINE void extend_lineage(Family *family, vmask lanes, vuint copy) {
    const vuint word = lineage_word(family), bits = copy << lineage_shift(family);
    for (uint32_t i = 1; i < LINEAGE_WORDS; i++)
        family->lineage[i] = family->lineage[i] | select_uint(both(lanes, equal(word, vu(i))), bits, vu(0));
    family->lineage[0] = family->splits = select_uint(lanes, family->splits + 1, family->splits);
}

/* In a replay: takes the copy that the detected packet descends from. */
INLINE void follow_lineage(Packet *packet, vmask lanes) {
    Family *family = packet->history.family;
    vuint bits = vu(0);
    for (uint32_t i = 1; i < LINEAGE_WORDS; i++)
        bits = select_uint(equal(lineage_word(family), vu(i)), family->lineage[i], bits);
    const vuint copy = bits >> lineage_shift(family) & ((1U << BITS_PER_SPLIT) - 1);
    packet->stream =
        select_stream(except(lanes, equal(copy, vu(0))), child_stream(packet->stream, copy), packet->stream);
    family->splits = select_uint(lanes, family->splits + 1, family->splits);
}

INLINE void bank_copies(const Model *model, const Packet *packet, vmask lanes, vuint copies) {
    Family *family = packet->history.family;
    vuint words[BANK_WORDS];
    EACH_AXIS(axis) {
        words[BANK_POSITION + axis] = bits_of(component(packet->at.position, axis));
        words[BANK_DIRECTION + axis] = bits_of(component(packet->direction, axis));
    }
    for (uint32_t i = 0; i < STREAM_WORDS; i++) words[BANK_STREAM + i] = packet->stream.word[i];
    words[BANK_REGION] = packet->at.region;
    words[BANK_CELL] = packet->at.cell;
    words[BANK_WEIGHT] = bits_of(packet->weight.high);
    words[BANK_PATH] = bits_of(packet->path.high);
    words[BANK_PATH_LOW] = bits_of(packet->path.low);
    words[BANK_REGION_PATH] = bits_of(packet->region_path);
    words[BANK_SCATTERINGS] = packet->scatterings;
    words[BANK_MOMENTUM] = bits_of(packet->momentum);
    words[BANK_PROBED] = packet->probed;
    words[BANK_STEPS_LEFT] = packet->steps_left;
    words[BANK_COPIES] = copies;
    words[BANK_NEXT_COPY] = vu(1);
    const size_t paths = PATH_VECTORS(model->kept_paths);
    for (uint32_t left = mask_bits(lanes); left; left &= left - 1) {
        const uint32_t lane = lowest_lane(left);
        uint32_t *entry = bank_entry(model, family, lane, lane_of(&family->waiting, lane));
        store_lane(entry, words, BANK_WORDS, lane);
        store_lane(entry + BANK_WORDS, packet->paths, paths, lane);
        if (model->windows.keeps_lineages)
            store_lane(entry + BANK_WORDS + paths, family->lineage, LINEAGE_WORDS, lane);
        if (is_polarised(model))
            store_lane(entry + BANK_WORDS + paths + LINEAGE_WORDS, packet->polarisation, POLARISATION_WORDS,
                       lane);
    }
    family->waiting = select_uint(lanes, family->waiting + 1, family->waiting);
    family->packets = select_uint(lanes, family->packets + copies - 1, family->packets);
}

/* The lanes whose histories have not reached a limit. A replay splits where the detected packet's ancestors
 * did. */
INLINE vmask may_split(const Model *model, const Family *family) {
    if (model->replays) return less_uint(family->splits, family->lineage[0]);
    const vuint used = model->windows.keeps_lineages ? family->splits : family->waiting;
    return both(less_uint(used, vu(model->windows.bank_depth)), less_uint(family->packets, vu(MOST_PACKETS)));
}

INLINE void split(const Model *model, Packet *packet, vmask lanes, vuint copies) {
    set_weight(packet, lanes, packet->weight.high / to_float((vint)copies));
    if (model->replays) {
        follow_lineage(packet, lanes);
        return;
    }
    bank_copies(model, packet, lanes, copies);
    if (model->windows.keeps_lineages) extend_lineage(packet->history.family, lanes, vu(0));
}

/* Gives the chosen lanes the copy that was banked last. */
INLINE void revive_from_bank(const Model *model, Packet *packet, vmask lanes) {
    Family *family = packet->history.family;
    vuint words[BANK_WORDS];
    memset(words, 0, sizeof words);
    const size_t paths = PATH_VECTORS(model->kept_paths);
    for (uint32_t left = mask_bits(lanes); left; left &= left - 1) {
        const uint32_t lane = lowest_lane(left);
        uint32_t *entry = bank_entry(model, family, lane, lane_of(&family->waiting, lane) - 1);
        load_lane(words, entry, BANK_WORDS, lane);
        load_lane(packet->paths, entry + BANK_WORDS, paths, lane);
        if (model->windows.keeps_lineages)
            load_lane(family->lineage, entry + BANK_WORDS + paths, LINEAGE_WORDS, lane);
        if (is_polarised(model))
            load_lane(packet->polarisation, entry + BANK_WORDS + paths + LINEAGE_WORDS, POLARISATION_WORDS,
                      lane);
        entry[BANK_NEXT_COPY]++;
    }
    const vuint copy = words[BANK_NEXT_COPY];
    family->waiting = decrement(both(lanes, equal(copy + 1, words[BANK_COPIES])), family->waiting);
    if (model->windows.keeps_lineages) {
        family->splits = family->lineage[0];
        extend_lineage(family, lanes, copy);
    }
    EACH_AXIS(axis) {
        set_component(&packet->at.position, axis, lanes, from_bits(words[BANK_POSITION + axis]));
        set_component(&packet->direction, axis, lanes, from_bits(words[BANK_DIRECTION + axis]));
    }
    const Stream parent = {
        {words[BANK_STREAM], words[BANK_STREAM + 1], words[BANK_STREAM + 2], words[BANK_STREAM + 3]}};
    packet->stream = select_stream(lanes, child_stream(parent, copy), packet->stream);
    packet->at.region = select_uint(lanes, words[BANK_REGION], packet->at.region);
    packet->at.cell = select_uint(lanes, words[BANK_CELL], packet->at.cell);
    packet->path.high = select_float(lanes, from_bits(words[BANK_PATH]), packet->path.high);
    packet->path.low = select_float(lanes, from_bits(words[BANK_PATH_LOW]), packet->path.low);
    packet->region_path = select_float(lanes, from_bits(words[BANK_REGION_PATH]), packet->region_path);
    packet->scatterings = select_uint(lanes, words[BANK_SCATTERINGS], packet->scatterings);
    packet->momentum = select_float(lanes, from_bits(words[BANK_MOMENTUM]), packet->momentum);
    packet->probed = select_uint(lanes, words[BANK_PROBED], packet->probed);
    packet->steps_left = select_uint(lanes, words[BANK_STEPS_LEFT], packet->steps_left);
    const vfloat weight = from_bits(words[BANK_WEIGHT]);
    packet->weight = select_compensated(lanes, weight, packet->weight);
    packet->region_weight = select_compensated(lanes, weight, packet->region_weight);
    packet->history.gross_weight = select_float(lanes, weight, packet->history.gross_weight);
    packet->history.entered_weight = select_float(lanes, vf(0), packet->history.entered_weight);
}

#endif
