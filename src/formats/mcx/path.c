/* Finding the files that an MCX input names. MCX looks in the current folder or its root path, while people
 * who run an input from elsewhere expect the files beside it. */
#include "formats/mcx/json.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

/* Under the input's folder and the current one, and then under RootPath as seen from each. */
enum { PLACES = 4 };

typedef struct {
    char text[PATH_MAX + 1];
} Path;

static Path path_at(Draft *draft, const Node *name, size_t place) {
    const Node *root = name;
    while (root->parent) root = root->parent;
    const bool is_relative = *name->text != '/';
    const Node *key = is_relative && place >= 2 ? json_find(json_find(root, "Session"), "RootPath") : NULL;
    const char *folder = json_text(draft, key, ""), *input = root->origin.name;
    const char *slash = is_relative && *folder != '/' && place % 2 == 0 ? strrchr(input, '/') : NULL;
    Path path;
    if (snprintf(path.text, sizeof path.text, "%.*s%s%s%s", slash ? (int)(slash + 1 - input) : 0, input,
                 folder, *folder ? "/" : "", name->text) >= PATH_MAX)
        mcx_refuse(draft, name, "the file's name is too long");
    return path;
}

static bool is_plain_file(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

static bool have_same_bytes(const char *path, const char *other) {
    struct stat first, second;
    if (stat(path, &first) != 0 || stat(other, &second) != 0 || first.st_size != second.st_size) return false;
    if (first.st_dev == second.st_dev && first.st_ino == second.st_ino) return true;
    FILE *files[] = {fopen(path, "rbe"), fopen(other, "rbe")};
    bool same = files[0] && files[1];
    for (bool has_more = true; same && has_more;) {
        char blocks[2][BUFSIZ];
        const size_t count = fread(blocks[0], 1, BUFSIZ, files[0]);
        same = fread(blocks[1], 1, BUFSIZ, files[1]) == count && memcmp(blocks[0], blocks[1], count) == 0;
        has_more = count == BUFSIZ;
    }
    for (size_t i = 0; i < 2; i++)
        if (files[i]) fclose(files[i]);
    return same;
}

const char *mcx_path(Draft *draft, const Node *name) {
    json_text(draft, name, "");
    if (draft->has_failed) return NULL;
    Path found = path_at(draft, name, 0);
    for (size_t place = 1; place < PLACES; place++) {
        const Path path = path_at(draft, name, place);
        if (!is_plain_file(path.text)) continue;
        if (!is_plain_file(found.text))
            found = path;
        else if (!have_same_bytes(found.text, path.text))
            mcx_refuse(draft, name, "this could be %s or %s, which differ; give the full path of one",
                       found.text, path.text);
    }
    const char *kept = draft->has_failed ? NULL : tree_keep(&draft->tree, found.text, draft->error);
    draft->has_failed = !kept || !input_files_add(&draft->out->files, kept, draft->error);
    return draft->has_failed ? NULL : kept;
}
