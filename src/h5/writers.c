#include "h5/writers.h"

#include "h5/backlog.h"
#include "h5/pack.h"

#include <omp.h>
#include <pthread.h>
#include <stdlib.h>

typedef struct {
    const Array *arrays;
    size_t count;
    ChunkMaker maker;
    pthread_mutex_t lock;
    uint64_t next; /* the first element that no writer has taken */
} Writing;

uint32_t array_writers(const Container *file, const Array *array, uint32_t threads) {
    const bool is_large =
        array->is_packed && shape_elements(&array->shape) > 4 * (uint64_t)threads * CHUNK_ELEMENTS;
    return is_large && !(file->packers && file->packers->ready(file->packers->context)) ? threads : 1;
}

/* Empty at the end. A writer that has failed ends the work of all. */
static Range take_chunk(Writing *writing, const Container *file) {
    const Shape *shape = &writing->arrays->shape;
    pthread_mutex_lock(&writing->lock);
    const uint64_t end = shape_elements(shape);
    const Range chunk =
        file->failed || writing->next == end ? (Range){end, end} : chunk_at(shape, writing->next);
    writing->next = chunk.end;
    pthread_mutex_unlock(&writing->lock);
    return chunk;
}

static void write_chunks(Writing *writing, Container *file, uint32_t writer) {
    const uint64_t elements = shape_elements(&writing->arrays->shape);
    const size_t bytes =
        (elements < CHUNK_ELEMENTS ? elements : CHUNK_ELEMENTS) * element_size(writing->arrays->type);
    char *room = malloc(MOST_ARRAYS_AT_ONCE * bytes + 1);
    require(file, room != NULL);
    void *values[MOST_ARRAYS_AT_ONCE] = {0};
    for (size_t i = 0; room && i < MOST_ARRAYS_AT_ONCE; i++) values[i] = room + i * bytes;
    for (Range chunk; chunk = take_chunk(writing, file), range_size(chunk);) {
        if (!writing->maker.make(writing->maker.context, writer, chunk, values)) continue;
        for (size_t i = 0; i < writing->count; i++) array_write(file, &writing->arrays[i], chunk, values[i]);
    }
    free(room);
}

void arrays_write_made(Container *file, const Array *arrays, size_t count, uint32_t writers,
                       ChunkMaker maker) {
    Writing writing = {arrays, count, maker, PTHREAD_MUTEX_INITIALIZER, 0};
    if (file->failed) return;
    if (writers == 1) {
        write_chunks(&writing, file, 0);
        return;
    }
#pragma omp parallel num_threads(writers)
    {
        Container own = {.root = file->root, .is_written = true};
        write_chunks(&writing, &own, (uint32_t)omp_get_thread_num());
        backlog_finish(&own);
        pthread_mutex_lock(&writing.lock);
        if (own.failed && !file->failed) file->cause = own.cause;
        file->failed |= own.failed;
        pthread_mutex_unlock(&writing.lock);
    }
}
