/* Arrays that an MCX file embeds as JData, or names as binary files. */
#include "base/memory.h"
#include "formats/mcx/json.h"
#include "formats/volume/volume.h"

#include <errno.h>
#include <limits.h>
#include <lzma.h>
#include <math.h>
#include <resolv.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <zlib.h>

typedef enum { CODEC_NONE, CODEC_ZLIB, CODEC_GZIP, CODEC_LZMA, CODEC_LZIP } Codec;
enum { MOST_LZMA_RATIO = 7200 }; /* zeros reach 7,090 */

static const size_t ITEM_BYTES[] = {1, 2, 4, 4, 8};

static size_t bytes_of(const McxArray *array) { return array->count * ITEM_BYTES[array->type]; }

static bool allocate(Draft *draft, const Node *node, McxArray *array) {
    const uint64_t room = memory_per_rank(memory_room(""), 1);
    if (bytes_of(array) > room)
        return mcx_refuse(draft, node, "the array needs %s of memory, but %s is available",
                          byte_text(bytes_of(array)).text, byte_text(room).text);
    /* One spare byte shows whether there is more data than declared. */
    array->items = malloc(bytes_of(array) + 1);
    return array->items || fail(draft->error, "out of memory") || mcx_stop(draft);
}

double mcx_array_item(const McxArray *array, size_t index) {
    switch (array->type) {
    case ITEM_UINT8: return ((const uint8_t *)array->items)[index];
    case ITEM_UINT16: return ((const uint16_t *)array->items)[index];
    case ITEM_UINT32: return ((const uint32_t *)array->items)[index];
    case ITEM_FLOAT: return ((const float *)array->items)[index];
    default: return ((const double *)array->items)[index];
    }
}

static bool check_length(Draft *draft, const Node *data, size_t bytes, const McxArray *array) {
    if (bytes > bytes_of(array))
        return mcx_refuse(draft, data, "the data expands past the %zu bytes that _ArraySize_ declares",
                          bytes_of(array));
    return bytes == bytes_of(array) ||
           mcx_refuse(draft, data, "the data is cut off after %zu of %zu bytes", bytes, bytes_of(array));
}

static bool expand(Draft *draft, const Node *data, const uint8_t *packed, size_t size, McxArray *array) {
    enum { ZLIB_OR_GZIP = MAX_WBITS + 32 };
    z_stream stream = {.next_in = (Bytef *)packed, .avail_in = (uInt)size, .next_out = array->items};
    int status = inflateInit2(&stream, ZLIB_OR_GZIP);
    while (status == Z_OK && stream.total_out <= bytes_of(array)) {
        const size_t room = bytes_of(array) + 1 - stream.total_out;
        stream.avail_out = room < UINT_MAX ? (uInt)room : UINT_MAX;
        status = inflate(&stream, Z_NO_FLUSH);
    }
    inflateEnd(&stream);
    if (status != Z_DATA_ERROR && !check_length(draft, data, stream.total_out, array)) return false;
    return status == Z_STREAM_END || mcx_refuse(draft, data, "the compressed data is damaged");
}

/* Of lzma and lzip, whose header says how much memory the decoder needs. */
static bool expand_lzma(Draft *draft, const Node *data, const uint8_t *packed, size_t size, McxArray *array) {
    lzma_stream stream = LZMA_STREAM_INIT;
    lzma_ret status = lzma_auto_decoder(&stream, memory_per_rank(memory_room(""), 1), LZMA_CONCATENATED);
    stream.next_in = packed;
    stream.avail_in = size;
    stream.next_out = array->items;
    stream.avail_out = bytes_of(array) + 1;
    while (status == LZMA_OK && stream.avail_out) status = lzma_code(&stream, LZMA_FINISH);
    const size_t bytes = stream.total_out;
    lzma_end(&stream);
    if (status == LZMA_MEMLIMIT_ERROR || status == LZMA_MEM_ERROR)
        return mcx_refuse(draft, data, "expanding the data needs more memory than is available");
    const bool is_readable = status == LZMA_OK || status == LZMA_STREAM_END || status == LZMA_BUF_ERROR;
    if (is_readable && !check_length(draft, data, bytes, array)) return false;
    return status == LZMA_STREAM_END || mcx_refuse(draft, data, "the compressed data is damaged");
}

static bool decode_text(Draft *draft, const Node *data, Codec codec, McxArray *array) {
    const char *text = json_text(draft, data, "");
    const size_t room = strlen(text) + 1;
    uint8_t *packed = malloc(room);
    if (!packed) return fail(draft->error, "out of memory") || mcx_stop(draft);
    const int size = b64_pton(text, packed, room);
    if (size < 0)
        mcx_refuse(draft, data, "the data is cut off, or is not base64");
    else if (codec != CODEC_NONE)
        (codec >= CODEC_LZMA ? expand_lzma : expand)(draft, data, packed, (size_t)size, array);
    else if (check_length(draft, data, (size_t)size, array))
        memcpy(array->items, packed, (size_t)size);
    free(packed);
    return !draft->has_failed;
}

bool mcx_array_list(Draft *draft, const Node *data, McxArray *array) {
    if (data->count != array->count)
        return mcx_refuse(draft, data, "expected %zu numbers, not %zu", array->count, data->count);
    array->type = ITEM_DOUBLE;
    if (!allocate(draft, data, array)) return false;
    json_reals(draft, data, array->count, array->count, array->items);
    return !draft->has_failed;
}

