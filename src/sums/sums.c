#include "sums/sums.h"

#include "base/pages.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

bool sums_create(Sums *sums, uint64_t counters, TurbidError *error) {
    return sums_create_some(sums, counters, counters, error);
}

bool sums_create_some(Sums *sums, uint64_t counters, uint64_t squared, TurbidError *error) {
    *sums = (Sums){.counters = counters,
                   .sum = pages_reserve(counters, sizeof(CounterSum)),
                   .squares = pages_reserve(squared, sizeof(double)),
                   .squared = squared};
    if (sums->sum && sums->squares && nonzero_create(&sums->nonzero, counters)) return true;
    sums_free(sums);
    return fail(error, "out of memory for the sums of %" PRIu64 " bins", counters);
}

void sums_free(Sums *sums) {
    if (sums->remote) sums->remote->release(sums->remote);
    pages_release(sums->sum, sums->counters, sizeof(CounterSum));
    pages_release(sums->squares, sums->squared, sizeof(double));
    free(sums->nonzero.blocks);
    *sums = (Sums){0};
}

/* Neighbouring counters that all lie in a gap, or all outside. */
typedef struct {
    Range counters;
    bool is_gap;
} Stretch;

/* The first of these counters. */
static Stretch first_stretch(const Sums *sums, Range counters) {
    const SquareGaps gaps = sums->gaps;
    if (!gaps.row_counters) return (Stretch){counters, false};
    const uint64_t in_part = (sums->nonzero.offset + counters.first) % (gaps.part_counters + 1),
                   in_row = in_part % gaps.row_counters;
    const bool is_gap = in_row >= gaps.kept;
    const uint64_t size =
        in_part == gaps.part_counters ? 1 : (is_gap ? gaps.row_counters : gaps.kept) - in_row;
    if (size < range_size(counters)) counters.end = counters.first + size;
    return (Stretch){counters, is_gap};
}

#define EACH_STRETCH(stretch, sums, run)                                                                     \
    for (Stretch stretch = first_stretch(sums, run); range_size((stretch).counters);                         \
         (stretch) = first_stretch(sums, (Range){(stretch).counters.end, (run).end}))

static bool has_squares(const Sums *sums, uint64_t counter) {
    return counter < sums->squared && !first_stretch(sums, (Range){counter, counter + 1}).is_gap;
}

void sums_clear(Sums *sums) {
    EACH_NONZERO_RUN(run, sums->nonzero, 0, sums->counters) {
        memset(sums->sum + run.first, 0, range_size(run) * sizeof *sums->sum);
        EACH_STRETCH(stretch, sums, run) {
            const Sums span = sums_span(sums, stretch.counters.first, range_size(stretch.counters));
            if (span.squares && !stretch.is_gap) memset(span.squares, 0, span.squared * sizeof *span.squares);
        }
        nonzero_set(sums->nonzero, run, false);
    }
}

Sums sums_span(const Sums *sums, uint64_t first, uint64_t count) {
    Sums span = {.counters = count,
                 .gaps = sums->gaps,
                 .nonzero = {sums->nonzero.blocks, sums->nonzero.offset + first},
                 .remote = sums->remote};
    if (first < sums->squared) span.squared = count < sums->squared - first ? count : sums->squared - first;
    if (sums->remote) return span;
    span.sum = sums->sum + first;
    if (first < sums->squared) span.squares = sums->squares + first;
    return span;
}

Sums sums_part(const Sums *sums, uint64_t part, uint64_t counters) {
    Sums span = sums_span(sums, part_start(part, counters), counters);
    const StoredSum counts = sums_at(sums, part_start(part, counters) + counters);
    span.items = counts.sum.low;
    span.batches = isnan(counts.squares) ? 0 : (uint64_t)counts.squares;
    return span;
}

void sums_count_batches(Sums *sums, uint64_t part, uint64_t counters, uint64_t items, uint32_t batches) {
    sums_add_at(sums, part_start(part, counters) + counters, (StoredSum){{items, 0}, batches});
}

static StoredSum fetch(const Sums *sums, uint64_t counter) {
    const uint64_t place = sums->nonzero.offset + counter; /* a span counts from there */
    return sums->remote->fetch(sums->remote, place - place % WINDOW_COUNTERS)[place % WINDOW_COUNTERS];
}

