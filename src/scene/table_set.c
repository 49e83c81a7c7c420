#include "scene/table_set.h"

#include "base/hash.h"

#include <inttypes.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

SharedTable *shared_table_create(double *values, size_t rows, size_t columns) {
    SharedTable *table = malloc(sizeof *table);
    if (!table) {
        free(values);
        return NULL;
    }
    *table = (SharedTable){.owners = 1, .rows = rows, .columns = columns, .values = values};
    for (size_t i = 0; i < rows * columns; i++) table->has_negative |= values[i] < 0;
    const XXH128_hash_t hash = XXH3_128bits_withSeed(values, rows * columns * sizeof *values, columns);
    snprintf(table->digest, sizeof table->digest, "%016" PRIx64 "%016" PRIx64, hash.high64, hash.low64);
    return table;
}

SharedTable *shared_table_share(SharedTable *table) {
    if (table) __atomic_add_fetch(&table->owners, 1, __ATOMIC_RELAXED);
    return table;
}

void shared_table_release(SharedTable *table) {
    if (!table || __atomic_sub_fetch(&table->owners, 1, __ATOMIC_ACQ_REL)) return;
    free(table->values);
    free(table);
}

/* A table starts with its digest. */
static int compare_digests(const void *one, const void *other) { return strcmp(one, other); }

/* The set's table that is equal to this one, which it adds if there is none. NULL when memory runs out. */
static SharedTable *hold(TableSet *set, SharedTable *table) {
    SharedTable *const *found = (SharedTable *const *)tfind(table, &set->by_digest, compare_digests);
    if (found) return *found;
    void *items = reallocarray((void *)set->items, set->count + 1, sizeof(SharedTable *));
    if (!items) return NULL;
    set->items = (SharedTable **)items;
    if (!tsearch(table, &set->by_digest, compare_digests)) return NULL;
    return set->items[set->count++] = shared_table_share(table);
}

bool table_set_add(TableSet *set, SharedTable *table) {
    const bool is_held = table && hold(set, table);
    shared_table_release(table);
    return is_held;
}

SharedTable *table_set_intern(TableSet *set, SharedTable *table) {
    if (!set || !table) return table;
    SharedTable *held = hold(set, table);
    if (held == table) return table;
    shared_table_release(table);
    return shared_table_share(held);
}

SharedTable *table_set_find(const TableSet *set, const char *digest) {
    SharedTable *const *found =
        set ? (SharedTable *const *)tfind(digest, &set->by_digest, compare_digests) : NULL;
    return found ? shared_table_share(*found) : NULL;
}

static void release_table(void *table) { shared_table_release(table); }

void table_set_forget_computed(TableSet *set) {
    memo_free(&set->computed);
    set->computed_rows = 0;
}

void table_set_free(TableSet *set) {
    table_set_forget_computed(set);
    tdestroy(set->by_digest, release_table);
    free((void *)set->items);
    *set = (TableSet){0};
}