static void read_size(Draft *draft, const Node *size, size_t most, McxArray *array) {
    if (!size) return;
    if (size->kind != NODE_LIST || size->count > 4)
        mcx_refuse(draft, size, "expected a list of 1 to 4 sizes");
    array->count = 1;
    for (const Node *node = size->first; node && !draft->has_failed; node = node->next) {
        const size_t length = array->size[array->rank++] = (size_t)json_whole(draft, node, 1, INT_MAX, 1);
        if (length > most / array->count) mcx_refuse(draft, size, "at most %zu numbers fit here", most);
        array->count *= length;
    }
}

/* From the first index fastest to the last. Items move in groups of `parts`. */
static bool make_row_major(Draft *draft, const Node *node, size_t parts, McxArray *array) {
    McxArray columns = *array;
    const size_t width = parts * ITEM_BYTES[array->type];
    array->items = NULL;
    const bool ok = allocate(draft, node, array);
    for (size_t from = 0; ok && from < array->count / parts; from++) {
        size_t to = 0;
        for (size_t axis = 0, rest = from; axis < array->rank; rest /= array->size[axis++])
            to = to * array->size[axis] + rest % array->size[axis];
        memcpy((char *)array->items + to * width, (const char *)columns.items + from * width, width);
    }
    free(columns.items);
    return ok;
}

/* The array has its type, and each of the file's items is `parts` of those. */
static bool decode(Draft *draft, const Node *node, size_t most, size_t parts, McxArray *array) {
    static const char *const CODECS[] = {"base64", "zlib", "gzip", "lzma", "lzip", NULL};
    static const char *const ORDERS[] = {"r", "row", "c", "col", "column", NULL};
    json_check_keys(
        draft, node,
        "_ArrayType_ _ArraySize_ _ArrayOrder_ _ArrayData_ _ArrayZipType_ _ArrayZipSize_ _ArrayZipData_");
    const bool is_column_major = *ORDERS[json_word(draft, json_find(node, "_ArrayOrder_"), ORDERS)] == 'c';
    read_size(draft, json_need(draft, node, "_ArraySize_"), most, array);
    array->count *= parts;
    const Node *plain = json_find(node, "_ArrayData_"),
               *data = plain ? plain : json_need(draft, node, "_ArrayZipData_");
    const Codec codec =
        plain ? CODEC_NONE : (Codec)json_word(draft, json_need(draft, node, "_ArrayZipType_"), CODECS);
    if (draft->has_failed || !data) return false;
    if (data->kind == NODE_LIST && parts > 1)
        return mcx_refuse(draft, data, "numbers in JSON do not keep 64 bits; save the array with zlib");
    const size_t ratio = codec >= CODEC_LZMA ? (size_t)MOST_LZMA_RATIO : (size_t)MOST_DEFLATE_RATIO;
    if (data->kind != NODE_LIST && bytes_of(array) / ratio > strlen(json_text(draft, data, "")))
        return mcx_refuse(draft, data,
                          "the data is cut off; it cannot hold the %zu bytes that _ArraySize_ declares",
                          bytes_of(array));
    TRY(data->kind == NODE_LIST ? mcx_array_list(draft, data, array)
                                : allocate(draft, data, array) && decode_text(draft, data, codec, array));
    return !is_column_major || make_row_major(draft, data, parts, array);
}

bool mcx_array_decode(Draft *draft, const Node *node, size_t most, McxArray *array) {
    static const char *const TYPES[] = {"uint8", "uint16", "uint32", "single", "double",
                                        "int8",  "int16",  "int32",  NULL};
    *array = (McxArray){.type = json_word(draft, json_need(draft, node, "_ArrayType_"), TYPES) %
                                (ITEM_DOUBLE + 1)};
    return decode(draft, node, most, 1, array);
}

bool mcx_array_decode_bytes(Draft *draft, const Node *node, size_t most, McxArray *array) {
    if (!strcasestr(json_text(draft, json_find(node, "_ArrayType_"), ""), "int64"))
        return mcx_array_decode(draft, node, most, array);
    *array = (McxArray){.type = ITEM_UINT8};
    return decode(draft, node, most, sizeof(uint64_t), array);
}

bool mcx_array_load(Draft *draft, const Node *name, McxArray *array) {
    const char *path = mcx_path(draft, name);
    struct stat status;
    if (!path) return false;
    if (stat(path, &status) != 0) return mcx_refuse(draft, name, "cannot read %s: %s", path, strerror(errno));
    if (!S_ISREG(status.st_mode)) return mcx_refuse(draft, name, "%s is not a plain file", path);
    const size_t size = (size_t)status.st_size;
    if (array->is_limit && size <= bytes_of(array)) array->count = size;
    if (size != bytes_of(array))
        return mcx_refuse(draft, name, "%s has %zu bytes, but %s %zu", path, size,
                          array->is_limit ? "the limit is" : "the declared size needs", bytes_of(array));
    if (!allocate(draft, name, array)) return false;
    FILE *file = fopen(path, "rbe");
    if (!file || fread(array->items, 1, size, file) != size)
        mcx_refuse(draft, name, "cannot read %s: %s", path, strerror(errno));
    if (file) fclose(file);
    return !draft->has_failed;
}

const Node *json_load(Draft *draft, const Node *name, size_t most_bytes, Tree *tree) {
    McxArray text = {ITEM_UINT8, .count = most_bytes, .is_limit = true};
    const char *path = mcx_array_load(draft, name, &text) ? mcx_path(draft, name) : NULL;
    Node *root = path ? tree_add(tree, NULL, NULL, (Origin){.name = path, .line = 1}, draft->error) : NULL;
    draft->has_failed = !root || !json_read(tree, root, text.items, text.count, draft->error);
    free(text.items);
    return draft->has_failed ? NULL : root;
}
