/* Each counter is hashed with what it is, and the hashes are added. So their order does not matter, and
 * counters that are zero cost nothing. docs/results.md specifies this. */
#include "tally/block_map.h"

#include "base/hash.h"

#include <string.h>

static uint64_t block_key(const BlockTable *table, size_t index, uint64_t owner) {
    static const Block COUNTS = {"counts", 1, {1}, .quantum = 1};
    const Block *block = index < table->count ? &table->blocks[index] : &COUNTS;
    const double *quantum = block == &COUNTS
                                ? &COUNTS.quantum
                                : &table->quanta[owner % table->quantum_rows * table->count + index];
    uint64_t words[2 + MAX_BLOCK_RANK] = {owner};
    memcpy(&words[1], quantum, sizeof *quantum);
    memcpy(&words[2], block->shape, block->rank * sizeof *words);
    return XXH3_64bits_withSeed(words, (2 + block->rank) * sizeof *words,
                                XXH3_64bits(block->name, strlen(block->name)));
}

static void add_counter(CounterSum *hash, uint64_t key, uint64_t index, CounterSum sum) {
    const uint64_t words[] = {key, index, sum.low, sum.high};
    const XXH128_hash_t own = XXH3_128bits(words, sizeof words);
    hash->low += own.low64;
    hash->high += own.high64;
}

CounterSum table_hash_start(const BlockTable *table) {
    CounterSum hash = {0};
    for (uint64_t point = 0; point < table->quantum_rows; point++)
        for (size_t i = 0; i < table->count; i++)
            if (table->quanta[point * table->count + i] != 0 &&
                strcmp(table->blocks[i].name, POLARIZATION_BLOCK) != 0)
                add_counter(&hash, block_key(table, i, point), 0, (CounterSum){0});
    return hash;
}

void table_hash_add(const BlockTable *table, CounterSum *hash, Range counters, const StoredSum *values) {
    const uint64_t count = range_size(counters);
    for (uint64_t i = 0; i < count;) {
        if (!(values[i].sum.low | values[i].sum.high)) {
            i++;
            continue;
        }
        CounterPlace place = table_place(table, counters.first + i);
        const uint64_t key = block_key(table, place.block, table->owners[place.row]);
        for (const uint64_t end = place.left < count - i ? i + place.left : count; i < end;
             i++, place.index++)
            if (values[i].sum.low | values[i].sum.high) add_counter(hash, key, place.index, values[i].sum);
    }
}

static CounterSum hash_of(const BlockTable *table, const Sums *sums, Range counters) {
    CounterSum hash = {0};
    StoredSum values[BLOCK_COUNTERS] = {0};
    EACH_NONZERO_RUN(run, sums->nonzero, counters.first, counters.end) {
        for (Range span = {.end = run.first}; span.end < run.end;) {
            span =
                (Range){span.end, run.end - span.end < BLOCK_COUNTERS ? run.end : span.end + BLOCK_COUNTERS};
            sums_read(sums, span, values);
            table_hash_add(table, &hash, span, values);
        }
    }
    return hash;
}

void table_digest(const BlockTable *table, const Sums *sums, uint32_t threads, char digest[DIGEST_SIZE]) {
    const CounterSum start = table_hash_start(table);
    const uint64_t counters = sums->counters, step = WINDOW_COUNTERS;
    uint64_t low = start.low, high = start.high;
#pragma omp parallel for num_threads(threads) schedule(dynamic) reduction(+ : low, high) if (counters > step)
    for (uint64_t first = 0; first < counters; first += step) {
        const CounterSum hash =
            hash_of(table, sums, (Range){first, counters - first < step ? counters : first + step});
        low += hash.low;
        high += hash.high;
    }
    digest_finish((CounterSum){low, high}, sums->items, digest);
}
