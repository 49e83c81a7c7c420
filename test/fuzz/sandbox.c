#include "fuzz/sandbox.h"

#include "config/sweep.h"
#include "formats/volume/volume.h"
#include "fuzz/checks.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* More points or voxels would take longer, and reach no other code. */
enum { MOST_POINTS = 16, MOST_VOXELS = 10000, MOST_SETTINGS = 8 };
#define SET_MARK "\n%set\n"
#define FILE_MARK "\n%file\n"

static char folder[PATH_MAX / 2];
static SandboxPath input;

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static void remove_folder(void) { nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS); }

static SandboxPath path_of(const char *prefix, const char *name) {
    SandboxPath path;
    snprintf(path.text, sizeof path.text, "%s%s/%s", prefix, folder, name);
    return path;
}

static void make_folder(void) {
    if (*folder) return;
    const char *parent = getenv("TMPDIR");
    snprintf(folder, sizeof folder, "%s/turbid-fuzz-XXXXXX", parent ? parent : "/tmp");
    demand(mkdtemp(folder) && atexit(remove_folder) == 0, "cannot make a folder", folder);
    demand(symlink("named", path_of("", "named.nii").text) == 0 &&
               symlink("named", path_of("", "named.h5").text) == 0,
           "cannot make a link", folder);
}

SandboxPath sandbox_path(const char *name) {
    make_folder();
    return path_of("", name);
}

SandboxPath sandbox_output(const char *name) {
    make_folder();
    return path_of("output=", name);
}

static void write_file(const char *path, const void *bytes, size_t size) {
    remove(path); /* some file systems flush a file that is overwritten */
    FILE *file = fopen(path, "wbe");
    demand(file && (!size || fwrite(bytes, size, 1, file)) && fclose(file) == 0, "cannot write", path);
}

void sandbox_write(const char *name, const void *bytes, size_t size) {
    write_file(sandbox_path(name).text, bytes, size);
}

/* Shortens `size` to what precedes the mark, and returns what follows it. */
static const uint8_t *cut(const uint8_t *bytes, size_t *size, const char *mark, size_t *rest_size) {
    const uint8_t *end = bytes + *size, *found = memmem(bytes, *size, mark, strlen(mark)),
                  *rest = found ? found + strlen(mark) : end;
    if (found) *size = (size_t)(found - bytes);
    *rest_size = (size_t)(end - rest);
    return rest;
}

static Settings split_settings(const uint8_t *bytes, size_t size) {
    static char *text;
    static const char *items[MOST_SETTINGS];
    free(text);
    text = strndup((const char *)bytes, size);
    demand(text != NULL, "out of memory", "");
    Settings settings = {items, 0};
    for (char *rest = text, *line = NULL; settings.count < MOST_SETTINGS && (line = strsep(&rest, "\n"));)
        if (*line) items[settings.count++] = line;
    return settings;
}

Sample sandbox_unpack(const char *name, const uint8_t *bytes, size_t size) {
    input = sandbox_path(name);
    size_t named_size, settings_size;
    const uint8_t *named = cut(bytes, &size, FILE_MARK, &named_size);
    const uint8_t *settings = cut(bytes, &size, SET_MARK, &settings_size);
    write_file(input.text, bytes, size);
    write_file(sandbox_path("named").text, named, named_size);
    return (Sample){input.text, split_settings(settings, settings_size)};
}

Sample sandbox_beside(const char *scene, const uint8_t *bytes, size_t size) {
    input = sandbox_path("scene.yaml");
    write_file(input.text, scene, strlen(scene));
    write_file(sandbox_path("named").text, bytes, size);
    return (Sample){.path = input.text};
}

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names for --wrap */
__typeof__(node_path) __wrap_node_path;
__typeof__(sweep_read_keys) __wrap_sweep_read_keys, __real_sweep_read_keys;
__typeof__(volume_check_size) __wrap_volume_check_size, __real_volume_check_size;

/* Every reader finds its files through this, so no input reaches beyond the folder. */
void __wrap_node_path(const Node *name, char *path, size_t size) {
    const bool is_nifti = name->text && strstr(name->text, ".nii"),
               is_hdf5 = name->text && strstr(name->text, ".h5");
    snprintf(path, size, "%s", sandbox_path(is_nifti ? "named.nii" : is_hdf5 ? "named.h5" : "named").text);
}

bool __wrap_sweep_read_keys(DocumentSweep *sweep, uint64_t most_points, TurbidError *error) {
    return __real_sweep_read_keys(sweep, most_points < MOST_POINTS ? most_points : MOST_POINTS, error);
}

bool __wrap_volume_check_size(const uint64_t size[3], uint64_t bytes_per_voxel, TurbidError *error) {
    return __real_volume_check_size(size, bytes_per_voxel, error) &&
           (size[0] * size[1] * size[2] <= MOST_VOXELS || refuse(error, "too many voxels to fuzz"));
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
