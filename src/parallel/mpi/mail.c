#include "parallel/mpi/mail.h"

#include "parallel/mpi/state.h"

#include <stdlib.h>
#include <string.h>

void forget_delivered(Communicator *comm) {
    for (Parcel **link = &comm->in_transit; *link;) {
        Parcel *parcel = *link;
        int is_delivered = false;
        MPI_Test(&parcel->request, &is_delivered, MPI_STATUS_IGNORE);
        if (is_delivered) {
            *link = parcel->next;
            free(parcel);
        } else {
            link = &parcel->next;
        }
    }
}

bool mail_send(Communicator *comm, uint32_t to, const void *bytes, size_t size, TurbidError *error) {
    Parcel *parcel = malloc(sizeof *parcel + size);
    if (!parcel) return fail(error, "out of memory");
    memcpy(parcel->bytes, bytes, size);
    pthread_mutex_lock(&comm->lock);
    parcel->next = comm->in_transit;
    comm->in_transit = parcel;
    if (MPI_Isend(parcel->bytes, (int)size, MPI_BYTE, (int)to, TAG_MAIL, MPI_COMM_WORLD, &parcel->request) !=
        MPI_SUCCESS) {
        parcel->request = MPI_REQUEST_NULL;
        liveness_lose(&comm->liveness, to);
    }
    pthread_mutex_unlock(&comm->lock);
    return true; /* forget_delivered completes the request */
}

bool probe(int tag, MPI_Message *message, uint32_t *from) {
    /* Open MPI looks for new messages only after a probe that found none. With ULFM such a probe reports an
     * error once any rank has died, but messages still arrive. */
    for (int32_t tries = 0; tries < 2; tries++) {
        int has_arrived = false;
        MPI_Status status;
        if (MPI_Improbe(MPI_ANY_SOURCE, tag, MPI_COMM_WORLD, &has_arrived, message, &status) != MPI_SUCCESS ||
            !has_arrived)
            continue;
        *from = (uint32_t)status.MPI_SOURCE;
        return true;
    }
    return false;
}

bool mail_receive(Communicator *comm, void *bytes, size_t size) {
    if (comm->size == 1) return false;
    pthread_mutex_lock(&comm->lock);
    bool has_arrived = false;
    MPI_Message message;
    for (uint32_t from; !has_arrived && probe(TAG_MAIL, &message, &from);) {
        has_arrived = MPI_Mrecv(bytes, (int)size, MPI_BYTE, &message, MPI_STATUS_IGNORE) == MPI_SUCCESS;
        if (!has_arrived) liveness_lose(&comm->liveness, from);
    }
    if (!has_arrived) forget_delivered(comm);
    pthread_mutex_unlock(&comm->lock);
    return has_arrived;
}
