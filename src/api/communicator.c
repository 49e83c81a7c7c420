/* The public functions for communicators. A TurbidCommunicator is a Communicator under its public name. */
#include "parallel/mpi/communicator.h"
#include "parallel/mpi/launcher.h"

#include <inttypes.h>
#include <stdio.h>
#include <turbid/turbid.h>

TurbidCommunicator *turbid_communicator_copy(int32_t fortran_handle, TurbidError *error) {
    return (TurbidCommunicator *)comm_duplicate(fortran_handle, error);
}

uint32_t turbid_launcher_rank(void) { return launcher_find().rank; }

TurbidCommunicator *turbid_communicator_join(TurbidError *error) {
    char build[96];
    snprintf(build, sizeof build, "%s (physics version %" PRIu32 ", sources " SOURCE_CHECKSUM ")",
             turbid_version(), turbid_physics_version());
    return (TurbidCommunicator *)comm_join_job(build, error);
}

void turbid_communicator_free(TurbidCommunicator *communicator) {
    if (communicator) comm_close((Communicator *)communicator);
}

bool turbid_communicator_leads(const TurbidCommunicator *communicator) {
    return comm_reports_errors((const Communicator *)communicator);
}

bool turbid_communicator_agree(TurbidCommunicator *communicator, bool ok, TurbidError *error) {
    return comm_agree((Communicator *)communicator, ok, error);
}
