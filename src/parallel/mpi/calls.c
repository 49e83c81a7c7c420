#include "base/clock.h"
#include "parallel/mpi/rounds.h"

#include <stdlib.h>

void comm_serve(Communicator *comm, Service service, Handler *handler, void *context) {
    comm->services[service].handler = handler;
    comm->services[service].context = context;
}

/* A call that was not sent has the number 0. */
Call comm_call(Communicator *comm, uint32_t to, Service service, Bytes request) {
    if (gives_up_on(comm, to)) return (Call){to, 0};
    const Call call = {to, ++comm->serial};
    mail_send(comm, (Mail){to, TAG_CALL, comm->round, call.number * SERVICES + service, request});
    return call;
}

bool comm_answer(Communicator *comm, Call call, Bytes *answer) {
    *answer = (Bytes){0};
    for (const double start = clock_seconds(); call.number; wait_a_little(comm, start)) {
        Mail mail;
        if (mail_take(comm, call.rank, TAG_ANSWER, call.number, &mail)) {
            *answer = mail.body;
            mail_tidy(comm);
            return true;
        }
        if (gives_up_on(comm, call.rank) || comm->is_team_broken) break;
    }
    return false;
}

bool answer_call(Communicator *comm) {
    Mail call;
    if (round_is_missed(comm) || !mail_take(comm, 0, TAG_CALL, comm->round, &call)) return false;
    const Service service = (Service)(call.note % SERVICES);
    Handler *handler = comm->services[service].handler;
    const Bytes answer = handler ? handler(comm->services[service].context, call.body) : (Bytes){0};
    free(call.body.data);
    mail_send(comm, (Mail){0, TAG_ANSWER, call.note / SERVICES, 0, answer});
    free(answer.data);
    mail_tidy(comm);
    return true;
}
