#include "formats/export_file.h"

#include "base/output_file.h"
#include "base/text.h"

#include <errno.h>
#include <string.h>
#include <zlib.h>

enum { HEAD_SIZE = 4096 };

bool format_matches(const Format *format, const char *path) { return has_extension(path, format->extension); }

bool format_check_replaceable(const Format *format, const char *path, TurbidError *error) {
    gzFile existing = gzopen(path, "rbe"); /* it also reads what is not compressed */
    if (!existing) return errno == ENOENT || refuse(error, "cannot replace %s: %s", path, strerror(errno));
    char head[HEAD_SIZE] = "";
    const bool empty = gzread(existing, head, sizeof head) == 0 && gzdirect(existing);
    gzclose(existing);
    return empty || memmem(head, sizeof head, format->mark, strlen(format->mark)) ||
           refuse(error, "%s exists and is not %s; remove it or choose another name", path,
                  format->description);
}

static bool fill(const OutputFile *file, ContentWriter writer, void *content, TurbidError *error) {
    FILE *stream = fopen(file->temporary, "wbe");
    if (!stream) return fail(error, "cannot write %s: %s", file->target, strerror(errno));
    const bool made = writer(stream, content, error), written = !ferror(stream);
    const bool closed = fclose(stream) == 0;
    return made && ((written && closed) || fail(error, "cannot write %s: %s", file->target, strerror(errno)));
}

bool format_write(const Format *format, const char *path, ContentWriter writer, void *content,
                  TurbidError *error) {
    OutputFile file;
    if (!output_file_begin(&file, path, error)) return false;
    if (format_check_replaceable(format, path, error) && fill(&file, writer, content, error))
        return output_file_finish(&file, OUTPUT_REPLACE, error);
    output_file_discard(&file);
    return false;
}
