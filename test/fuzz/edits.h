/* A fuzzer's bytes as edits to what an HDF5 file holds: its values, texts, shapes, types and links. HDF5
 * makes each edit, so the file and its checksums stay valid, and only our own checks can refuse it. */
#ifndef TURBID_TEST_FUZZ_EDITS_H
#define TURBID_TEST_FUZZ_EDITS_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
    const uint8_t *next;
    size_t left;
} ByteStream;

/* A little-endian number of that many bytes. Past the end, they are zeros. */
uint64_t take(ByteStream *bytes, size_t width);
/* Copies the file, and edits the copy. */
void copy_with_edits(const char *original, const char *copy, ByteStream edits);
/* Runs the scene that the first byte picks, on an edited copy of the file that `write_original` makes once.
 */
void check_edited(void (*write_original)(const char *path), const char *const *scenes, size_t count,
                  ByteStream edits);

#endif
