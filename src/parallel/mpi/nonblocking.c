/* Short messages that nobody waits for. */
#include "parallel/mpi/point_to_point.h"

#include "parallel/mpi/connection.h"

#include <stdlib.h>
#include <string.h>

void free_completed_sends(Connection *mpi) {
    for (Buffer **link = &mpi->sending; *link;) {
        Buffer *buffer = *link;
        int is_delivered = false;
        MPI_Test(&buffer->request, &is_delivered, MPI_STATUS_IGNORE);
        if (is_delivered) {
            *link = buffer->next;
            free(buffer);
        } else {
            link = &buffer->next;
        }
    }
}

bool comm_send_nonblocking(Communicator *comm, uint32_t to, const void *bytes, size_t size,
                           TurbidError *error) {
    Buffer *buffer = malloc(sizeof *buffer + size);
    if (!buffer) return fail(error, "out of memory");
    memcpy(buffer->bytes, bytes, size);
    pthread_mutex_lock(&comm->mpi->lock);
    buffer->next = comm->mpi->sending;
    comm->mpi->sending = buffer;
    if (MPI_Isend(buffer->bytes, (int)size, MPI_BYTE, (int)to, TAG_NONBLOCKING, comm->mpi->handle,
                  &buffer->request) != MPI_SUCCESS) {
        buffer->request = MPI_REQUEST_NULL;
        liveness_lose(&comm->liveness, to);
    }
    pthread_mutex_unlock(&comm->mpi->lock);
    return true; /* free_completed_sends completes the request */
}

bool probe(const Connection *mpi, int tag, MPI_Message *message, uint32_t *from) {
    /* Open MPI looks for new messages only after a probe that found none. With ULFM such a probe reports an
     * error once any rank has died, but messages still arrive. */
    for (int32_t tries = 0; tries < 2; tries++) {
        int has_arrived = false;
        MPI_Status status;
        if (MPI_Improbe(MPI_ANY_SOURCE, tag, mpi->handle, &has_arrived, message, &status) != MPI_SUCCESS ||
            !has_arrived)
            continue;
        *from = (uint32_t)status.MPI_SOURCE;
        return true;
    }
    return false;
}

bool comm_try_receive(Communicator *comm, void *bytes, size_t size) {
    if (comm->size == 1) return false;
    pthread_mutex_lock(&comm->mpi->lock);
    bool has_arrived = false;
    MPI_Message message;
    for (uint32_t from; !has_arrived && probe(comm->mpi, TAG_NONBLOCKING, &message, &from);) {
        has_arrived = MPI_Mrecv(bytes, (int)size, MPI_BYTE, &message, MPI_STATUS_IGNORE) == MPI_SUCCESS;
        if (!has_arrived) liveness_lose(&comm->liveness, from);
    }
    if (!has_arrived) free_completed_sends(comm->mpi);
    pthread_mutex_unlock(&comm->mpi->lock);
    return has_arrived;
}
