/* A block of arrays that grows, and that can be copied to a GPU in one piece. */
#ifndef TURBID_GEOMETRY_COMMON_ARENA_H
#define TURBID_GEOMETRY_COMMON_ARENA_H

#include "base/error.h"
#include "geometry/common/model.h"

/* Zeroed, it is empty. The owner frees `data`. */
typedef struct {
    char *data;
    uint64_t bytes;
} Arena;

/* Appends a zeroed array and returns it, or NULL when memory runs out. The block may move, so earlier
 * pointers into it are void. */
void *arena_add(Arena *arena, Offset *offset, uint64_t count, uint64_t size, TurbidError *error);

/* The arrays of a geometry. The models of a sweep's points share them, and do not change them. */
typedef struct {
    uint32_t owners; /* changed atomically */
    Arena arena;
    /* A GPU's copy, which its back end makes once. */
    void *on_device;
    void (*free_on_device)(void *on_device);
} SharedArena;

/* Releases `*shared`, and puts an empty one in its place. */
bool shared_arena_renew(SharedArena **shared, TurbidError *error);
/* Both accept NULL. */
SharedArena *shared_arena_share(SharedArena *shared);
void shared_arena_release(SharedArena *shared);

#endif
