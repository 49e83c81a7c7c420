/* The public functions for communicators. A TurbidCommunicator is a Communicator under its public name. */
#include "parallel/mpi/communicator.h"

#include <turbid/turbid.h>

TurbidCommunicator *turbid_communicator_copy(int32_t fortran_handle, TurbidError *error) {
    return (TurbidCommunicator *)comm_duplicate(fortran_handle, error);
}

TurbidCommunicator *turbid_communicator_join(TurbidError *error) {
    return (TurbidCommunicator *)comm_start_mpi(error);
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
