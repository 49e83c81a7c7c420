#include "cli/progress.h"

#include "base/clock.h"

#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { BAR_WIDTH = 24, USUAL_COLUMNS = 80, LINE_SIZE = 128 };

/* In seconds. In a log, each gap between lines is as long as the run so far, up to the longest. */
static const double BAR_GAP = 0.2, FIRST_LOG_GAP = 2, LONGEST_LOG_GAP = 600;

/* 0 if it is no terminal. */
static uint32_t columns_of(int descriptor) {
    struct winsize window = {0};
    if (ioctl(descriptor, TIOCGWINSZ, &window) != 0) return 0;
    return window.ws_col ? window.ws_col : USUAL_COLUMNS;
}

/* mpirun gives a rank a pipe for stderr, and copies that to its own. */
static uint32_t launcher_columns(void) {
    char path[LINE_SIZE];
    snprintf(path, sizeof path, "/proc/%d/fd/%d", getppid(), STDERR_FILENO);
    struct stat own, parents;
    if (!getenv("OMPI_COMM_WORLD_RANK") || fstat(STDERR_FILENO, &own) != 0 || !S_ISFIFO(own.st_mode) ||
        stat(path, &parents) != 0 || !S_ISCHR(parents.st_mode))
        return 0;
    const int descriptor = open(path, O_WRONLY | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0) return 0;
    const uint32_t columns = columns_of(descriptor);
    close(descriptor);
    return columns;
}

static uint32_t terminal_columns(void) {
    const char *kind = getenv("TERM");
    if (kind && strcmp(kind, "dumb") == 0) return 0;
    return isatty(STDERR_FILENO) ? columns_of(STDERR_FILENO) : launcher_columns();
}

Progress progress_begin(void) { return (Progress){.start = clock_seconds(), .columns = terminal_columns()}; }

static void draw_bar(uint32_t columns, double share, const char *figures) {
    char bar[BAR_WIDTH + 1] = "";
    for (size_t i = 0; i < BAR_WIDTH; i++) bar[i] = (double)(i + 1) <= share * BAR_WIDTH ? '#' : '.';
    char line[2 * LINE_SIZE];
    snprintf(line, sizeof line, "[%s] %s", bar, figures);
    /* A line that wrapped could not be drawn over. */
    fprintf(stderr, "\r%.*s\033[K", (int)columns - 1, line);
}

void progress_update(Progress *progress, const TurbidEvent *event) {
    const double elapsed = clock_seconds() - progress->start;
    const double gap =
        progress->columns ? BAR_GAP : fmin(fmax(progress->shown, FIRST_LOG_GAP), LONGEST_LOG_GAP);
    if (elapsed < progress->shown + gap || event->done <= event->resumed) return;
    progress->shown = elapsed;
    const double share = (double)event->done / (double)event->total;
    const double rate = (double)(event->done - event->resumed) / elapsed;
    const double left = ceil((1 - share) * (double)event->total / rate);
    char figures[LINE_SIZE];
    snprintf(figures, sizeof figures, "%5.1f%%, %.3g %s/s, %.0f:%02.0f:%02.0f left", 100 * share, rate,
             event->text, floor(left / 3600), floor(fmod(left, 3600) / 60), fmod(left, 60));
    if (progress->columns)
        draw_bar(progress->columns, share, figures);
    else
        fprintf(stderr, "turbid: %s\n", figures);
}

void progress_end(Progress *progress) {
    if (progress->columns && progress->shown > 0) fputs("\r\033[K", stderr);
    progress->shown = 0;
}
