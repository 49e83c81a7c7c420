#include "parallel/mpi/mail.h"

#include "base/clock.h"
#include "parallel/mpi/connection.h"

#include <stdlib.h>
#include <string.h>

/* The id and the note follow the body. */
enum { TRAILER_BYTES = 2 * sizeof(uint64_t) };

/* A message whose bytes MPI may read or write until its request is complete. */
typedef struct Envelope {
    struct Envelope *next;
    MPI_Request request;
    Mail mail;
    bool has_failed;
} Envelope;

static Envelope *envelope_for(Communicator *comm, Mail mail) {
    Envelope *envelope = malloc(sizeof *envelope);
    mail.body.data = envelope ? malloc(mail.body.size + TRAILER_BYTES) : NULL;
    if (mail.body.data) {
        *envelope = (Envelope){.request = MPI_REQUEST_NULL, .mail = mail};
        return envelope;
    }
    free(envelope);
    comm->is_cut_off = true;
    return NULL;
}

static void drop(Envelope **link) {
    Envelope *envelope = *link;
    *link = envelope->next;
    free(envelope->mail.body.data);
    free(envelope);
}

void mail_free(Connection *mpi) {
    while (mpi->sending) drop(&mpi->sending);
    while (mpi->receiving) drop(&mpi->receiving);
}

/* With ULFM a call fails once its peer has died. */
static void check(Communicator *comm, Envelope *envelope, int code) {
    if (code == MPI_SUCCESS) return;
    envelope->has_failed = true;
    liveness_silence(&comm->liveness, envelope->mail.peer);
}

static bool has_ended(Communicator *comm, Envelope *envelope) {
    int is_complete = false;
    if (!envelope->has_failed)
        check(comm, envelope, MPI_Test(&envelope->request, &is_complete, MPI_STATUS_IGNORE));
    return is_complete || envelope->has_failed;
}

void mail_send(Communicator *comm, Mail mail) {
    Envelope *envelope = envelope_for(comm, mail);
    if (!envelope) return;
    char *bytes = envelope->mail.body.data;
    if (mail.body.size) memcpy(bytes, mail.body.data, mail.body.size);
    memcpy(bytes + mail.body.size, (uint64_t[]){mail.id, mail.note}, TRAILER_BYTES);
    pthread_mutex_lock(&comm->lock);
    envelope->next = comm->mpi->sending;
    comm->mpi->sending = envelope;
    check(comm, envelope,
          MPI_Isend(bytes, (int)(mail.body.size + TRAILER_BYTES), MPI_BYTE, (int)mail.peer, (int)mail.tag,
                    comm->mpi->handle, &envelope->request));
    if (has_ended(comm, envelope)) drop(&comm->mpi->sending);
    pthread_mutex_unlock(&comm->lock);
}

bool mail_is_pending(Communicator *comm, Tag tag, uint64_t id) {
    bool is_pending = false;
    pthread_mutex_lock(&comm->lock);
    for (Envelope **link = &comm->mpi->sending; *link;) {
        const Mail *mail = &(*link)->mail;
        const bool is_silent = liveness_is_silent(&comm->liveness, mail->peer);
        if (!is_silent && has_ended(comm, *link)) {
            drop(link);
            continue;
        }
        is_pending |= !is_silent && mail->tag == tag && mail->id == id;
        link = &(*link)->next;
    }
    pthread_mutex_unlock(&comm->lock);
    return is_pending;
}

/* Starts to receive a message, if one has come. Open MPI looks for new ones only after a probe that found
 * none. With ULFM such a probe reports an error once any rank has died, but messages still arrive. */
static bool begin_receiving(Communicator *comm, uint32_t from, Tag tag, Envelope **end) {
    int has_come = false, size = 0;
    MPI_Message message;
    MPI_Status status;
    for (int32_t tries = 0; !has_come && tries < 2; tries++)
        if (MPI_Improbe(from == ANY_PEER ? MPI_ANY_SOURCE : (int)from, (int)tag, comm->mpi->handle, &has_come,
                        &message, &status) != MPI_SUCCESS)
            has_come = false;
    if (!has_come) return false;
    MPI_Get_count(&status, MPI_BYTE, &size);
    *end = envelope_for(comm,
                        (Mail){(uint32_t)status.MPI_SOURCE, tag, .body.size = (size_t)size - TRAILER_BYTES});
    if (*end)
        check(comm, *end, MPI_Imrecv((*end)->mail.body.data, size, MPI_BYTE, &message, &(*end)->request));
    return *end;
}

/* The link to the first whole message of that kind; NULL if there is none. Only short messages are taken from
 * any peer, and those keep their order. */
static Envelope **find_arrived(Communicator *comm, uint32_t from, Tag tag) {
    for (Envelope **link = &comm->mpi->receiving;; link = &(*link)->next) {
        if (!*link && !begin_receiving(comm, from, tag, link)) return NULL;
        const Mail *mail = &(*link)->mail;
        if (mail->tag != tag || (from != ANY_PEER && from != mail->peer)) continue;
        if (has_ended(comm, *link)) return link;
        if (from != ANY_PEER) return NULL;
    }
}

static bool take(Communicator *comm, uint32_t from, Tag tag, uint64_t id, Mail *taken) {
    for (Envelope **link; (link = find_arrived(comm, from, tag)); drop(link)) {
        if ((*link)->has_failed) continue;
        Mail *mail = &(*link)->mail;
        uint64_t trailer[2];
        memcpy(trailer, (char *)mail->body.data + mail->body.size, TRAILER_BYTES);
        if (id != ANY_ID && trailer[0] > id) return false;
        if (id != ANY_ID && trailer[0] < id) continue;
        if (tag != TAG_PING) liveness_hear(&comm->liveness, mail->peer, clock_seconds());
        *taken = (Mail){mail->peer, tag, trailer[0], trailer[1], mail->body};
        mail->body.data = NULL;
        drop(link);
        return true;
    }
    return false;
}

bool mail_take(Communicator *comm, uint32_t from, Tag tag, uint64_t id, Mail *mail) {
    pthread_mutex_lock(&comm->lock);
    const bool is_taken = take(comm, from, tag, id, mail);
    pthread_mutex_unlock(&comm->lock);
    return is_taken;
}
