#include "formats/stl/stl.h"

#include "formats/text/word_file.h"

#include <endian.h>
#include <string.h>

/* A binary file has 80 bytes of any text and the count. Each triangle has 12 floats, of which the first three
 * are its normal, and two spare bytes. */
enum { HEADER_BYTES = 84, TRIANGLE_BYTES = 50, NORMAL_BYTES = 12 };

static uint32_t word_at(const uint8_t *bytes) {
    uint32_t word;
    memcpy(&word, bytes, sizeof word);
    return le32toh(word);
}

static uint64_t binary_bytes(uint64_t count) { return HEADER_BYTES + count * TRIANGLE_BYTES; }

static bool read_binary(const WordFile *file, uint64_t count, Triangles *triangles, TurbidError *error) {
    if (file->bytes != binary_bytes(count))
        return refuse(error,
                      "it is %s: a binary STL of %" PRIu64 " triangles has %" PRIu64 " bytes, not %" PRIu64,
                      file->bytes < binary_bytes(count) ? "cut off" : "too long", count, binary_bytes(count),
                      file->bytes);
    TRY(triangles_reserve(triangles, count, error));
    for (; triangles->count < count; triangles->count++) {
        uint8_t bytes[TRIANGLE_BYTES];
        if (!fread(bytes, sizeof bytes, 1, file->file)) return refuse(error, "it is cut off");
        for (size_t i = 0; i < 9; i++) {
            const uint32_t bits = word_at(bytes + NORMAL_BYTES + i * sizeof bits);
            float coordinate;
            memcpy(&coordinate, &bits, sizeof bits);
            triangles->corners[triangles->count][i / 3][i % 3] = (double)coordinate;
        }
    }
    return triangles_finish(triangles, (TriangleNumbers){.first = 1}, error);
}

typedef struct {
    WordFile *file;
    Triangles *triangles;
    uint64_t room, *lines;
    TurbidError *error;
} Ascii;

static bool starts_with(const WordFile *file, const char *keyword) {
    return file->count && strcasecmp(file->words[0], keyword) == 0;
}

/* `shown` is the keyword as messages give it. */
static bool expect(const Ascii *ascii, const char *keyword, const char *shown) {
    const WordFile *file = ascii->file;
    if (!file->count) return refuse_words(ascii->error, file, "it is cut off; expected '%s'", shown);
    return starts_with(file, keyword) ||
           refuse_words(ascii->error, file, "expected '%s', not '%.40s'", shown, file->words[0]);
}

static bool expect_next(const Ascii *ascii, const char *keyword, const char *shown) {
    return word_file_next(ascii->file, ascii->error) && expect(ascii, keyword, shown);
}

static bool make_room(Ascii *ascii) {
    if (ascii->triangles->count < ascii->room) return true;
    const uint64_t doubled = 2 * ascii->room + 1024;
    ascii->room = doubled > MAX_TRIANGLES && ascii->room < MAX_TRIANGLES ? MAX_TRIANGLES : doubled;
    TRY(triangles_reserve(ascii->triangles, ascii->room, ascii->error));
    uint64_t *lines = reallocarray(ascii->lines, ascii->room, sizeof *lines);
    if (lines) ascii->lines = lines;
    return lines || fail(ascii->error, "out of memory for the surface");
}

static bool read_vertex(const Ascii *ascii, double corner[3]) {
    const WordFile *file = ascii->file;
    TRY(expect_next(ascii, "vertex", "vertex"));
    if (file->count != 4)
        return refuse_words(ascii->error, file, "a vertex has 3 numbers, not %zu", file->count - 1);
    for (size_t i = 0; i < 3; i++) TRY(word_file_number(file, i + 1, &corner[i], ascii->error));
    return true;
}

static bool read_facet(Ascii *ascii) {
    TRY(expect(ascii, "facet", "facet' or 'endsolid") && make_room(ascii));
    const uint64_t triangle = ascii->triangles->count++;
    ascii->lines[triangle] = ascii->file->line;
    TRY(expect_next(ascii, "outer", "outer loop"));
    for (size_t i = 0; i < 3; i++) TRY(read_vertex(ascii, ascii->triangles->corners[triangle][i]));
    return expect_next(ascii, "endloop", "endloop") && expect_next(ascii, "endfacet", "endfacet");
}

/* Several solids in one file make one surface. */
static bool read_solids(Ascii *ascii) {
    WordFile *file = ascii->file;
    TRY(word_file_next(file, ascii->error));
    if (!file->count) return refuse(ascii->error, "it is empty");
    while (file->count) {
        TRY(expect(ascii, "solid", "solid") && word_file_next(file, ascii->error));
        while (!starts_with(file, "endsolid")) TRY(read_facet(ascii) && word_file_next(file, ascii->error));
        TRY(word_file_next(file, ascii->error));
    }
    return triangles_finish(ascii->triangles, (TriangleNumbers){1, ascii->lines}, ascii->error);
}

/* A binary header may start with "solid" too. But a count within the limit has a zero byte, and text has none
 * unless it is UTF-16. */
static bool read_either(WordFile *file, Triangles *triangles, TurbidError *error) {
    const long text_start = ftell(file->file);
    uint8_t header[HEADER_BYTES];
    if (fseek(file->file, 0, SEEK_SET) == 0 && fread(header, sizeof header, 1, file->file)) {
        const uint64_t count = word_at(header + HEADER_BYTES - sizeof(uint32_t));
        const bool is_utf16 = header[0] == 0xff && header[1] == 0xfe;
        if (file->bytes == binary_bytes(count) || (!header[HEADER_BYTES - 1] && !is_utf16))
            return read_binary(file, count, triangles, error);
    }
    if (fseek(file->file, text_start, SEEK_SET) != 0) return refuse(error, "it cannot be read twice");
    Ascii ascii = {file, triangles, .error = error};
    const bool ok = read_solids(&ascii);
    free(ascii.lines);
    return ok;
}

bool stl_read(const char *path, Triangles *triangles, TurbidError *error) {
    WordFile file;
    const bool ok = word_file_open(path, &file, error) && read_either(&file, triangles, error);
    word_file_close(&file);
    return ok;
}
