#include "cli/stop.h"

#include "base/clock.h"
#include "cli/beacon.h"

#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>

/* In that time most runs come to where they can stop with a summary. */
static const double GRACE_SECONDS = 0.8;
static const struct timespec POLL_PAUSE = {.tv_nsec = 25000000};

static atomic_bool is_asked, is_deliberate, is_exiting;
static atomic_bool is_under_hydra; /* MPICH's launcher tells of a rank's death by SIGUSR1 */
static TurbidScene *_Atomic watched;
static _Atomic double stop_time = INFINITY;
static void (*quit_now)(void);

static bool must_live(void) { return is_exiting || (watched && turbid_has_work(watched)); }

static void ask(int number) {
    if (number != SIGTERM && !(number == SIGUSR1 && is_under_hydra)) is_deliberate = true;
    is_asked = true;
    if (watched) turbid_stop(watched);
}

static void save_progress(int number) {
    (void)number;
    if (watched) turbid_save_progress(watched);
}

/* The reader of the log may die first, as `tee` does on Ctrl-C. */
static void survive_pipe(int number) {
    if (must_live()) return;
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
    for (double quit_at = INFINITY; clock_seconds() < quit_at || must_live(); nanosleep(&POLL_PAUSE, NULL)) {
        const double now = clock_seconds();
        quit_at =
            (is_asked || now >= stop_time) && !must_live() ? fmin(quit_at, now + GRACE_SECONDS) : INFINITY;
    }
    beacon_end(&(TurbidError){.status = TURBID_UNFINISHED});
    quit_now();
    return unused;
}

bool stop_on_signals(void (*quit)(void), TurbidError *error) {
    static const int STOPS[] = {SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU};
    for (size_t i = 0; i < sizeof STOPS / sizeof *STOPS; i++) handle(STOPS[i], ask, 0);
    handle(SIGINT, ask, SA_RESETHAND);
    if (!is_ignored(SIGHUP)) handle(SIGHUP, ask, 0);
    if (!is_ignored(SIGPIPE)) handle(SIGPIPE, survive_pipe, 0);
    /* Open MPI's mpirun ends a job with SIGCONT, then SIGTERM and then SIGKILL, a second apart. */
    if (getenv("OMPI_COMM_WORLD_RANK")) {
        handle(SIGCONT, save_progress, 0);
        prctl(PR_SET_PDEATHSIG, SIGCONT); /* a rank does not outlive its launcher for long */
    }
    keep_processor_time();
    is_under_hydra = getenv("HYDI_CONTROL_FD") != NULL;
    quit_now = quit;
    pthread_t watcher;
    const int code = pthread_create(&watcher, NULL, watch, NULL);
    if (code) return fail(error, "cannot start a thread: %s", strerror(code));
    pthread_detach(watcher);
    return true;
}

void stop_watch(TurbidScene *scene) {
    watched = scene;
    if (is_asked) turbid_stop(scene);
}

void stop_after(double seconds) { stop_time = clock_seconds() + seconds; }
bool stop_is_asked(void) { return is_asked; }
bool stop_is_deliberate(void) { return is_deliberate || clock_seconds() >= stop_time; }
void stop_never_quit(void) { is_exiting = true; }
bool stop_left_threads(void) { return watched && turbid_has_threads(watched); }
