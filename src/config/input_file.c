#include "config/input_file.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

char *input_file_read(const char *path, size_t *size, TurbidError *error) {
    char *text = malloc(MAX_INPUT_BYTES + 1);
    FILE *file = text ? fopen(path, "rbe") : NULL;
    *size = file ? fread(text, 1, MAX_INPUT_BYTES + 1, file) : 0;
    const bool ok = (text || fail(error, "out of memory")) &&
                    ((file && !ferror(file)) || refuse(error, "cannot read %s: %s", path, strerror(errno)));
    if (file) fclose(file);
    if (ok) return text;
    free(text);
    return NULL;
}
