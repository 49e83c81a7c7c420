#include "run/saved_records.h"

#include "base/hash.h"
#include "base/output_file.h"
#include "base/temporary.h"
#include "run/folder.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char FILE_NAME[] = "turbid.records";

/* The photons' numbers follow, and then their words. */
typedef struct {
    uint64_t count, next, checksum;
} Head;

static uint64_t checksum(const Sums *sums, const Records *records, uint64_t count, uint64_t next) {
    char digest[DIGEST_SIZE];
    sums_digest(sums, digest);
    uint64_t hash = XXH64(digest, strlen(digest), next);
    hash = XXH64(&records->capacity, sizeof records->capacity, hash);
    hash = XXH64(records->numbers, count * sizeof *records->numbers, hash);
    return XXH64(records->words, count * records->width * sizeof *records->words, hash);
}

static bool write_file(const char *path, const Head *head, const Records *records) {
    FILE *stream = fopen(path, "wbe");
    if (!stream) return false;
    fwrite(head, sizeof *head, 1, stream);
    fwrite(records->numbers, sizeof *records->numbers, records->count, stream);
    fwrite(records->words, records->width * sizeof *records->words, records->count, stream);
    const bool is_written = !ferror(stream);
    return fclose(stream) == 0 && is_written;
}

bool records_save(const char *folder, mode_t mode, const Sums *sums, const Records *records, uint64_t next,
                  TurbidError *error) {
    const Head head = {records->count, next, checksum(sums, records, records->count, next)};
    OutputFile file;
    if (!output_file_begin(&file, path_in(folder, FILE_NAME).text, error)) return false;
    if (!(mode & S_IROTH)) chmod(file.temporary, mode);
    if (write_file(file.temporary, &head, records)) return output_file_finish(&file, OUTPUT_REPLACE, error);
    error_set(error, TURBID_FAILED, "cannot write %s: %s", file.target, strerror(errno));
    output_file_discard(&file);
    return false;
}

void records_load(const char *folder, const Sums *sums, Records *records, uint64_t *next) {
    FILE *stream = fopen(path_in(folder, FILE_NAME).text, "rbe");
    if (!stream) return;
    Head head;
    if (fread(&head, sizeof head, 1, stream) == 1 && head.count <= records->capacity &&
        fread(records->numbers, sizeof *records->numbers, head.count, stream) == head.count &&
        fread(records->words, records->width * sizeof *records->words, head.count, stream) == head.count &&
        head.checksum == checksum(sums, records, head.count, head.next)) {
        records->count = head.count;
        *next = head.next;
    }
    fclose(stream);
}

void records_remove(const char *folder) {
    const Path path = path_in(folder, FILE_NAME);
    unlink(path.text);
    temporaries_sweep(path.text);
}
