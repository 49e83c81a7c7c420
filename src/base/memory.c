#include "base/memory.h"

#include <ctype.h>
#include <inttypes.h>
#include <limits.h>
#include <malloc.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#define NO_LIMIT UINT64_MAX

/* Where one version of control groups keeps its figures. */
typedef struct {
    const char *marker; /* what precedes the group's path in /proc/self/cgroup */
    const char *mount, *limit;
    const char *used; /* the key in memory.stat of what cannot be dropped as cached files can */
} Hierarchy;

static const Hierarchy HIERARCHIES[] = {
    {"0::", "/sys/fs/cgroup", "/memory.max", "anon "},
    {":memory:", "/sys/fs/cgroup/memory", "/memory.limit_in_bytes", "total_rss "},
};

static FILE *open_under(const char *folder, const char *name) {
    char path[4 * PATH_MAX];
    snprintf(path, sizeof path, "%s%s", folder, name);
    return fopen(path, "re");
}

/* The number after `key` on the line that starts with it, or else `absent`. */
static uint64_t read_figure(const char *folder, const char *name, const char *key, uint64_t absent) {
    FILE *file = open_under(folder, name);
    if (!file) return absent;
    uint64_t figure = absent;
    for (char line[256]; fgets(line, sizeof line, file);) {
        if (strncmp(line, key, strlen(key)) != 0) continue;
        char *digits = line + strlen(key), *end = NULL;
        const uint64_t number = strtoull(digits, &end, 10);
        if (end != digits) figure = number;
        break;
    }
    fclose(file);
    return figure;
}

/* The lesser of `room` and what `used` leaves of `limit`. */
static uint64_t tighter(uint64_t room, uint64_t limit, uint64_t used) {
    if (limit == NO_LIMIT) return room;
    const uint64_t left = limit > used ? limit - used : 0;
    return left < room ? left : room;
}

/* A limit binds from any group above, such as a Slurm job's over its tasks. Shortens `group` on the way. */
static uint64_t narrow_by_group(uint64_t room, const char *root, const Hierarchy *hierarchy, char *group) {
    for (char *end = strchrnul(group, '\n'); end; end = strrchr(group, '/')) {
        *end = '\0';
        char folder[2 * PATH_MAX];
        snprintf(folder, sizeof folder, "%s%s%s", root, hierarchy->mount, group);
        room = tighter(room, read_figure(folder, hierarchy->limit, "", NO_LIMIT),
                       read_figure(folder, "/memory.stat", hierarchy->used, 0));
    }
    return room;
}

static uint64_t control_group_room(const char *root) {
    FILE *file = open_under(root, "/proc/self/cgroup");
    if (!file) return NO_LIMIT;
    uint64_t room = NO_LIMIT;
    for (char line[PATH_MAX]; fgets(line, sizeof line, file);)
        for (size_t i = 0; i < sizeof HIERARCHIES / sizeof *HIERARCHIES; i++) {
            char *marker = strstr(line, HIERARCHIES[i].marker);
            if (marker)
                room = narrow_by_group(room, root, &HIERARCHIES[i], marker + strlen(HIERARCHIES[i].marker));
        }
    fclose(file);
    return room;
}

static uint64_t limit_of(__rlimit_resource_t resource) {
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY ? limit.rlim_cur : NO_LIMIT;
}

void memory_spare_address_space(void) {
    if (limit_of(RLIMIT_AS) != NO_LIMIT) mallopt(M_ARENA_MAX, 1);
}

/* OMP_STACKSIZE is a number with one of the units B, K, M and G; K if it has none. */
uint64_t thread_stack_bytes(void) {
    static const char UNITS[] = "BKMG";
    pthread_attr_t attributes;
    size_t usual = 0;
    pthread_getattr_default_np(&attributes);
    pthread_attr_getstacksize(&attributes, &usual);
    pthread_attr_destroy(&attributes);
    const char *asked = getenv("OMP_STACKSIZE");
    if (!asked) return usual;
    char *end = NULL;
    const uint64_t size = strtoull(asked, &end, 10);
    end += strspn(end, " ");
    const char *unit = strchr(UNITS, *end ? toupper((unsigned char)*end) : 'K');
    return size && unit ? size << 10 * (unit - UNITS) : usual;
}

MemoryRoom memory_room(const char *root) {
    MemoryRoom room = {NO_LIMIT, control_group_room(root), NO_LIMIT};
    const uint64_t available = read_figure(root, "/proc/meminfo", "MemAvailable:", NO_LIMIT);
    if (available != NO_LIMIT) room.machine = available * 1024;
    room.address_space =
        tighter(NO_LIMIT, limit_of(RLIMIT_AS), 1024 * read_figure(root, "/proc/self/status", "VmSize:", 0));
    room.address_space = tighter(room.address_space, limit_of(RLIMIT_DATA),
                                 1024 * read_figure(root, "/proc/self/status", "VmData:", 0));
    return room;
}

uint64_t memory_per_rank(MemoryRoom room, uint32_t ranks) {
    return tighter(tighter(room.address_space, room.machine / ranks, 0), room.control_group / ranks, 0);
}

bool memory_check(MemoryRoom room, uint64_t bytes, uint32_t ranks, TurbidError *error) {
    const struct {
        uint64_t room;
        uint32_t ranks;
        const char *where;
    } limits[] = {{room.machine, ranks, "on this machine"},
                  {room.control_group, ranks, "under the job's memory limit"},
                  {room.address_space, 1, "under the limit on address space (ulimit -v or -d)"}};
    for (size_t i = 0; i < sizeof limits / sizeof *limits; i++) {
        if (bytes <= limits[i].room / limits[i].ranks) continue;
        char together[80] = "";
        if (limits[i].ranks > 1)
            snprintf(together, sizeof together, ", so %s for %" PRIu32 " ranks",
                     byte_text(bytes * ranks).text, ranks);
        return refuse(
            error,
            "the tallies need %s of memory per rank%s, but %s is available %s; use fewer bins, threads "
            "or ranks per machine, or " OPTION("no-error-bars"),
            byte_text(bytes).text, together, byte_text(limits[i].room).text, limits[i].where);
    }
    return true;
}

bool memory_check_input(uint64_t bytes, TurbidError *error) {
    enum { FEW_BYTES = 1 << 20 }; /* not worth asking the system */
    return bytes <= FEW_BYTES || bytes <= memory_per_rank(memory_room(""), 1) ||
           refuse(error, "it needs %s of memory, which this machine cannot give", byte_text(bytes).text);
}

ByteText byte_text(uint64_t bytes) {
    static const char *const units[] = {"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    size_t unit = 0;
    for (; bytes >= UINT64_C(1) << 20; unit++) bytes >>= 10;
    ByteText result;
    snprintf(result.text, sizeof result.text, "%.1f %s", (double)bytes / 1024, units[unit]);
    return result;
}
