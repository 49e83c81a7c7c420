#include "rcwa/mode_table.h"

#include "rcwa/mode_folder.h"

#include "base/hash.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>

enum { BYTES_PER_BUCKET = 8192, MAX_BUCKETS = 1 << 20 };

typedef struct Entry {
    LIST_ENTRY(Entry) in_bucket;
    TAILQ_ENTRY(Entry) in_idle;
    uint32_t users;  /* threads that fill it, wait for it or copy it; it is idle without any */
    bool is_pending; /* one of them is filling it */
    void *modes;     /* NULL until it is filled */
    uint64_t hash;
    size_t key_size, size;
    uint8_t key[];
} Entry;

typedef LIST_HEAD(Bucket, Entry) Bucket;

struct ModeTable {
    ModeFolder *folder; /* or NULL */
    uint64_t most_bytes;
    size_t bucket_count;
    pthread_mutex_t lock; /* of what follows; never held while modes are solved, read or copied */
    pthread_cond_t filled;
    TAILQ_HEAD(Idle, Entry) idle; /* least recently used first */
    uint64_t idle_bytes;
    Bucket buckets[];
};

ModeTable *mode_table_open(ModeTableOptions options) {
    const uint64_t wanted = options.memory_bytes / BYTES_PER_BUCKET + 1;
    const size_t bucket_count = wanted < MAX_BUCKETS ? wanted : MAX_BUCKETS;
    ModeTable *table = calloc(1, sizeof *table + bucket_count * sizeof(Bucket));
    if (!table) return NULL;
    table->most_bytes = options.memory_bytes;
    table->bucket_count = bucket_count;
    pthread_mutex_init(&table->lock, NULL);
    pthread_cond_init(&table->filled, NULL);
    TAILQ_INIT(&table->idle);
    if (!options.folder || (table->folder = mode_folder_open(options))) return table;
    mode_table_close(table);
    return NULL;
}

static uint64_t entry_bytes(const Entry *entry) { return sizeof *entry + entry->key_size + entry->size; }

static void entry_free(Entry *entry) {
    LIST_REMOVE(entry, in_bucket);
    free(entry->modes);
    free(entry);
}

static void leave_idle(ModeTable *table, Entry *entry) {
    TAILQ_REMOVE(&table->idle, entry, in_idle);
    table->idle_bytes -= entry_bytes(entry);
}

static void shrink_to(ModeTable *table, uint64_t bytes) {
    for (Entry *entry = TAILQ_FIRST(&table->idle), *next; entry && table->idle_bytes > bytes; entry = next) {
        next = TAILQ_NEXT(entry, in_idle);
        leave_idle(table, entry);
        entry_free(entry);
    }
}

void mode_table_close(ModeTable *table) {
    if (!table) return;
    shrink_to(table, 0);
    mode_folder_close(table->folder);
    pthread_cond_destroy(&table->filled);
    pthread_mutex_destroy(&table->lock);
    free(table);
}

/* Finds or adds the entry, and counts this thread as a user. NULL when memory runs out. */
static Entry *take(ModeTable *table, const ModeRequest *request, uint64_t hash) {
    Bucket *bucket = &table->buckets[hash % table->bucket_count];
    for (Entry *entry = LIST_FIRST(bucket); entry; entry = LIST_NEXT(entry, in_bucket)) {
        if (entry->hash != hash || entry->size != request->size || entry->key_size != request->key_size ||
            memcmp(entry->key, request->key, request->key_size) != 0)
            continue;
        if (entry->users++ == 0) leave_idle(table, entry);
        return entry;
    }
    Entry *entry = malloc(sizeof *entry + request->key_size);
    if (!entry) return NULL;
    *entry = (Entry){.users = 1, .hash = hash, .key_size = request->key_size, .size = request->size};
    memcpy(entry->key, request->key, request->key_size);
    LIST_INSERT_HEAD(bucket, entry, in_bucket);
    return entry;
}

static void release(ModeTable *table, Entry *entry) {
    if (--entry->users) return;
    if (!entry->modes || entry_bytes(entry) > table->most_bytes) {
        entry_free(entry);
        return;
    }
    shrink_to(table, table->most_bytes - entry_bytes(entry));
    TAILQ_INSERT_TAIL(&table->idle, entry, in_idle);
    table->idle_bytes += entry_bytes(entry);
}

static bool read_or_solve(ModeTable *table, const ModeRequest *request, bool *is_reused, TurbidError *error) {
    ModeFolder *folder = table ? table->folder : NULL;
    *is_reused = folder && mode_folder_read(folder, request);
    if (*is_reused) return true;
    TRY(request->solve(request->context, request->modes, error));
    if (folder) mode_folder_write(folder, request);
    return true;
}

/* If the thread that fills an entry fails, one of those that wait tries in its turn. */
bool mode_table_get(ModeTable *table, const ModeRequest *request, bool *is_reused, TurbidError *error) {
    *is_reused = false;
    if (!table) return read_or_solve(table, request, is_reused, error);
    const uint64_t hash = XXH3_64bits(request->key, request->key_size);
    pthread_mutex_lock(&table->lock);
    Entry *entry = take(table, request, hash);
    while (entry && entry->is_pending) pthread_cond_wait(&table->filled, &table->lock);
    const void *held = entry ? entry->modes : NULL;
    if (entry) entry->is_pending = !held;
    pthread_mutex_unlock(&table->lock);

    if (held) memcpy(request->modes, held, request->size);
    *is_reused = held != NULL;
    const bool ok = held || read_or_solve(table, request, is_reused, error);
    if (!entry) return ok;
    void *copy = ok && !held ? malloc(request->size) : NULL;
    if (copy) memcpy(copy, request->modes, request->size);

    pthread_mutex_lock(&table->lock);
    if (!held) {
        entry->modes = copy;
        entry->is_pending = false;
        pthread_cond_broadcast(&table->filled);
    }
    release(table, entry);
    pthread_mutex_unlock(&table->lock);
    return ok;
}
