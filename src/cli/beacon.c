#include "cli/beacon.h"

#include "cli/stop.h"

#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char MARK[] = "@turbid-supervise@";
static const struct timespec PAUSE = {.tv_nsec = 250000000};

/* A line is one write, short enough that neither a pipe nor a launcher splits it. */
enum { LINE_SIZE = 512, PIECE_SIZE = 448, NUMBER_SIZE = 24 };

static atomic_bool is_on;

static void send_text(BeaconKind kind, const char *text, size_t length) {
    char line[LINE_SIZE];
    const int size = snprintf(line, sizeof line, "%s%c%.*s\n", MARK, (int)kind, (int)length, text);
    while (is_on && write(STDOUT_FILENO, line, (size_t)size) < 0 && errno == EINTR) continue;
}

static void send_number(BeaconKind kind, uint64_t number) {
    char text[NUMBER_SIZE];
    send_text(kind, text, (size_t)snprintf(text, sizeof text, "%" PRIu64, number));
}

static void *beat(void *unused) {
    while (nanosleep(&PAUSE, NULL) == 0 || errno == EINTR) send_number(BEACON_ALIVE, stop_is_asked());
    return unused;
}

bool beacon_start(TurbidError *error) {
    is_on = true;
    send_number(BEACON_ALIVE, stop_is_asked());
    pthread_t thread;
    const int code = pthread_create(&thread, NULL, beat, NULL);
    if (code) return fail(error, "cannot start a thread: %s", strerror(code));
    pthread_detach(thread);
    return true;
}

void beacon_resumed(uint64_t items) { send_number(BEACON_RESUMED, items); }

void beacon_summary(const char *text, bool is_finished) {
    while (*text) {
        size_t length = 0;
        while (length < PIECE_SIZE && text[length] && text[length] != '\n') length++;
        const bool ends_line = text[length] == '\n';
        send_text(ends_line ? BEACON_LINE : BEACON_TEXT, text, length);
        text += length + ends_line;
    }
    send_number(BEACON_SUMMARY, is_finished);
}

static BeaconKind kind_of(const TurbidError *failure) {
    if (failure->status == TURBID_UNFINISHED && !stop_is_deliberate()) return BEACON_CUT_SHORT;
    if (failure->status == TURBID_BAD_INPUT && strstr(failure->message, "is in use by another run"))
        return BEACON_LOCKED;
    return BEACON_STATUS;
}

void beacon_end(const TurbidError *failure) {
    send_number(failure ? kind_of(failure) : BEACON_STATUS, failure ? failure->status : TURBID_OK);
    is_on = false;
}

/* A launcher may put a label before the mark. */
bool beacon_parse(const char *line, BeaconLine *parsed) {
    const char *mark = strstr(line, MARK);
    if (!mark || !mark[strlen(MARK)]) return false;
    const char *text = mark + strlen(MARK) + 1;
    *parsed = (BeaconLine){(BeaconKind)text[-1], text, strtoull(text, NULL, 10)};
    return true;
}
