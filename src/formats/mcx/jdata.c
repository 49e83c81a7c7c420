#include "formats/mcx/jdata.h"

#include <json-c/json.h>
#include <limits.h>
#include <resolv.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

static const char *const ZIP_TYPES[MCX_COMPRESSIONS] = {"zlib", "gzip", "base64"};
static const char DATA_KEY[] = "_ArrayZipData_";
/* json-c counts a text in an int, and base64 makes four letters of three bytes. */
static const size_t MAX_BLOCK_BYTES = 1500000000;

typedef struct {
    const uint8_t *bytes;
    size_t count;
} Block;

void put_counts(Json parent, const char *key, const uint64_t *counts, size_t length) {
    const Json list = put_list(parent, key);
    for (size_t i = 0; i < length; i++) put_count(list, NULL, counts[i]);
}

/* The caller frees the bytes, which are NULL when memory runs out. */
static Block deflated(Block plain, McxCompression compression) {
    enum { GZIP_WRAPPER = 16, MEMORY_LEVEL = 8 };
    z_stream stream = {.next_in = (Bytef *)plain.bytes, .avail_in = (uInt)plain.count};
    if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED,
                     MAX_WBITS + (compression == MCX_GZIP ? GZIP_WRAPPER : 0), MEMORY_LEVEL,
                     Z_DEFAULT_STRATEGY) != Z_OK)
        return (Block){0};
    stream.avail_out = (uInt)deflateBound(&stream, plain.count);
    uint8_t *packed = stream.next_out = malloc(stream.avail_out);
    if (packed) deflate(&stream, Z_FINISH);
    deflateEnd(&stream);
    return (Block){packed, stream.total_out};
}

static void put_base64(Json parent, Block block) {
    const size_t room = block.count / 3 * 4 + 5;
    char *text = malloc(room);
    *parent.failed |= !text;
    if (text) put_bytes(parent, DATA_KEY, text, b64_ntop(block.bytes, block.count, text, room));
    free(text);
}

static void put_block(Json parent, Block plain, JdataStyle style) {
    if (style.compression == MCX_BASE64) {
        put_base64(parent, plain);
        return;
    }
    const Block packed = deflated(plain, style.compression);
    if (!packed.bytes)
        *parent.failed = true;
    else if (style.is_binary)
        put_bytes(parent, DATA_KEY, packed.bytes, (int)packed.count);
    else
        put_base64(parent, packed);
    free((void *)packed.bytes);
}

bool jdata_check_size(const char *name, uint64_t bytes, TurbidError *error) {
    return bytes <= MAX_BLOCK_BYTES ||
           refuse(
               error,
               "%s has more than 1.5 GB, the most that turbid puts in JSON; use a binary format such as mc2",
               name);
}

bool put_jdata_array(Json parent, const char *key, const JdataArray *array, JdataStyle style,
                     TurbidError *error) {
    uint64_t count = 1;
    for (size_t i = 0; i < array->rank; i++) count *= array->shape[i];
    TRY(jdata_check_size(key, count * array->width, error));
    const Json object = put_object(parent, key);
    put_text(object, "_ArrayType_", array->type);
    put_counts(object, "_ArraySize_", array->shape, array->rank);
    if (array->is_column_major) put_text(object, "_ArrayOrder_", "c");
    put_text(object, "_ArrayZipType_", ZIP_TYPES[style.compression]);
    put_count(object, "_ArrayZipSize_", count);
    put_block(object, (Block){array->items, count * array->width}, style);
    return true;
}

/* In BJData a letter gives each value's type, and numbers have their lowest byte first. */
static void write_integer(int64_t integer, FILE *stream) {
    const bool is_byte = integer >= 0 && integer <= UINT8_MAX, is_short = integer == (int32_t)integer;
    fputc(is_byte ? 'U' : is_short ? 'l' : 'L', stream);
    fwrite(&integer, is_byte ? 1 : is_short ? 4 : 8, 1, stream);
}

static void write_counted(const char *marks, const char *bytes, size_t count, FILE *stream) {
    fputs(marks, stream);
    write_integer((int64_t)count, stream);
    fwrite(bytes, 1, count, stream);
}

/* NOLINTNEXTLINE(misc-no-recursion): the documents are a few levels deep */
static void write_binary(json_object *value, bool is_data, FILE *stream) {
    switch (json_object_get_type(value)) {
    case json_type_object:
        fputc('{', stream);
        for (struct json_object_iterator at = json_object_iter_begin(value),
                                         end = json_object_iter_end(value);
             !json_object_iter_equal(&at, &end); json_object_iter_next(&at)) {
            const char *key = json_object_iter_peek_name(&at);
            write_counted("", key, strlen(key), stream);
            write_binary(json_object_iter_peek_value(&at), strcmp(key, DATA_KEY) == 0, stream);
        }
        fputc('}', stream);
        break;
    case json_type_array:
        fputc('[', stream);
        for (size_t i = 0; i < json_object_array_length(value); i++)
            write_binary(json_object_array_get_idx(value, i), false, stream);
        fputc(']', stream);
        break;
    case json_type_string:
        write_counted(is_data ? "[$U#" : "S", json_object_get_string(value),
                      (size_t)json_object_get_string_len(value), stream);
        break;
    case json_type_int: write_integer(json_object_get_int64(value), stream); break;
    case json_type_double:
        fputc('D', stream);
        fwrite(&(double){json_object_get_double(value)}, sizeof(double), 1, stream);
        break;
    case json_type_boolean: fputc(json_object_get_boolean(value) ? 'T' : 'F', stream); break;
    default: fputc('Z', stream);
    }
}

static bool write_document(json_object *root, JdataStyle style, FILE *stream) {
    if (style.is_binary) {
        write_binary(root, false, stream);
        return true;
    }
    const char *text =
        json_object_to_json_string_ext(root, JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_NOSLASHESCAPE);
    if (!text) return false;
    fputs(text, stream);
    fputc('\n', stream);
    return true;
}

bool jdata_finish(Json root, bool is_whole, JdataStyle style, FILE *stream, TurbidError *error) {
    const bool ok = is_whole && ((!*root.failed && write_document(root.node, style, stream)) ||
                                 fail(error, "out of memory"));
    json_object_put(root.node);
    return ok;
}
