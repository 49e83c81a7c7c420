#include "scene/shared_table.h"

#include "base/hash.h"

#include <inttypes.h>
#include <pthread.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The lock guards these search trees, and the tables' counts of owners. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *by_digest, *by_text;

/* A table starts with its digest. */
static int compare_digests(const void *one, const void *other) { return strcmp(one, other); }

static SharedTable *own(const void *place) {
    SharedTable *table = place ? *(SharedTable *const *)place : NULL;
    if (table) table->owners++;
    return table;
}

SharedTable *shared_table_create(double *values, size_t rows, size_t columns) {
    SharedTable *fresh = malloc(sizeof *fresh), *table = NULL;
    if (fresh) {
        *fresh = (SharedTable){.rows = rows, .columns = columns, .values = values};
        for (size_t i = 0; i < rows * columns; i++) fresh->has_negative |= values[i] < 0;
        const XXH128_hash_t hash = XXH3_128bits_withSeed(values, rows * columns * sizeof *values, columns);
        snprintf(fresh->digest, sizeof fresh->digest, "%016" PRIx64 "%016" PRIx64, hash.high64, hash.low64);
        pthread_mutex_lock(&lock);
        table = own(tsearch(fresh, &by_digest, compare_digests));
        pthread_mutex_unlock(&lock);
    }
    if (table && table == fresh) return table;
    free(values);
    free(fresh);
    return table;
}

SharedTable *shared_table_find(const char *digest) {
    pthread_mutex_lock(&lock);
    SharedTable *table = own(tfind(digest, &by_digest, compare_digests));
    pthread_mutex_unlock(&lock);
    return table;
}

static int compare_texts(const void *one, const void *other) {
    const SharedTable *a = one, *b = other;
    return memcmp(a->text_hash, b->text_hash, sizeof a->text_hash);
}

SharedTable *shared_table_find_text(const uint64_t hash[2]) {
    const SharedTable wanted = {.text_hash = {hash[0], hash[1]}};
    pthread_mutex_lock(&lock);
    SharedTable *table = own(tfind(&wanted, &by_text, compare_texts));
    pthread_mutex_unlock(&lock);
    return table;
}

void shared_table_note_text(SharedTable *table, const uint64_t hash[2]) {
    pthread_mutex_lock(&lock);
    tdelete(table, &by_text, compare_texts);
    memcpy(table->text_hash, hash, sizeof table->text_hash);
    (void)tsearch(table, &by_text, compare_texts); /* without memory, the file is parsed again */
    pthread_mutex_unlock(&lock);
}

void shared_table_release(SharedTable *table) {
    if (!table) return;
    pthread_mutex_lock(&lock);
    const bool is_last = !--table->owners;
    if (is_last) {
        tdelete(table, &by_digest, compare_digests);
        tdelete(table, &by_text, compare_texts);
    }
    pthread_mutex_unlock(&lock);
    if (!is_last) return;
    free(table->values);
    free(table);
}

bool table_set_add(TableSet *set, SharedTable *table) {
    bool is_held = false;
    for (size_t i = 0; i < set->count && !is_held; i++) is_held = set->items[i] == table;
    void *items =
        table && !is_held ? reallocarray((void *)set->items, set->count + 1, sizeof(SharedTable *)) : NULL;
    if (!items) {
        shared_table_release(table);
        return is_held;
    }
    set->items = (SharedTable **)items;
    set->items[set->count++] = table;
    return true;
}

void table_set_free(TableSet *set) {
    for (size_t i = 0; i < set->count; i++) shared_table_release(set->items[i]);
    free((void *)set->items);
    *set = (TableSet){0};
}

SharedTable *shared_table_share(SharedTable *table) {
    return table ? shared_table_find(table->digest) : NULL;
}

SharedTable *table_set_find(const TableSet *set, const char *digest) {
    (void)set;
    return shared_table_find(digest);
}

SharedTable *table_set_intern(TableSet *set, SharedTable *table) {
    if (!set || table_set_add(set, shared_table_share(table))) return table;
    shared_table_release(table);
    return NULL;
}

SharedTable *table_set_find_text(const TableSet *set, const uint64_t hash[2]) {
    (void)set;
    return shared_table_find_text(hash);
}

void table_set_note_text(TableSet *set, const uint64_t hash[2], SharedTable *table) {
    (void)set;
    shared_table_note_text(table, hash);
}
