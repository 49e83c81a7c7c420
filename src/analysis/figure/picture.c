#include "analysis/figure/picture.h"

#include "analysis/figure/script.h"
#include "formats/export_file.h"

#include <errno.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct {
    Format format;
    const char *terminal;
} PictureType;

static const PictureType PICTURE_TYPES[] = {
    {{".png", "\x89PNG", "a PNG picture"}, "pngcairo size 1000,800 font 'sans,15' linewidth 1.3"},
    {{".svg", "<svg", "an SVG picture"}, "svg size 750,600 dynamic font 'sans-serif,15' background 'white'"},
    {{".pdf", "%PDF-", "a PDF file"}, "pdfcairo size 15cm,12cm font 'sans,14'"},
};

typedef struct {
    const Figure *figure;
    const char *terminal;
} Drawing;

/* gnuplot's standard streams, by descriptor. As files in memory they cannot block, gnuplot never sees a path,
 * and a full disk is ours to notice. */
enum { SCRIPT, PICTURE, MESSAGES, STREAMS };

static FILE *memory_file(void) {
    const int descriptor = memfd_create("gnuplot", MFD_CLOEXEC);
    FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "w+");
    if (!file && descriptor >= 0) close(descriptor);
    return file;
}

/* Returns 0 or an error number. */
static int spawn_gnuplot(FILE *const streams[STREAMS], pid_t *child) {
    posix_spawn_file_actions_t actions;
    int code = posix_spawn_file_actions_init(&actions);
    if (code) return code;
    for (int i = 0; i < STREAMS && !code; i++)
        code = posix_spawn_file_actions_adddup2(&actions, fileno(streams[i]), i);
    /* A user's ~/.gnuplot could send the picture elsewhere. */
    char *const words[] = {"gnuplot", "--default-settings", NULL};
    if (!code) code = posix_spawnp(child, words[0], &actions, NULL, words, environ);
    posix_spawn_file_actions_destroy(&actions);
    return code;
}

/* gnuplot echoes the failing command first and gives the cause last. */
static bool fail_with_cause(FILE *messages, int status, TurbidError *error) {
    if (WIFSIGNALED(status)) return fail(error, "gnuplot failed: %s", strsignal(WTERMSIG(status)));
    char line[512], cause[sizeof line] = "it drew nothing and gave no reason";
    if (fseek(messages, 0, SEEK_SET) == 0)
        while (fgets(line, sizeof line, messages)) {
            const char *start = line + strspn(line, " \t\n");
            if (*start) snprintf(cause, sizeof cause, "%.*s", (int)strcspn(start, "\n"), start);
        }
    return fail(error, "gnuplot failed: %s", cause);
}

static bool run_gnuplot(FILE *const streams[STREAMS], TurbidError *error) {
    pid_t child = 0;
    const int code = spawn_gnuplot(streams, &child);
    if (code == ENOENT)
        return fail(error, "drawing needs gnuplot, which is not on the PATH; install it "
                           "(Debian and Ubuntu: apt install gnuplot-nox) or use 'turbid export'");
    if (code) return fail(error, "cannot start gnuplot: %s", strerror(code));
    int status = 0;
    while (waitpid(child, &status, 0) < 0)
        if (errno != EINTR) return fail(error, "cannot wait for gnuplot: %s", strerror(errno));
    const bool drawn = status == 0 && lseek(fileno(streams[PICTURE]), 0, SEEK_END) > 0;
    return drawn || fail_with_cause(streams[MESSAGES], status, error);
}

static bool prepare_script(FILE *script, const Drawing *drawing, TurbidError *error) {
    fprintf(script, "set terminal %s\n", drawing->terminal);
    script_write(script, drawing->figure);
    return (fflush(script) == 0 && !ferror(script) && lseek(fileno(script), 0, SEEK_SET) == 0) ||
           fail(error, "cannot write gnuplot's script: %s", strerror(errno));
}

static bool copy_picture(FILE *picture, FILE *output, TurbidError *error) {
    char block[BUFSIZ];
    const bool rewound = fseek(picture, 0, SEEK_SET) == 0;
    while (rewound && !feof(picture) && !ferror(picture))
        fwrite(block, 1, fread(block, 1, sizeof block, picture), output);
    return feof(picture) || fail(error, "cannot read gnuplot's picture: %s", strerror(errno));
}

static bool draw(FILE *output, void *content, TurbidError *error) {
    FILE *streams[STREAMS] = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < STREAMS; i++) {
        streams[i] = memory_file();
        ok = streams[i] || fail(error, "cannot start gnuplot: %s", strerror(errno));
    }
    ok = ok && prepare_script(streams[SCRIPT], content, error) && run_gnuplot(streams, error) &&
         copy_picture(streams[PICTURE], output, error);
    for (size_t i = 0; i < STREAMS; i++)
        if (streams[i]) fclose(streams[i]);
    return ok;
}

static const PictureType *type_of(const char *path, TurbidError *error) {
    for (size_t i = 0; i < sizeof PICTURE_TYPES / sizeof *PICTURE_TYPES; i++)
        if (format_matches(&PICTURE_TYPES[i].format, path)) return &PICTURE_TYPES[i];
    error_set(error, TURBID_BAD_INPUT, "cannot draw '%s': the name must end in .png, .svg or .pdf", path);
    return NULL;
}

bool picture_check_name(const char *path, TurbidError *error) { return type_of(path, error) != NULL; }

bool picture_write(const Figure *figure, const char *path, TurbidError *error) {
    const PictureType *type = type_of(path, error);
    return type && format_write(&type->format, path, draw, &(Drawing){figure, type->terminal}, error);
}
