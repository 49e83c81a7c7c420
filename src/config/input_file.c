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

bool input_files_add(InputFiles *files, const char *path, TurbidError *error) {
    for (size_t i = 0; i < files->count; i++)
        if (strcmp(files->paths[i], path) == 0) return true;
    char **paths = (char **)reallocarray((void *)files->paths, files->count + 1, sizeof *paths);
    if (!paths) return fail(error, "out of memory");
    files->paths = paths;
    paths[files->count] = strdup(path);
    return paths[files->count++] || fail(error, "out of memory");
}

bool input_files_add_all(InputFiles *files, const InputFiles *others, TurbidError *error) {
    for (size_t i = 0; i < others->count; i++) TRY(input_files_add(files, others->paths[i], error));
    return true;
}

void input_files_free(InputFiles *files) {
    for (size_t i = 0; i < files->count; i++) free(files->paths[i]);
    free((void *)files->paths);
    *files = (InputFiles){0};
}