StoredSum sums_at(const Sums *sums, uint64_t counter) {
    StoredSum value = {0};
    if (may_be_nonzero(sums->nonzero, counter) && sums->remote)
        value = fetch(sums, counter);
    else if (may_be_nonzero(sums->nonzero, counter))
        value = (StoredSum){sums->sum[counter], counter < sums->squared ? sums->squares[counter] : 0};
    if (!has_squares(sums, counter)) value.squares = NAN;
    return value;
}

/* Of counters that may be non-zero, and that all have squares or all lack them. */
static void read_stretch(const Sums *sums, Range counters, bool has_square, StoredSum *restrict values) {
    const CounterSum *const sum = sums->sum + counters.first;
    const double *const squares = has_square ? sums->squares + counters.first : NULL;
    for (uint64_t i = 0; i < range_size(counters); i++)
        values[i] = (StoredSum){sum[i], squares ? squares[i] : NAN};
}

/* The first of these counters that are alike: in having squares, and in whether they may be non-zero. */
static Stretch first_alike(const Sums *sums, Range counters, bool *is_zero) {
    const Range run = nonzero_run(sums->nonzero, counters.first, counters.end);
    *is_zero = run.first > counters.first;
    counters.end = *is_zero ? run.first : run.end;
    if (counters.first >= sums->squared) return (Stretch){counters, true};
    if (counters.end > sums->squared) counters.end = sums->squared;
    return first_stretch(sums, counters);
}

void sums_read(const Sums *sums, Range counters, StoredSum *values) {
    for (; sums->remote && range_size(counters); counters.first++) *values++ = sums_at(sums, counters.first);
    while (range_size(counters)) {
        bool is_zero;
        const Stretch alike = first_alike(sums, counters, &is_zero);
        const uint64_t count = range_size(alike.counters);
        if (!is_zero) read_stretch(sums, alike.counters, !alike.is_gap, values);
        for (uint64_t i = 0; is_zero && i < count; i++)
            values[i] = (StoredSum){.squares = alike.is_gap ? NAN : 0};
        values += count;
        counters.first += count;
    }
}

static void add_exactly(CounterSum *sum, uint64_t low, uint64_t high) {
    sum->high += high + __builtin_add_overflow(sum->low, low, &sum->low);
}

/* A fresh page of squares that is read before it is written faults twice. */
static void touch_if_fresh(const Sums *sums, uint64_t counter) {
    if (!may_be_nonzero(sums->nonzero, counter)) *(volatile double *)&sums->squares[counter] = 0;
}

void sums_add_at(Sums *sums, uint64_t counter, StoredSum value) {
    const bool has_square = value.squares != 0 && has_squares(sums, counter);
    if (!(value.sum.low | value.sum.high) && !has_square) return;
    add_exactly(&sums->sum[counter], value.sum.low, value.sum.high);
    if (has_square) touch_if_fresh(sums, counter);
    if (has_square) sums->squares[counter] += value.squares;
    nonzero_mark(sums->nonzero, counter);
}

void sums_add_window(Sums *sums, uint64_t first, const StoredSum *values, uint64_t count) {
    if (sums->remote) sums->remote->add(sums->remote, first, values, count);
    for (uint64_t i = 0; !sums->remote && i < count; i++) sums_add_at(sums, first + i, values[i]);
}

static void add_squares(Sums *into, const Sums *from, Range run) {
    const uint64_t known = run.end < from->squared ? run.end : from->squared;
    EACH_STRETCH(stretch, from, run) {
        for (uint64_t i = stretch.counters.first; i < stretch.counters.end; i++)
            into->squares[i] += stretch.is_gap || i >= known ? NAN : from->squares[i];
    }
}

void sums_add(Sums *into, const Sums *from) {
    EACH_NONZERO_RUN(run, from->nonzero, 0, from->counters) {
        nonzero_set(into->nonzero, run, true);
        for (uint64_t i = run.first; i < run.end; i++)
            add_exactly(&into->sum[i], from->sum[i].low, from->sum[i].high);
        const Range squared = {run.first, run.end < into->squared ? run.end : into->squared};
        if (squared.first >= squared.end) continue;
        EACH_STRETCH(stretch, into, squared) {
            if (!stretch.is_gap) add_squares(into, from, stretch.counters);
        }
    }
}

