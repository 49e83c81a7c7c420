#include "result/exact.h"

#include "h5/array.h"
#include "result/file_types.h"
#include "result/format1.h"
#include "result/table_file.h"
#include "tally/layout.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The exact sums are mostly noise, on which deflating is slowest. */
enum { COMPRESS_SUMS_FROM = 1 << 18 };

static bool has_first_physics(const Result *result) {
    return result->summary.physics_version == FORMAT1_PHYSICS;
}

static bool table_of_gratings(const GratingSweep *gratings, BlockTable *table) {
    *table = (BlockTable){.count = gratings_blocks(gratings, NULL),
                          .parts = gratings->points,
                          .part_rows = 1,
                          .has_counts = true,
                          .points = gratings->points,
                          .quantum_rows = 1};
    if (!table_allocate(table)) return false;
    gratings_blocks(gratings, table->blocks);
    for (size_t i = 0; i < table->count; i++) table->quanta[i] = table->blocks[i].quantum;
    for (uint64_t item = 0; item < gratings->points; item++)
        table->owners[item] = gratings_point(gratings, item);
    return true;
}

/* That of a scene is without its quanta. */
static bool table_of(const Result *result, BlockTable *table) {
    return is_grating(result) ? table_of_gratings(&result->gratings, table)
                              : table_of_scene(&result->scene, table);
}

static bool table_with_quanta(const Result *result, BlockTable *table) {
    if (!table_of(result, table)) return false;
    if (!is_grating(result)) table_add_quanta(&result->scene, table);
    return true;
}

static bool map_for_writing(const Result *result, BlockMap *map) {
    const bool ok = table_with_quanta(result, &map->memory) &&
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
        if (map_gather(&map, &result->sums, span, values)) format1_hash_add(&hash, span, values);
    }
    if (values) format1_hash_finish(hash, result->sums.items, result->summary.digest);
    free(values);
    map_free(&map);
}

void result_set_digest(Result *result) {
    BlockTable table = {0};
    memset(result->summary.digest, 0, sizeof result->summary.digest);
    if (has_first_physics(result))
        digest_as_format1(result);
    else if (table_with_quanta(result, &table))
        table_digest(&table, &result->sums, result->summary.digest);
    block_table_free(&table);
}

bool same_quanta(const Scene *scene, const Scene *other) {
    BlockTable table = {0}, others = {0};
    bool same = table_of_scene(scene, &table) && table_of_scene(other, &others) &&
                table.count == others.count && table.points == others.points;
    if (same) table_add_quanta(scene, &table);
    if (same) table_add_quanta(other, &others);
    for (uint64_t i = 0; same && i < table.points * table.count; i++)
        same = !islessgreater(table.quanta[i], others.quanta[i]);
    block_table_free(&table);
    block_table_free(&others);
    return same;
}

static void write_sums(Container *file, Handle group, const BlockMap *map, const Sums *sums, bool is_shard) {
    const uint64_t counters = table_counters(&map->stored);
    const Array array = array_create(file, group, "sums", counter_sum_type(file), list_shape(counters),
                                     !is_shard && counters >= COMPRESS_SUMS_FROM);
    StoredSum *values = allocate_chunk(&map->stored);
    require(file, values != NULL);
    for (Range span = {0}; values && span.end < counters && !file->failed;) {
        span = chunk_at(&array.shape, span.end);
        if (map_gather(map, sums, span, values)) array_write(file, &array, span, values);
    }
    free(values);
    release(file, array.dataset);
    release(file, array.type);
}

void exact_write(Container *file, Handle group, const Result *result, bool is_shard) {
    BlockMap map = {0};
    require(file, *result->summary.digest && map_for_writing(result, &map));
    if (!file->failed) block_table_write(file, group, &map.stored);
    if (!file->failed) write_sums(file, group, &map, &result->sums, is_shard);
    map_free(&map);
}

static void give_copy(Container *file, Scene *scene, const double *quanta, size_t count) {
    free(scene->quanta);
    scene->quanta = calloc(count, sizeof *quanta);
    require(file, scene->quanta != NULL);
    if (scene->quanta) memcpy(scene->quanta, quanta, count * sizeof *quanta);
}

void exact_give_quanta(ResultFile *file, Scene *scene) {
    Container *container = &file->container;
    const BlockTable *table = &file->map.memory;
    if (container->failed) return;
    map_quanta_to_memory(&file->map);
    give_copy(container, scene, table->quanta, table->points * table->count);
    for (uint64_t i = 0; scene->sweep && scene->sweep->points && i < table->points; i++) {
        Scene *point = &scene->sweep->points[i];
        require(container, layout_blocks(point, NULL) == table->count);
        give_copy(container, point, table->quanta + i * table->count, table->count);
    }
}

static bool has_block(const BlockTable *table, const char *name) {
    for (size_t i = 0; i < table->count; i++)
        if (strcmp(table->blocks[i].name, name) == 0) return true;
    return false;
}

void exact_open(ResultFile *file, Result *result) {
    Container *container = &file->container;
    BlockMap *map = &file->map;
    if (file->format == 1)
        require(container, format1_table(result, &map->stored));
    else
        block_table_read(container, &map->stored);
    if (container->failed) return;
    result->gratings.lacks_truncation = !has_block(&map->stored, "truncation_error");
    const Array array = array_open(container, "/exact/sums", NO_HANDLE);
    release(container, array.dataset);
    require(container, shape_elements(&array.shape) == table_counters(&map->stored) &&
                           table_of(result, &map->memory) && map_connect(map));
    if (!is_grating(result)) exact_give_quanta(file, &result->scene);
}

/* The first `counters` of the file. `hash` may be NULL, like `into`. */
static void stream(ResultFile *file, uint64_t counters, Sums *into, CounterSum *hash,
                   bool hashes_as_format1) {
    Container *container = &file->container;
    StoredSum *values = calloc(CHUNK_ELEMENTS + WINDOW_COUNTERS, sizeof *values);
    const Array array = array_open(container, "/exact/sums", counter_sum_type(container));
    require(container, values != NULL);
    for (Range span = {0}; values && span.end < counters && !container->failed;) {
        span = chunk_from(span.end, counters);
        if (!array_has_chunk(&array, span.first)) continue;
        array_read(container, &array, span, values);
        if (hash && hashes_as_format1) format1_hash_add(hash, span, values);
        if (hash && !hashes_as_format1) table_hash_add(&file->map.stored, hash, span, values);
        if (into) map_scatter(&file->map, span, values, into, values + CHUNK_ELEMENTS);
    }
    release(container, array.dataset);
    release(container, array.type);
    free(values);
}

void exact_read_first(ResultFile *file, Sums *into) {
    stream(file, map_stored_extent(&file->map, into->counters), into, NULL, false);
}

/* The checksums alone would pass a chunk that has turned to zeros. */
void exact_read_all(ResultFile *file, const Result *head, Sums *into) {
    const bool is_first = has_first_physics(head);
    CounterSum hash = is_first ? (CounterSum){0} : table_hash_start(&file->map.stored);
    stream(file, table_counters(&file->map.stored), into, &hash, is_first);
    char digest[DIGEST_SIZE];
    (is_first ? format1_hash_finish : digest_finish)(hash, head->sums.items, digest);
    require(&file->container, strcmp(digest, head->summary.digest) == 0);
}
