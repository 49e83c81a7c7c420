#include "api/paths.h"

#include "base/output_file.h"
#include "base/temporary.h"
#include "run/folder.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

/* A path that a run will write, and the line where that run starts. */
typedef struct {
    char *path;
    size_t line;
} Claim;

__attribute__((format(printf, 3, 4))) static bool print_path(char path[PATH_MAX], TurbidError *error,
                                                             const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf(path, PATH_MAX, format, arguments);
    va_end(arguments);
    return length < PATH_MAX || refuse(error, "cannot write %.100s...: the name is too long", path);
}

static bool with_h5(const char *path, char result[PATH_MAX], TurbidError *error) {
    const char *name = basename(path), *dot = strrchr(name, '.');
    return print_path(result, error, "%.*s.h5",
                      (int)(dot && dot != name ? (size_t)(dot - path) : strlen(path)), path);
}

const char *output_folder(const Request *request, const InputRuns *runs) {
    const char *output = request->output;
    if (!output || !runs->items->mco) return NULL;
    return runs->count > 1 || folder_exists(output) || (*output && !*basename(output)) ? output : NULL;
}

static bool name_checkpoint(const Request *request, const InputRuns *runs, size_t index, RunPaths *paths,
                            TurbidError *error) {
    const char *folder = request->checkpoint;
    if (!folder && !request->saves) return true;
    if (!folder) return print_path(paths->checkpoint, error, "%s.checkpoint", paths->result);
    if (!*folder) return refuse(error, "the checkpoint's name is empty");
    if (runs->count == 1) return print_path(paths->checkpoint, error, "%s", folder);
    /* By name and not by number, so that runs may be added to the file. */
    if (!print_path(paths->checkpoint, error, "%s/%s.checkpoint", folder, runs->items[index].mco))
        return false;
    for (char *at = paths->checkpoint + strlen(folder) + 1; (at = strchr(at, '/'));) *at = '_';
    return true;
}

static bool name_outputs(const Request *request, const InputRuns *runs, size_t index, RunPaths *paths,
                         TurbidError *error) {
    const char *output = request->output, *folder = output_folder(request, runs),
               *mco = runs->items[index].mco;
    if (output && !*output) return refuse(error, "the output's name is empty");
    if (folder && *mco != '/')
        TRY(print_path(paths->mco, error, "%s%s%s", folder, *basename(folder) ? "/" : "", mco));
    else if (mco)
        TRY(print_path(paths->mco, error, "%s", mco));
    if (folder || runs->count > 1) return with_h5(paths->mco, paths->result, error);
    if (output) return print_path(paths->result, error, "%s", output);
    if (!request->input)
        return refuse(error, "the scene has no file to name its result after; give " OPTION("output"));
    return with_h5(basename(request->input), paths->result, error);
}

bool run_paths(const Request *request, const InputRuns *runs, size_t index, RunPaths *paths,
               TurbidError *error) {
    *paths->result = *paths->checkpoint = *paths->mco = '\0';
    if (request->saves) TRY(name_outputs(request, runs, index, paths, error));
    return name_checkpoint(request, runs, index, paths, error);
}

/* One spelling for all names of a place, as far as its folder exists. The caller frees it. */
static char *resolve(const char *path) {
    char *resolved = realpath(path, NULL), given[PATH_MAX + 1], folder[PATH_MAX];
    if (resolved) return resolved;
    snprintf(given, sizeof given, "%.*s.", (int)(basename(path) - path), path);
    if (!realpath(given, folder)) return strdup(path);
    return asprintf(&resolved, "%s/%s", folder, basename(path)) < 0 ? NULL : resolved;
}

static int compare_claims(const void *one, const void *other) {
    const Claim *first = one, *second = other;
    const int order = strcmp(first->path, second->path);
    return order ? order : (first->line > second->line) - (first->line < second->line);
}

static bool spares_files(const InputRun *run, const char *output, TurbidError *error) {
    for (size_t i = 0; i < run->files.count; i++)
        if (same_file(run->files.paths[i], output))
            return refuse(error,
                          "the output %s is a file that the input names, which is never replaced; choose "
                          "another name with " OPTION("output"),
                          output);
    return true;
}

static bool are_apart(const RunPaths *paths, TurbidError *error) {
    if (!*paths->result) return true;
    char *result = resolve(paths->result), *checkpoint = resolve(paths->checkpoint);
    const bool ok = ((result && checkpoint) || fail(error, "out of memory")) &&
                    (strcmp(result, checkpoint) != 0 ||
                     refuse(error, "%s cannot be both the output and the checkpoint", paths->result));
    free(checkpoint);
    free(result);
    return ok;
}

static bool claim(const char *path, size_t line, Claim *claims, size_t *count, TurbidError *error) {
    if (!*path) return true;
    claims[*count] = (Claim){resolve(path), line};
    return claims[(*count)++].path || fail(error, "out of memory");
}

static bool claim_all(const Request *request, const InputRuns *runs, Claim *claims, size_t *count,
                      TurbidError *error) {
    for (size_t i = 0; i < runs->count; i++) {
        RunPaths paths;
        const size_t line = runs->items[i].line;
        TRY(run_paths(request, runs, i, &paths, error));
        TRY(are_apart(&paths, error));
        TRY(spares_files(&runs->items[i], paths.result, error));
        TRY(claim(paths.mco, line, claims, count, error));
        TRY(claim(paths.result, line, claims, count, error));
        TRY(claim(paths.checkpoint, line, claims, count, error));
    }
    qsort(claims, *count, sizeof *claims, compare_claims);
    for (size_t i = 1; i < *count; i++)
        if (strcmp(claims[i - 1].path, claims[i].path) == 0)
            return refuse(
                error, "%s:%zu: %s is already an output of the run on line %zu; each needs a name of its own",
                request->input, claims[i].line, basename(claims[i].path), claims[i - 1].line);
    return true;
}

bool run_paths_check(const Request *request, const InputRuns *runs, TurbidError *error) {
    Claim *claims = calloc(runs->count, sizeof(RunPaths) / PATH_MAX * sizeof *claims);
    if (!claims) return fail(error, "out of memory");
    size_t count = 0;
    const bool ok = claim_all(request, runs, claims, &count, error);
    for (size_t i = 0; i < count; i++) free(claims[i].path);
    free(claims);
    return ok;
}

/* An MCML file may have tens of thousands of outputs in one folder, which is listed once. */
static void sweep_if_new(const char *path, char last[PATH_MAX]) {
    const int length = folder_length(path);
    if (!*path || (*last && length == folder_length(last) && strncmp(path, last, (size_t)length) == 0))
        return;
    output_file_sweep(path);
    snprintf(last, PATH_MAX, "%s", path);
}

bool run_paths_sweep(const Request *request, const InputRuns *runs, TurbidError *error) {
    char last[PATH_MAX] = "";
    for (size_t i = 0; i < runs->count; i++) {
        RunPaths paths;
        TRY(run_paths(request, runs, i, &paths, error));
        sweep_if_new(paths.result, last);
        sweep_if_new(paths.mco, last);
    }
    return true;
}
