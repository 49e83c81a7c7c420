#include "support/command.h"

#include <check.h>
#include <ftw.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { OPEN_FOLDERS = 16, SIGNAL_STATUS = 128 };

/* The strings handed out stay reachable from here, so that tests need not free them. */
static char **kept;
static size_t kept_count;

static char *keep(char *text) {
    ck_assert_ptr_nonnull(text);
    kept = reallocarray(kept, kept_count + 1, sizeof *kept);
    ck_assert_ptr_nonnull(kept);
    return kept[kept_count++] = text;
}

__attribute__((format(printf, 1, 0))) static char *format_list(const char *format, va_list arguments) {
    char *text = NULL;
    ck_assert_int_ge(vasprintf(&text, format, arguments), 0);
    return keep(text);
}

const char *test_text(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = format_list(format, arguments);
    va_end(arguments);
    return text;
}

/* Holds the captured output, and beside it the test's folder, which so contains only the test's files. */
static const char *root;

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *position) {
    (void)status, (void)kind, (void)position;
    return remove(path);
}

static void remove_root(void) { nftw(root, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS); }

const char *folder_path(const char *name) {
    if (!root) {
        const char *parent = getenv("TMPDIR");
        root = mkdtemp((char *)test_text("%s/turbid-test-XXXXXX", parent ? parent : "/tmp"));
        ck_assert_ptr_nonnull(root);
        ck_assert_int_eq(mkdir(test_text("%s/files", root), S_IRWXU), 0);
        ck_assert_int_eq(atexit(remove_root), 0);
    }
    return test_text("%s/files/%s", root, name);
}

void folder_write(const char *name, const char *text) {
    FILE *file = fopen(folder_path(name), "wb");
    ck_assert_msg(file, "cannot write %s", name);
    ck_assert_int_ge(fputs(text, file), 0);
    ck_assert_int_eq(fclose(file), 0);
}

const char *folder_read(const char *name) {
    FILE *file = fopen(folder_path(name), "rb");
    ck_assert_msg(file, "cannot read %s", name);
    struct stat status;
    ck_assert_int_eq(fstat(fileno(file), &status), 0);
    const size_t size = (size_t)status.st_size;
    char *text = keep(calloc(size + 1, 1));
    ck_assert_uint_eq(fread(text, 1, size, file), size);
    ck_assert_int_eq(fclose(file), 0);
    return text;
}

Command command_run(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *line = format_list(format, arguments);
    va_end(arguments);
    const char *script = test_text("exec </dev/null >../stdout 2>../stderr; %s", line);
    const char *folder = folder_path("");
    const pid_t child = fork();
    if (child == 0) {
        if (chdir(folder) == 0) execl("/bin/sh", "sh", "-c", script, (char *)NULL);
        _exit(EXIT_FAILURE);
    }
    ck_assert_int_gt(child, 0);
    int status = 0;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    return (Command){WIFEXITED(status) ? WEXITSTATUS(status) : SIGNAL_STATUS + WTERMSIG(status),
                     folder_read("../stdout"), folder_read("../stderr")};
}
