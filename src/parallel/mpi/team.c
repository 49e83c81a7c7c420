#include "parallel/mpi/state.h"

#include <stdlib.h>

static bool list_members(Communicator *comm, Team *team, TurbidError *error) {
    TRY(comm_agree(comm, team->ranks || fail(error, "out of memory"), error) && team->ranks);
    for (uint32_t rank = 0; comm->rank == 0 && rank < comm->size; rank++)
        if (!rank || !comm_is_silent(comm, rank)) team->ranks[team->size++] = rank;
    TRY(comm_broadcast(comm, &team->size, sizeof team->size, error));
    if (team->size < comm->size)
        return comm_broadcast(comm, team->ranks, team->size * sizeof *team->ranks, error);
    for (uint32_t rank = 0; rank < comm->size; rank++) team->ranks[rank] = rank;
    return true;
}

bool team_form(Communicator *comm, TurbidError *error) {
    team_dissolve(comm);
    Team team = {.ranks = calloc(comm->size, sizeof *team.ranks)};
    if (!list_members(comm, &team, error)) {
        free(team.ranks);
        return false;
    }
    while (team.place < team.size && team.ranks[team.place] != comm->rank) team.place++;
    comm->team = team;
    comm->has_team = true;
    /* A member may have fallen silent since it was listed. */
    comm->changes_noticed = UINT64_MAX;
    return true;
}

void team_dissolve(Communicator *comm) {
    free(comm->team.ranks);
    comm->team = (Team){0};
    comm->has_team = false;
}

const Team *comm_team(const Communicator *comm) { return &comm->team; }

void team_make_room(Communicator *comm) {
    if (comm->team.size < comm->size - comm_losses(comm)) comm->is_team_broken = true;
}

void team_finish(Communicator *comm) {
    team_dissolve(comm);
    comm->is_team_broken = false;
}

bool comm_mend(Communicator *comm) {
    bool was_broken = comm->is_team_broken;
    team_finish(comm);
    return comm_broadcast(comm, &was_broken, sizeof was_broken, &(TurbidError){0}) && was_broken;
}
