/* Starts MPI itself, splits its ranks into even and odd, and has each half run a scene at the same time.
 * Usage: halves EVEN_SCENE ODD_SCENE [single]. Prints each scene's name, ranks and digest. The even half
 * scores histograms, and the odd half events. With `single` it starts MPI without threads. */
#include "load/input.h"
#include "run/run.h"
#include "support/inputs.h"

#include <inttypes.h>
#include <mpi.h>
#include <stdio.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#endif

static bool run_half(Communicator *comm, const char *path, Scoring scoring, TurbidError *error) {
    Scene scene;
    TRY(scene_from_file(path, (Settings){0}, &scene, error));
    Result result;
    const RunOptions options = {.threads = 1, .scoring = scoring};
    const bool ok = run_problem(comm, transport_problem(&scene), &options, &result, error);
    if (ok && comm_rank(comm) == 0)
        printf("%s %" PRIu64 " %s\n", path, result.summary.ranks, result.summary.digest);
    result_free(&result);
    scene_free(&scene);
    return ok;
}

int main(int argc, char **argv) {
    if (argc < 3) return TURBID_BAD_INPUT;
    int threading, rank;
#ifdef __SANITIZE_ADDRESS__
    __lsan_disable(); /* Open MPI leaks */
#endif
    MPI_Init_thread(NULL, NULL, argc > 3 ? MPI_THREAD_SINGLE : MPI_THREAD_SERIALIZED, &threading);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm half;
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, 0, &half);
    /* Any message that turbid sent on the caller's own communicator would be caught by this. */
    MPI_Request trap;
    char caught[256];
    MPI_Irecv(caught, sizeof caught, MPI_BYTE, MPI_ANY_SOURCE, MPI_ANY_TAG, half, &trap);

    TurbidError error = {0};
    Communicator *comm = comm_duplicate(MPI_Comm_c2f(half), &error);
    const bool ok =
        comm && run_half(comm, argv[1 + rank % 2], rank % 2 ? SCORING_EVENTS : SCORING_HISTOGRAM, &error);
    if (comm) comm_close(comm);
    if (!ok) fprintf(stderr, "%s\n", error.message);

    MPI_Cancel(&trap);
    MPI_Wait(&trap, MPI_STATUS_IGNORE);
    MPI_Comm_free(&half);
    MPI_Finalize();
    return ok ? TURBID_OK : (int)error.status;
}
