/* Writes an exported file. It may replace an earlier export of the same format, but no other file. */
#ifndef TURBID_FORMATS_EXPORT_FILE_H
#define TURBID_FORMATS_EXPORT_FILE_H

#include "base/error.h"

#include <stdio.h>

typedef struct {
    const char *extension;   /* with its dot */
    const char *mark;        /* found near the start of every such file */
    const char *description; /* such as "a PNG picture" */
} Format;

/* Whether the path ends with the format's extension, in either case. */
bool format_matches(const Format *format, const char *path);

/* Refuses a file that format_write would not replace. */
bool format_check_replaceable(const Format *format, const char *path, TurbidError *error);

/* Need not check the stream for errors. */
typedef bool (*ContentWriter)(FILE *stream, void *content, TurbidError *error);

/* The file appears only when whole. It replaces none but an empty one or one of the same format. */
bool format_write(const Format *format, const char *path, ContentWriter writer, void *content,
                  TurbidError *error);

#endif
