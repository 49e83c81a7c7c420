#include "run/saved_records.h"

#include "base/hash.h"
#include "base/output_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The ranges of photons follow, then the records' numbers, and then their words. */
typedef struct {
    uint64_t ranges, count, checksum;
} Header;

static size_t record_bytes(const RecordSet *set) { return set->width * sizeof *set->words; }

/* Seeded with the run's name, which ties the file to its shard. */
static uint64_t checksum(ShardName name, const RecordSet *set) {
    uint64_t hash = XXH64(set->items.ranges, set->items.count * sizeof(Range), name.run);
    hash = XXH64(set->numbers, set->count * sizeof *set->numbers, hash);
    return XXH64(set->words, set->count * record_bytes(set), hash);
}

static bool write_file(const char *path, ShardName name, mode_t mode, const RecordSet *set) {
    const int file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, mode);
    FILE *stream = file < 0 ? NULL : fdopen(file, "wb");
    if (!stream) {
        if (file >= 0) close(file);
        return false;
    }
    const Header header = {set->items.count, set->count, checksum(name, set)};
    fwrite(&header, sizeof header, 1, stream);
    fwrite(set->items.ranges, sizeof(Range), header.ranges, stream);
    if (set->count) {
        fwrite(set->numbers, sizeof *set->numbers, set->count, stream);
        fwrite(set->words, record_bytes(set), set->count, stream);
    }
    const bool is_written = !ferror(stream);
    return fclose(stream) == 0 && is_written;
}

bool records_save(const char *folder, ShardName name, mode_t mode, const RecordSet *set, TurbidError *error) {
    if (!set->items.count) return true;
    OutputFile file = {.mark = -1};
    snprintf(file.target, sizeof file.target, "%s", shard_file(folder, name, RECORDS_SUFFIX).text);
    snprintf(file.temporary, sizeof file.temporary, "%s",
             shard_file(folder, name, RECORDS_SUFFIX UNFINISHED_SUFFIX).text);
    if (write_file(file.temporary, name, mode, set)) return output_file_finish(&file, OUTPUT_REPLACE, error);
    error_set(error, TURBID_FAILED, "cannot write %s: %s", file.target, strerror(errno));
    output_file_discard(&file);
    return false;
}

void records_remove(const char *folder, ShardName name) {
    unlink(shard_file(folder, name, RECORDS_SUFFIX).text);
}

static bool read_file(FILE *stream, ShardName name, RecordSet *set) {
    Header header;
    struct stat file;
    TRY(fstat(fileno(stream), &file) == 0 && fread(&header, sizeof header, 1, stream) == 1);
    /* A damaged header must not ask for much memory. */
    const uint64_t bytes = (uint64_t)file.st_size;
    TRY(header.ranges <= bytes / sizeof(Range) && header.count <= bytes / record_bytes(set));
    TRY(record_set_allocate(set, header.ranges, header.count));
    TRY(fread(set->items.ranges, sizeof(Range), header.ranges, stream) == header.ranges);
    TRY(fread(set->numbers, sizeof *set->numbers, set->count, stream) == set->count);
    TRY(fread(set->words, record_bytes(set), set->count, stream) == set->count);
    return header.checksum == checksum(name, set);
}

/* The items of a sweep's later parts move with its count of photons. */
static bool has_same_items(const RunMetadata *metadata, const Summary *shard) {
    return !problem_size(metadata->problem).has_parts ||
           shard->photons_requested == metadata->summary.photons_requested;
}

bool records_add(const char *folder, ShardName name, const RunMetadata *metadata, RecordSet *set,
                 TurbidError *error) {
    FILE *stream = set->limit ? fopen(shard_file(folder, name, RECORDS_SUFFIX).text, "rbe") : NULL;
    if (!stream) return true;
    RecordSet saved = record_set_of(set->width, set->limit);
    Summary summary;
    const bool is_sound =
        shard_inspect(metadata, shard_path(folder, name).text, &summary, &(TurbidError){0}) == SHARD_GOOD &&
        has_same_items(metadata, &summary) && read_file(stream, name, &saved);
    fclose(stream);
    const bool ok = !is_sound || record_set_merge(set, &saved);
    record_set_free(&saved);
    return ok || fail(error, "out of memory for the records");
}
