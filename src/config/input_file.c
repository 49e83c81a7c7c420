#include "config/input_file.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

char *input_stream_read(FILE *file, const char *name, size_t *size, TurbidError *error) {
    char *text = file ? malloc(MAX_INPUT_BYTES + 1) : NULL;
    *size = text ? fread(text, 1, MAX_INPUT_BYTES + 1, file) : 0;
    if (((file && !ferror(file)) || refuse(error, "cannot read %s: %s", name, strerror(errno))) &&
        (text || fail(error, "out of memory")))
        return text;
    free(text);
    return NULL;
}

char *input_file_read(const char *path, size_t *size, TurbidError *error) {
    FILE *file = fopen(path, "rbe");
    char *text = input_stream_read(file, path, size, error);
    if (file) fclose(file);
    return text;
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
