/* Transfers of any size, which wait for the peer only until it is lost. */
#include "parallel/mpi/point_to_point.h"

#include "base/clock.h"
#include "parallel/mpi/connection.h"

#include <stdlib.h>
#include <string.h>

enum { BLOCK_BYTES = 1 << 20 };
/* A transfer needs polling to make progress, but a long wait must leave the core to others. */
static const double SPIN_SECONDS = 200e-6;
static const struct timespec NAP = {.tv_nsec = 100000};

static bool await(Communicator *comm, uint32_t peer, MPI_Request *request) {
    for (const double start = clock_seconds();;) {
        int is_done = false;
        pthread_mutex_lock(&comm->mpi->lock);
        if (MPI_Test(request, &is_done, MPI_STATUS_IGNORE) != MPI_SUCCESS)
            liveness_lose(&comm->liveness, peer);
        const bool is_lost = liveness_is_lost(&comm->liveness, peer);
        pthread_mutex_unlock(&comm->mpi->lock);
        if (is_lost || is_done) return !is_lost;
        if (clock_seconds() > start + SPIN_SECONDS) nanosleep(&NAP, NULL);
    }
}

static bool move_block(Communicator *comm, uint32_t peer, bool sends, Buffer *buffer, size_t size) {
    pthread_mutex_lock(&comm->mpi->lock);
    bool started;
    if (sends)
        started = MPI_Isend(buffer->bytes, (int)size, MPI_BYTE, (int)peer, TAG_BLOCKING, comm->mpi->handle,
                            &buffer->request) == MPI_SUCCESS;
    else
        started = MPI_Irecv(buffer->bytes, (int)size, MPI_BYTE, (int)peer, TAG_BLOCKING, comm->mpi->handle,
                            &buffer->request) == MPI_SUCCESS;
    pthread_mutex_unlock(&comm->mpi->lock);
    return started && await(comm, peer, &buffer->request);
}

static bool is_lost(Communicator *comm, uint32_t peer) {
    pthread_mutex_lock(&comm->mpi->lock);
    const bool lost = liveness_is_lost(&comm->liveness, peer);
    pthread_mutex_unlock(&comm->mpi->lock);
    return lost;
}

static bool give_up(Communicator *comm, uint32_t peer) {
    pthread_mutex_lock(&comm->mpi->lock);
    liveness_lose(&comm->liveness, peer);
    pthread_mutex_unlock(&comm->mpi->lock);
    return false;
}

/* A transfer cannot be cancelled, so it goes through a buffer that can be left to MPI if the peer is lost. */
static bool transfer(Communicator *comm, uint32_t peer, const char *from, char *into, size_t size) {
    if (is_lost(comm, peer)) return false;
    for (size_t done = 0; done < size; done += BLOCK_BYTES) {
        const size_t block = size - done < BLOCK_BYTES ? size - done : BLOCK_BYTES;
        if (!comm->mpi->spare) comm->mpi->spare = malloc(sizeof(Buffer) + BLOCK_BYTES);
        Buffer *buffer = comm->mpi->spare;
        if (!buffer) return give_up(comm, peer);
        if (from) memcpy(buffer->bytes, from + done, block);
        if (!move_block(comm, peer, from != NULL, buffer, block)) {
            buffer->next = comm->mpi->stranded;
            comm->mpi->stranded = buffer;
            comm->mpi->spare = NULL;
            return give_up(comm, peer);
        }
        if (into) memcpy(into + done, buffer->bytes, block);
    }
    return true;
}

bool comm_send(Communicator *comm, uint32_t to, const void *bytes, size_t size) {
    return transfer(comm, to, bytes, NULL, size);
}

bool comm_receive(Communicator *comm, uint32_t from, void *bytes, size_t size) {
    return transfer(comm, from, NULL, bytes, size);
}