static void fold_each(Sums *sums, Batch *batch, double per_item, Range run) {
    for (uint64_t i = run.first; i < run.end; i++) {
        if (!(batch->counts[i] | (uint64_t)batch->carries[i])) continue;
        const Int128 total = batch_value(batch, i);
        const double rounded = batch->carries[i] ? (double)total : (double)batch->counts[i];
        if (batch->carries[i]) batch->carries[i] = 0;
        add_exactly(&sums->sum[i], (uint64_t)total, (uint64_t)(total >> 64));
        if (i < sums->squared) sums->squares[i] += rounded * rounded * per_item;
        batch->counts[i] = 0;
    }
}

enum { GROUP = 8, SWEEP = 256 * GROUP, GROUPS_AHEAD = 16 };

/* Lists the groups that hold anything, by their distance from the run's start. */
static uint32_t list_groups(const Batch *batch, Range run, uint16_t *groups) {
    const uint64_t *const counts = batch->counts + run.first;
    const int64_t *const carries = batch->carries + run.first;
    uint32_t count = 0;
    for (uint64_t first = 0; first < range_size(run); first += GROUP) {
        uint64_t bits = 0;
        for (uint64_t i = first; i < first + GROUP; i++) bits |= counts[i] | (uint64_t)carries[i];
        __builtin_prefetch(counts + first + BLOCK_COUNTERS);
        groups[count] = (uint16_t)first;
        count += bits != 0;
    }
    return count;
}

/* Whether a bin was hit is hard to predict, so a group is folded without asking. */
static void fold_group(Sums *sums, Batch *batch, double per_item, uint64_t first) {
    uint64_t *const counts = batch->counts + first, bits = 0, carries = 0;
    for (uint64_t i = 0; i < GROUP; i++) {
        bits |= counts[i];
        carries |= (uint64_t)batch->carries[first + i];
    }
    if (carries | bits >> 63 || first + GROUP > sums->squared) {
        fold_each(sums, batch, per_item, (Range){first, first + GROUP});
        return;
    }
    CounterSum *const sum = sums->sum + first;
    double *const squares = sums->squares + first;
    touch_if_fresh(sums, first);
    for (uint64_t i = 0; i < GROUP; i++) {
        const double rounded = (double)(int64_t)counts[i];
        add_exactly(&sum[i], counts[i], 0);
        squares[i] += rounded * rounded * per_item;
    }
    memset(counts, 0, GROUP * sizeof *counts);
}

static void prefetch_group(const Sums *sums, uint64_t first) {
    __builtin_prefetch(sums->sum + first, 1);
    __builtin_prefetch(sums->sum + first + GROUP / 2, 1);
    __builtin_prefetch(sums->sum + first + GROUP - 1, 1);
    if (first + GROUP > sums->squared) return;
    __builtin_prefetch(sums->squares + first, 1);
    __builtin_prefetch(sums->squares + first + GROUP - 1, 1);
}

static void fold_run(Sums *sums, Batch *batch, double per_item, Range run) {
    while (range_size(run) >= GROUP) {
        const uint64_t size = range_size(run) < SWEEP ? range_size(run) / GROUP * GROUP : SWEEP;
        uint16_t groups[SWEEP / GROUP];
        const uint32_t count = list_groups(batch, (Range){run.first, run.first + size}, groups);
        for (uint32_t i = 0; i < count + GROUPS_AHEAD; i++) {
            if (i < count) prefetch_group(sums, run.first + groups[i]);
            if (i >= GROUPS_AHEAD) fold_group(sums, batch, per_item, run.first + groups[i - GROUPS_AHEAD]);
        }
        run.first += size;
    }
    fold_each(sums, batch, per_item, run);
}

Range stripe_of(uint64_t counters, uint64_t stripe, uint64_t stripes) {
    const uint64_t blocks = blocks_for(counters), end = blocks * (stripe + 1) / stripes * BLOCK_COUNTERS;
    return (Range){blocks * stripe / stripes * BLOCK_COUNTERS, end < counters ? end : counters};
}

void sums_fold(Sums *sums, Batch *batch, uint64_t items, uint64_t stripe, uint64_t stripes) {
    const Range counters = stripe_of(batch->counters, stripe, stripes);
    EACH_NONZERO_RUN(run, batch->nonzero, counters.first, counters.end) {
        EACH_STRETCH(stretch, sums, run) {
            Sums own = *sums;
            if (stretch.is_gap) own.squared = 0;
            fold_run(&own, batch, 1 / (double)items, stretch.counters);
        }
        nonzero_set(sums->nonzero, run, true);
        nonzero_set(batch->nonzero, run, false);
    }
}

