#include "run/detached.h"

#include "base/saver.h"
#include "base/temporary.h"
#include "h5/container.h"

#include <omp.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

bool shard_save_detached(const RunMetadata *metadata, const Accumulator *accumulator, const char *path,
                         int unfinished, int lock) {
    mark_as_live(unfinished);
    const pid_t copy = h5_fork();
    if (copy == 0) {
        setsid();                     /* the launcher signals the rank's whole process group */
        omp_set_max_active_levels(0); /* the copy has none of the threads that OpenMP counts on */
        prctl(PR_SET_NAME, SAVER_NAME);
        if (lock >= 0) close(lock);
        const Summary summary = metadata_summary(metadata, &accumulator->sums);
        _exit(shard_save(metadata, &summary, accumulator, path, &(TurbidError){0}) ? TURBID_OK
                                                                                   : TURBID_FAILED);
    }
    close(unfinished);
    int status = 0;
    return copy > 0 && waitpid(copy, &status, 0) == copy && status == 0;
}
