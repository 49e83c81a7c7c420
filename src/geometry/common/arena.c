#include "geometry/common/arena.h"

#include "base/pages.h"

#include <stdlib.h>
#include <string.h>

void *arena_add(Arena *arena, Offset *offset, uint64_t count, uint64_t size, TurbidError *error) {
    const uint64_t start = arena->bytes, bytes = (count * size / 8 + 1) * 8;
    char *grown = realloc(arena->data, start + bytes);
    if (!grown) {
        error_set(error, TURBID_FAILED, "out of memory");
        return NULL;
    }
    *arena = (Arena){grown, start + bytes};
    *offset = start;
    pages_prefer_huge(grown + start, bytes);
    return memset(grown + start, 0, bytes);
}

bool shared_arena_renew(SharedArena **shared, TurbidError *error) {
    shared_arena_release(*shared);
    *shared = calloc(1, sizeof **shared);
    if (!*shared) return fail(error, "out of memory");
    (*shared)->owners = 1;
    return true;
}

SharedArena *shared_arena_share(SharedArena *shared) {
    if (shared) __atomic_add_fetch(&shared->owners, 1, __ATOMIC_RELAXED);
    return shared;
}

void shared_arena_release(SharedArena *shared) {
    if (!shared || __atomic_sub_fetch(&shared->owners, 1, __ATOMIC_ACQ_REL)) return;
    if (shared->on_device) shared->free_on_device(shared->on_device);
    free(shared->arena.data);
    free(shared);
}
