#include "parallel/mpi/link.h"

#include "base/clock.h"
#include "parallel/mpi/state.h"

#include <stdlib.h>
#include <string.h>

enum { BLOCK_BYTES = 1 << 20 };
/* A transfer needs polling to make progress, but a long wait must leave the core to others. */
static const double SPIN_SECONDS = 200e-6;
static const struct timespec NAP = {.tv_nsec = 100000};

static bool await(Communicator *comm, uint32_t peer, MPI_Request *request) {
    for (const double start = clock_seconds();;) {
        int is_done = false;
        pthread_mutex_lock(&comm->lock);
        if (MPI_Test(request, &is_done, MPI_STATUS_IGNORE) != MPI_SUCCESS)
            liveness_lose(&comm->liveness, peer);
        const bool is_lost = liveness_is_lost(&comm->liveness, peer);
        pthread_mutex_unlock(&comm->lock);
        if (is_lost || is_done) return !is_lost;
        if (clock_seconds() > start + SPIN_SECONDS) nanosleep(&NAP, NULL);
    }
}

static bool move_block(Communicator *comm, uint32_t peer, bool sends, Parcel *parcel, size_t size) {
    pthread_mutex_lock(&comm->lock);
    bool started;
    if (sends)
        started = MPI_Isend(parcel->bytes, (int)size, MPI_BYTE, (int)peer, TAG_LINK, MPI_COMM_WORLD,
                            &parcel->request) == MPI_SUCCESS;
    else
        started = MPI_Irecv(parcel->bytes, (int)size, MPI_BYTE, (int)peer, TAG_LINK, MPI_COMM_WORLD,
                            &parcel->request) == MPI_SUCCESS;
    pthread_mutex_unlock(&comm->lock);
    return started && await(comm, peer, &parcel->request);
}

static bool is_lost(Communicator *comm, uint32_t peer) {
    pthread_mutex_lock(&comm->lock);
    const bool lost = liveness_is_lost(&comm->liveness, peer);
    pthread_mutex_unlock(&comm->lock);
    return lost;
}

static bool give_up(Communicator *comm, uint32_t peer) {
    pthread_mutex_lock(&comm->lock);
    liveness_lose(&comm->liveness, peer);
    pthread_mutex_unlock(&comm->lock);
    return false;
}

/* A transfer cannot be called off, so it goes through a parcel that can be left behind. */
static bool transfer(Communicator *comm, uint32_t peer, const char *from, char *into, size_t size) {
    if (is_lost(comm, peer)) return false;
    for (size_t done = 0; done < size; done += BLOCK_BYTES) {
        const size_t block = size - done < BLOCK_BYTES ? size - done : BLOCK_BYTES;
        if (!comm->spare) comm->spare = malloc(sizeof(Parcel) + BLOCK_BYTES);
        Parcel *parcel = comm->spare;
        if (!parcel) return give_up(comm, peer);
        if (from) memcpy(parcel->bytes, from + done, block);
        if (!move_block(comm, peer, from != NULL, parcel, block)) {
            parcel->next = comm->stranded;
            comm->stranded = parcel;
            comm->spare = NULL;
            return give_up(comm, peer);
        }
        if (into) memcpy(into + done, parcel->bytes, block);
    }
    return true;
}

bool link_send(Communicator *comm, uint32_t to, const void *bytes, size_t size) {
    return transfer(comm, to, bytes, NULL, size);
}

bool link_receive(Communicator *comm, uint32_t from, void *bytes, size_t size) {
    return transfer(comm, from, NULL, bytes, size);
}
