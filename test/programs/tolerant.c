/* Prints whether its job would outlive a rank. */
#include "parallel/mpi/launcher.h"

#include <stdio.h>

int main(void) {
    TurbidError error = {0};
    Communicator *comm = comm_join_job("tolerant", &error);
    if (!comm) return (int)error.status;
    if (comm_rank(comm) == 0) puts(comm_is_fault_tolerant(comm) ? "yes" : "no");
    comm_close(comm);
    return 0;
}
