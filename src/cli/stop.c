#include "cli/stop.h"

#include "base/clock.h"
#include "parallel/mpi/communicator.h"

#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>

/* In that time most runs come to where they can stop with a summary. */
static const double GRACE_SECONDS = 0.8;
static const struct timespec LOOK_PAUSE = {.tv_nsec = 25000000};

static atomic_bool is_asked, is_deferred;
static atomic_uint alarms;
static _Atomic double stop_time = INFINITY;
static void (*quit_now)(void);

static void ask(int number) {
    (void)number;
    is_asked = true;
}

static void raise_alarm(int number) {
    (void)number;
    alarms++;
}

/* The reader of the log may die first, as `tee` does on Ctrl-C. */
static void survive_pipe(int number) {
    if (is_deferred) return;
    signal(number, SIG_DFL);
    raise(number);
}

static void handle(int number, void (*handler)(int), unsigned flags) {
    sigaction(number, &(struct sigaction){.sa_handler = handler, .sa_flags = (int)(SA_RESTART | flags)},
              NULL);
}

/* As SIGHUP is under nohup. */
static bool is_ignored(int number) {
    struct sigaction action;
    return sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN;
}

/* `ulimit -t` sets both limits alike, and the hard one kills without SIGXCPU. A twentieth is kept for saving.
 */
static void keep_processor_time(void) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_CPU, &limit) != 0 || limit.rlim_max == RLIM_INFINITY || limit.rlim_max < 2 ||
        limit.rlim_cur < limit.rlim_max)
        return;
    limit.rlim_cur -= 1 + limit.rlim_max / 20;
    setrlimit(RLIMIT_CPU, &limit);
}

static void *watch(void *unused) {
    for (double quit_at = INFINITY; clock_seconds() < quit_at || is_deferred; nanosleep(&LOOK_PAUSE, NULL)) {
        const double now = clock_seconds();
        quit_at =
            (is_asked || now >= stop_time) && !is_deferred ? fmin(quit_at, now + GRACE_SECONDS) : INFINITY;
    }
    quit_now();
    return unused;
}

bool stop_on_signals(void (*quit)(void), TurbidError *error) {
    static const int STOPS[] = {SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU};
    for (size_t i = 0; i < sizeof STOPS / sizeof *STOPS; i++) handle(STOPS[i], ask, 0);
    handle(SIGINT, ask, SA_RESETHAND);
    if (!is_ignored(SIGHUP)) handle(SIGHUP, ask, 0);
    if (!is_ignored(SIGPIPE)) handle(SIGPIPE, survive_pipe, 0);
    if (launcher_continues_before_killing()) {
        handle(SIGCONT, raise_alarm, 0);
        prctl(PR_SET_PDEATHSIG, SIGCONT); /* a rank does not outlive its launcher for long */
    }
    keep_processor_time();
    quit_now = quit;
    pthread_t watcher;
    const int code = pthread_create(&watcher, NULL, watch, NULL);
    if (code) return fail(error, "cannot start a thread: %s", strerror(code));
    pthread_detach(watcher);
    return true;
}

void stop_at(double deadline) { stop_time = deadline; }
const atomic_bool *stop_flag(void) { return &is_asked; }
atomic_bool *stop_deferral(void) { return &is_deferred; }
const atomic_uint *stop_alarms(void) { return &alarms; }
