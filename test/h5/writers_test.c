/* Whatever the threads pack, HDF5's own filters read back. */
#include "h5/writers.h"
#include "support/command.h"
#include "support/random.h"
#include "support/suite.h"

#include <stdlib.h>
#include <string.h>

static const struct {
    Handle type;
    size_t size;
    Shape shape;
    uint32_t threads;
} CASES[] = {{TYPE_UINT64, 8, {1, {13 * CHUNK_ELEMENTS - 5}}, 3},
             {TYPE_DOUBLE, 8, {3, {5, 201, 333}}, 2},
             {TYPE_UINT32, 4, {2, {1001, 301}}, 1},
             {TYPE_UINT16, 2, {2, {1001, 301}}, 2},
             {TYPE_UINT8, 1, {2, {1001, 301}}, 2}};

typedef struct {
    uint8_t *bytes;
    size_t size;
} Source;

/* Its chunks are in turn noise, small numbers, all ones, sparse and blank. */
static Source source_for(const Shape *shape, size_t size) {
    TestRandom random = {.seed = size};
    const Source source = {calloc(shape_elements(shape), size), size};
    uint32_t kind = 0;
    for (Range chunk = {0}; chunk.end < shape_elements(shape); kind = (kind + 1) % 5) {
        chunk = chunk_at(shape, chunk.end);
        for (uint64_t i = chunk.first; i < chunk.end; i++) {
            const uint64_t bits = random_bits(&random);
            const uint64_t kinds[] = {bits, bits % 700, UINT64_MAX, bits % 97 ? 0 : bits, 0};
            memcpy(source.bytes + i * size, &kinds[kind], size);
        }
    }
    return source;
}

static bool copy_chunk(void *context, uint32_t writer, Range chunk, void *const values[]) {
    (void)writer;
    const Source *source = context;
    memcpy(values[0], source->bytes + chunk.first * source->size, range_size(chunk) * source->size);
    return true;
}

START_TEST(chunks_of_every_kind_read_back) {
    const Shape shape = CASES[_i].shape;
    Source source = source_for(&shape, CASES[_i].size);
    Container file = container_create(folder_path("a.h5"));
    const Array array = array_create(&file, file.root, "a", CASES[_i].type, shape, true);
    ck_assert_uint_eq(array_writers(&file, &array, CASES[_i].threads), CASES[_i].threads);
    arrays_write_made(&file, &array, 1, CASES[_i].threads, (ChunkMaker){&source, copy_chunk});
    release(&file, array.dataset);
    ck_assert(container_close(&file));

    file = container_open(folder_path("a.h5"));
    uint64_t count = 0;
    void *values = read_list(&file, "a", CASES[_i].type, &count);
    ck_assert(container_close(&file));
    ck_assert_uint_eq(count, shape_elements(&shape));
    ck_assert(!memcmp(values, source.bytes, count * source.size));
    free(values);
    free(source.bytes);
}

START_TEST(a_failure_on_any_thread_fails_the_file) {
    const Shape shape = CASES[0].shape;
    Source source = source_for(&shape, CASES[0].size);
    Container file = container_create(folder_path("a.h5"));
    const Array array = array_create(&file, file.root, "a", CASES[0].type, shape, true);
    release(&file, array.dataset);
    ck_assert(!file.failed);
    arrays_write_made(&file, &array, 1, 2, (ChunkMaker){&source, copy_chunk});
    ck_assert(!container_close(&file));
    free(source.bytes);
}

SUITE(writers) {
    tcase_add_loop_test(tests, chunks_of_every_kind_read_back, 0, sizeof CASES / sizeof *CASES);
    tcase_add_test(tests, a_failure_on_any_thread_fails_the_file);
}
