#include "result/exact.h"

#include "base/threads.h"
#include "h5/writers.h"
#include "result/file_types.h"
#include "result/format1.h"
#include "result/problem_type.h"
#include "result/table_file.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The exact sums are mostly noise, on which deflating is slowest. */
enum { COMPRESS_SUMS_FROM = 1 << 18 };

/* Sums of that physics version keep format 1's order and digest, since their files must still be checked. */
static bool has_first_physics(const Result *result) {
    return result->summary.physics_version == FORMAT1_PHYSICS;
}

/* Without the quanta that depend on the problem. */
static bool table_of(const Result *result, BlockTable *table) {
    return problem_type(result->kind)->list_blocks(result_problem(result), table);
}

static bool table_with_quanta(Problem problem, BlockTable *table) {
    const ProblemType *type = problem_type(problem.kind);
    return type->list_blocks(problem, table) && (!type->add_quanta || type->add_quanta(problem, table));
}

static bool map_for_writing(const Result *result, BlockMap *map) {
    const bool ok = table_with_quanta(result_problem(result), &map->memory) &&
                    (has_first_physics(result) ? format1_table : table_of)(result, &map->stored) &&
                    map_connect(map);
    if (ok) map_quanta_to_stored(map);
    return ok;
}

static Range chunk_from(uint64_t first, uint64_t counters) {
    return (Range){first, counters - first < CHUNK_ELEMENTS ? counters : first + CHUNK_ELEMENTS};
}

static StoredSum *allocate_chunk(const BlockTable *table) {
    return calloc(chunk_from(0, table_counters(table)).end, sizeof(StoredSum));
}

static void digest_as_format1(Result *result) {
    BlockMap map = {0};
    StoredSum *values = map_for_writing(result, &map) ? allocate_chunk(&map.stored) : NULL;
    const uint64_t counters = values ? table_counters(&map.stored) : 0;
    CounterSum hash = {0};
    for (Range span = {0}; span.end < counters;) {
        span = chunk_from(span.end, counters);
        if (map_gather(&map, &result->sums, span, 1, values)) format1_hash_add(&hash, span, values);
    }
    if (values) format1_hash_finish(hash, result->sums.items, result->summary.digest);
    free(values);
    map_free(&map);
}

uint32_t result_threads(const Result *result) {
    return result->sums.remote ? 1 : writing_threads(result->summary.threads);
}

void result_set_digest(Result *result) {
    BlockTable table = {0};
    memset(result->summary.digest, 0, sizeof result->summary.digest);
    if (has_first_physics(result))
        digest_as_format1(result);
    else if (table_with_quanta(result_problem(result), &table))
        table_digest(&table, &result->sums, result_threads(result), result->summary.digest);
    block_table_free(&table);
}

bool problem_has_same_quanta(Problem problem, Problem other) {
    if (!problem_type(problem.kind)->add_quanta) return true;
    BlockTable table = {0}, others = {0};
    bool same = table_with_quanta(problem, &table) && table_with_quanta(other, &others) &&
                table.count == others.count && table.points == others.points;
    /* An unknown quantum is NaN. */
    for (uint64_t i = 0; same && i < table.points * table.count; i++)
        same = !islessgreater(table.quanta[i], others.quanta[i]);
    block_table_free(&table);
    block_table_free(&others);
    return same;
}

typedef struct {
    const BlockMap *map;
    const Sums *sums;
    uint32_t threads; /* for each chunk */
} Gathering;

static bool gather_chunk(void *context, uint32_t writer, Range chunk, void *const values[]) {
    (void)writer;
    const Gathering *gathering = context;
    return map_gather(gathering->map, gathering->sums, chunk, gathering->threads, values[0]);
}

static void write_sums(Container *file, Handle group, const BlockMap *map, const Result *result,
                       FileRole role) {
    const uint64_t counters = table_counters(&map->stored);
    const Array array = array_create(file, group, "sums", counter_sum_type(file), list_shape(counters),
                                     role == ROLE_RESULT && counters >= COMPRESS_SUMS_FROM);
    const uint32_t threads = result_threads(result), writers = array_writers(file, &array, threads);
    arrays_write_made(file, &array, 1, writers,
                      (ChunkMaker){&(Gathering){map, &result->sums, threads / writers}, gather_chunk});
    release(file, array.dataset);
    release(file, array.type);
}

void exact_write(Container *file, Handle group, const Result *result, FileRole role) {
    BlockMap map = {0};
    require(file, *result->summary.digest && map_for_writing(result, &map));
    if (!file->failed) block_table_write(file, group, &map.stored);
    if (!file->failed) write_sums(file, group, &map, result, role);
    map_free(&map);
}

void exact_read_blocks(ResultFile *file, const Result *result) {
    Container *container = &file->container;
    BlockTable *stored = &file->map.stored, expected = {0};
    if (file->format == 1)
        require(container, format1_table(result, stored));
    else
        block_table_read(container, stored);
    /* Such sums are written again with format 1's blocks, so they can have no others. */
    if (file->format > 1 && has_first_physics(result) && !container->failed)
        require(container, format1_table(result, &expected) && expected.count == stored->count &&
                               table_counters(&expected) == table_counters(stored));
    block_table_free(&expected);
}

void exact_map_blocks(ResultFile *file, const Result *result) {
    Container *container = &file->container;
    BlockMap *map = &file->map;
    if (container->failed) return;
    const Array array = array_open(container, "/exact/sums", NO_HANDLE);
    release(container, array.dataset);
    require(container, shape_elements(&array.shape) == table_counters(&map->stored) &&
                           table_of(result, &map->memory) && map_connect(map));
}

/* A digest while it is computed. */
typedef struct {
    bool is_format1;
    CounterSum hash;
} Digest;

/* Reads the file's first `counters`, a chunk at a time. It adds them to `into` and to `digest`, unless NULL.
 */
static void stream(ResultFile *file, uint64_t counters, Sums *into, Digest *digest) {
    Container *container = &file->container;
    StoredSum *values = calloc(CHUNK_ELEMENTS + WINDOW_COUNTERS, sizeof *values);
    const Array array = array_open(container, "/exact/sums", counter_sum_type(container));
    require(container, values != NULL);
    for (Range span = {0}; values && span.end < counters && !container->failed;) {
        span = chunk_from(span.end, counters);
        if (!array_has_chunk(&array, span.first)) continue;
        array_read(container, &array, span, values);
        if (digest && digest->is_format1) format1_hash_add(&digest->hash, span, values);
        if (digest && !digest->is_format1) table_hash_add(&file->map.stored, &digest->hash, span, values);
        if (into) map_scatter(&file->map, span, values, into, values + CHUNK_ELEMENTS);
    }
    release(container, array.dataset);
    release(container, array.type);
    free(values);
}

void exact_read_first(ResultFile *file, Sums *into) {
    stream(file, map_stored_extent(&file->map, into->counters), into, NULL);
}

/* The checksums alone would pass a chunk that has turned to zeros. */
void exact_read_all(ResultFile *file, const Result *header, Sums *into) {
    Digest digest = {.is_format1 = has_first_physics(header)};
    if (!digest.is_format1) digest.hash = table_hash_start(&file->map.stored);
    stream(file, table_counters(&file->map.stored), into, &digest);
    char text[DIGEST_SIZE];
    (digest.is_format1 ? format1_hash_finish : digest_finish)(digest.hash, header->sums.items, text);
    require(&file->container, strcmp(text, header->summary.digest) == 0);
}
