#include "cli/child.h"

#include "base/clock.h"
#include "base/saver.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SIGNAL_STATUS = 128, STAT_SIZE = 128 };

/* In seconds. A process that waits for a dead file server may outlast SIGKILL. */
static const double LONGEST_DEATH = 5, LONGEST_SAVE = 300;
static const struct timespec PAUSE = {.tv_nsec = 10000000};

static _Noreturn void become(char *const *words, int output, bool is_mute) {
    setsid();
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    dup2(output, STDOUT_FILENO);
    const int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    if (is_mute || isatty(STDIN_FILENO)) dup2(nothing, STDIN_FILENO);
    if (is_mute) dup2(nothing, STDERR_FILENO);
    execvp(words[0], words);
    dprintf(STDERR_FILENO, "turbid: cannot run %s: %s\n", words[0], strerror(errno));
    _exit(TURBID_BAD_INPUT);
}

bool child_start(Child *child, char *const *words, bool is_mute, TurbidError *error) {
    *child = (Child){.output = -1, .has_exited = true};
    prctl(PR_SET_CHILD_SUBREAPER, 1); /* orphans become children of this process */
    signal(SIGCHLD, SIG_DFL);
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) return fail(error, "cannot make a pipe: %s", strerror(errno));
    const pid_t pid = fork();
    if (pid == 0) become(words, ends[1], is_mute);
    if (pid > 0)
        *child = (Child){.pid = pid, .output = ends[0]};
    else
        error_set(error, TURBID_FAILED, "cannot start %s: %s", words[0], strerror(errno));
    close(ends[1]);
    if (pid < 0) close(ends[0]);
    return pid > 0;
}

void child_close(Child *child) {
    if (child->output >= 0) close(child->output);
    child->output = -1;
}

void child_listen(Child *child, int milliseconds) {
    child->size -= child->taken;
    memmove(child->buffer, child->buffer + child->taken, child->size);
    child->taken = 0;
    if (poll(&(struct pollfd){child->output, POLLIN, 0}, 1, milliseconds) > 0) {
        const ssize_t size =
            read(child->output, child->buffer + child->size, CHILD_BUFFER_SIZE - child->size);
        if (size > 0) child->size += (size_t)size;
        if (size == 0 || (size < 0 && errno != EINTR)) child_close(child);
    }
    /* It stays a zombie until children_kill, so that no other process can get its number. */
    siginfo_t end = {0};
    if (child->has_exited || waitid(P_PID, (id_t)child->pid, &end, WEXITED | WNOHANG | WNOWAIT) != 0) return;
    child->has_exited = end.si_pid != 0;
    child->status = end.si_status + (end.si_code == CLD_EXITED ? 0 : SIGNAL_STATUS);
}

const char *child_line(Child *child) {
    char *line = child->buffer + child->taken;
    const size_t left = child->size - child->taken;
    char *end = memchr(line, '\n', left);
    if (!end && left < CHILD_BUFFER_SIZE && (child->output >= 0 || !left)) return NULL;
    child->taken += end ? (size_t)(end - line) + 1 : left;
    *(end ? end : line + left) = '\0';
    return line;
}

void child_terminate(const Child *child) {
    if (child->pid > 0) kill(-child->pid, SIGTERM);
}

typedef struct {
    pid_t pid;
    bool is_zombie, is_saving;
} Process;

/* Finds the next child in /proc. One in this process's own session is none of ours: a shell leaves such a
 * child when it runs `exec turbid ... > >(tee log)`. */
static bool next_child(DIR *processes, Process *process) {
    for (const struct dirent *entry; processes && (entry = readdir(processes));) {
        const pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
        char text[STAT_SIZE];
        snprintf(text, sizeof text, "/proc/%d/stat", pid);
        FILE *file = pid > 0 ? fopen(text, "re") : NULL;
        if (!file) continue;
        const char *name_end = fgets(text, sizeof text, file) ? strrchr(text, ')') : NULL;
        fclose(file);
        /* "PID (NAME) STATE PARENT ..." */
        if (!name_end || strtol(name_end + 3, NULL, 10) != getpid() || getsid(pid) == getsid(0)) continue;
        *process = (Process){pid, name_end[2] == 'Z', strstr(text, "(" SAVER_NAME ")") != NULL};
        return true;
    }
    return false;
}

bool children_live(void) {
    DIR *processes = opendir("/proc");
    bool found = false;
    for (Process process; !found && next_child(processes, &process);) found = !process.is_zombie;
    if (processes) closedir(processes);
    return found;
}

/* Each death makes more orphans, so this goes on until a whole look finds none. */
void children_kill(bool spares_saves) {
    const double start = clock_seconds();
    for (bool found = true; found; nanosleep(&PAUSE, NULL)) {
        found = false;
        DIR *processes = opendir("/proc");
        for (Process process; next_child(processes, &process);) {
            const double waited = clock_seconds() - start;
            const bool is_spared = spares_saves && process.is_saving && waited < LONGEST_SAVE;
            if (!is_spared) kill(process.pid, SIGKILL);
            waitpid(process.pid, NULL, WNOHANG);
            found |= is_spared || waited < LONGEST_DEATH;
        }
        if (processes) closedir(processes);
    }
}