void sums_fold_scatter(Sums *sums, Batch *batch) {
    EACH_NONZERO_RUN(run, batch->nonzero, 0, batch->counters) {
        for (uint64_t i = run.first; i < run.end; i++) {
            if (batch->scatter[i] == 0) continue;
            if (has_squares(sums, i)) sums->squares[i] += batch->scatter[i];
            batch->scatter[i] = 0;
        }
        nonzero_set(sums->nonzero, run, true);
    }
}

void stored_sums_add(StoredSum *into, const StoredSum *from, size_t count) {
    for (size_t i = 0; i < count; i++) {
        add_exactly(&into[i].sum, from[i].sum.low, from[i].sum.high);
        into[i].squares += from[i].squares;
    }
}

/* Converting 128 bits is a slow call. */
static double rounded_sum(CounterSum sum) {
    return sum.high | sum.low >> 63 ? (double)((Int128)(int64_t)sum.high * ((Int128)1 << 64) + sum.low)
                                    : (double)(int64_t)sum.low;
}

double sums_total(const Sums *sums, uint64_t counter) { return rounded_sum(sums_at(sums, counter).sum); }

static inline Estimate estimate_of(const Sums *sums, StoredSum value, double scale) {
    const double total = rounded_sum(value.sum);
    const double items = (double)sums->items, mean = sums->items ? total / items : NAN;
    if (sums->batches < 2 || isnan(value.squares)) return (Estimate){mean * scale, NAN};
    /* One item's variance, without bias for batches of any sizes. */
    const double spread = value.squares - total * mean,
                 variance = (spread > 0 ? spread : 0) / (double)(sums->batches - 1);
    return (Estimate){mean * scale, sqrt(variance / items) * scale};
}

Estimate sums_estimate(const Sums *sums, uint64_t counter, double scale) {
    return estimate_of(sums, sums_at(sums, counter), scale);
}

static void put_all(Estimate estimate, uint64_t count, double *means, double *errors) {
    for (uint64_t i = 0; i < count; i++) means[i] = estimate.mean;
    for (uint64_t i = 0; i < count; i++) errors[i] = estimate.error;
}

static bool is_dark_group(const CounterSum *sum, const double *squares) {
    uint64_t bits = 0, words[GROUP] = {0};
    if (squares) memcpy(words, squares, sizeof words);
    for (uint64_t i = 0; i < GROUP; i++) bits |= sum[i].low | sum[i].high | words[i];
    return !bits;
}

/* As for read_stretch. It passes over groups that hold nothing. */
static void estimate_stretch(const Sums *sums, Stretch stretch, double scale, double *restrict means,
                             double *restrict errors) {
    const CounterSum *const sum = sums->sum + stretch.counters.first;
    const double *const squares = stretch.is_gap ? NULL : sums->squares + stretch.counters.first;
    const uint64_t count = range_size(stretch.counters);
    for (uint64_t first = 0; first < count; first += GROUP) {
        if (first + GROUP <= count && is_dark_group(sum + first, squares ? squares + first : NULL)) continue;
        for (uint64_t i = first; i < first + GROUP && i < count; i++) {
            const Estimate estimate =
                estimate_of(sums, (StoredSum){sum[i], squares ? squares[i] : NAN}, scale);
            means[i] = estimate.mean;
            errors[i] = estimate.error;
        }
    }
}

void sums_estimate_all(const Sums *sums, Range counters, double scale, double *means, double *errors) {
    for (; sums->remote && range_size(counters); counters.first++)
        put_all(sums_estimate(sums, counters.first, scale), 1, means++, errors++);
    while (range_size(counters)) {
        bool is_zero;
        const Stretch alike = first_alike(sums, counters, &is_zero);
        const uint64_t count = range_size(alike.counters);
        put_all(estimate_of(sums, (StoredSum){.squares = alike.is_gap ? NAN : 0}, scale), count, means,
                errors);
        if (!is_zero) estimate_stretch(sums, alike, scale, means, errors);
        means += count;
        errors += count;
        counters.first += count;
    }
}
