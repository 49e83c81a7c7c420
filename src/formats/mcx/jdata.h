/* Writes JData: JSON whose arrays are compressed blocks, as text or in its binary form, BJData. */
#ifndef TURBID_FORMATS_MCX_JDATA_H
#define TURBID_FORMATS_MCX_JDATA_H

#include "base/error.h"
#include "formats/mcx/output.h"
#include "result/json_line.h"

#include <stdio.h>

typedef struct {
    McxCompression compression;
    bool is_binary;
} JdataStyle;

typedef struct {
    const char *type; /* such as "single" or "uint32" */
    size_t width;     /* the bytes of an item */
    size_t rank;
    const uint64_t *shape;
    bool is_column_major;
    const void *items;
} JdataArray;

void put_counts(Json parent, const char *key, const uint64_t *counts, size_t length);
bool jdata_check_size(const char *name, uint64_t bytes, TurbidError *error);
bool put_jdata_array(Json parent, const char *key, const JdataArray *array, JdataStyle style,
                     TurbidError *error);
/* Frees the document, and writes it first if it `is_whole`. The caller checks the stream for errors. */
bool jdata_finish(Json root, bool is_whole, JdataStyle style, FILE *stream, TurbidError *error);

#endif
