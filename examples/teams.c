/* Splits an MPI job into two teams, which run a scene at once with the seeds 1 and 2:
 *     mpicc teams.c $(pkg-config --cflags --libs turbid) -o teams
 *     mpirun -np 4 ./teams input=milk.yaml photons=1e5 */
#include <mpi.h>
#include <stdio.h>
#include <turbid/turbid.h>

/* Every rank of the team calls this. It fails on all of them or on none. */
static bool run(TurbidCommunicator *team, const char *const *options, const char *seed, TurbidError *error) {
    TurbidScene *scene = turbid_scene_create(error);
    bool ok = turbid_communicator_agree(team, scene != NULL, error);
    if (ok) turbid_scene_share(scene, team);
    const char *const own[] = {seed, NULL};
    ok = ok && turbid_scene_set(scene, options, error) && turbid_scene_set(scene, own, error);
    TurbidResult *result = ok ? turbid_run(scene, 0, error) : NULL;
    ok = result != NULL;
    if (ok && turbid_communicator_leads(team)) printf("%s %s\n", seed, turbid_result_summary(result));
    turbid_result_free(result);
    turbid_scene_free(scene);
    return ok;
}

int main(int argc, char **argv) {
    int threading, rank;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &threading);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm half;
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &half);

    TurbidError error = {0};
    TurbidCommunicator *team = turbid_communicator_copy(MPI_Comm_c2f(half), &error);
    const bool ok = team && run(team, (const char *const *)argv + 1, rank % 2 ? "seed=2" : "seed=1", &error);
    if (!ok && (!team || turbid_communicator_leads(team))) fprintf(stderr, "%s\n", error.message);
    turbid_communicator_free(team);

    MPI_Comm_free(&half);
    MPI_Finalize();
    return ok ? 0 : (int)error.status;
}
