#include "cli/live_hosts.h"

#include "base/clock.h"
#include "cli/child.h"

#include <stdlib.h>
#include <string.h>

/* Each host takes a launcher of its own. Those that start together can fail over their shared temporary
 * folder, so one that fails is tried again. */
enum { MOST_HOSTS = 128, MOST_TRIES = 2 };

/* In seconds: how much later than the latest answer another may come, and how long a launcher gets to end. */
static const double LONGEST_LAG = 5, LONGEST_END = 1;
static const struct timespec PAUSE = {.tv_nsec = 50000000};

typedef struct {
    const char *host;
    Child child;
    uint32_t tries;
    bool has_answered;
} Probe;

/* False once the host has answered or failed for good. */
static bool is_pending(const LaunchLine *line, Probe *probe) {
    Child *child = &probe->child;
    child_listen(child, 0);
    for (const char *text; (text = child_line(child));)
        probe->has_answered |= strstr(text, "physics version") != NULL;
    if (probe->has_answered) return false;
    if (!child->has_exited || child->output >= 0) return true;
    if (probe->tries == MOST_TRIES) return false;
    probe->tries++;
    Arguments words;
    TurbidError ignored;
    if (launch_line_for_probe(line, probe->host, &words, &ignored))
        child_start(child, words.options, true, &ignored);
    arguments_free(&words);
    return true;
}

/* Returns how many answered. */
static size_t ask(const LaunchLine *line, Probe *probes, size_t count, double timeout,
                  const atomic_uint *stop) {
    size_t answers = 0, pending = count;
    for (double end = clock_seconds() + timeout; pending && !*stop && clock_seconds() < end;) {
        nanosleep(&PAUSE, NULL);
        const size_t earlier = answers;
        answers = pending = 0;
        for (Probe *probe = probes; probe < probes + count; probe++) {
            pending += is_pending(line, probe);
            answers += probe->has_answered;
        }
        if (answers > earlier) end = clock_seconds() + LONGEST_LAG;
    }
    for (size_t i = 0; i < count; i++)
        if (!probes[i].has_answered) child_terminate(&probes[i].child);
    for (const double end = clock_seconds() + LONGEST_END; children_live() && clock_seconds() < end;)
        nanosleep(&PAUSE, NULL);
    children_kill(false);
    for (size_t i = 0; i < count; i++) child_close(&probes[i].child);
    return answers;
}

static char *list_answered(const Probe *probes, size_t count, size_t size) {
    char *list = calloc(size, 1), *end = list;
    for (size_t i = 0; list && i < count; i++)
        if (probes[i].has_answered) end = stpcpy(stpcpy(end, end == list ? "" : ","), probes[i].host);
    return list;
}

char *live_hosts(const LaunchLine *line, double timeout, const atomic_uint *stop) {
    if (!line->hosts) return NULL;
    const char *given = line->words[line->hosts];
    char *names = strdup(given), *rest = NULL, *list = NULL;
    Probe *probes = names ? calloc(MOST_HOSTS, sizeof *probes) : NULL;
    const char *host = probes ? strtok_r(names, ",", &rest) : NULL;
    size_t count = 0;
    for (; host && count < MOST_HOSTS; host = strtok_r(NULL, ",", &rest))
        probes[count++] = (Probe){host, .child = {.output = -1, .has_exited = true}};
    const size_t answers = host ? 0 : ask(line, probes, count, timeout, stop);
    if (answers && answers < count && !*stop) list = list_answered(probes, count, strlen(given) + 1);
    free(probes);
    free(names);
    return list;
}
