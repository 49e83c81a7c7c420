#include "config/memo.h"

#include <search.h>
#include <stdlib.h>

typedef struct {
    uint64_t hash;
    void *item;
    void (*release)(void *item);
} Entry;

static int compare_entries(const void *one, const void *other) {
    const uint64_t a = ((const Entry *)one)->hash, b = ((const Entry *)other)->hash;
    return (a > b) - (a < b);
}

void *memo_find(const Memo *memo, uint64_t hash) {
    Entry *const *place = (Entry *const *)tfind(&(Entry){.hash = hash}, &memo->root, compare_entries);
    return place ? (*place)->item : NULL;
}

bool memo_add(Memo *memo, uint64_t hash, void *item, void (*release)(void *item), TurbidError *error) {
    Entry *entry = malloc(sizeof *entry);
    if (entry) *entry = (Entry){hash, item, release};
    if (entry && tsearch(entry, &memo->root, compare_entries)) return true;
    free(entry);
    if (release) release(item);
    return fail(error, "out of memory");
}

static void free_entry(void *place) {
    Entry *entry = place;
    if (entry->release) entry->release(entry->item);
    free(entry);
}

void memo_free(Memo *memo) {
    tdestroy(memo->root, free_entry);
    memo->root = NULL;
}
