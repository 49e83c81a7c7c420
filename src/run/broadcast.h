/* Only rank 0 reads the input; these bring it to the others. */
#ifndef TURBID_RUN_BROADCAST_H
#define TURBID_RUN_BROADCAST_H

#include "parallel/mpi/communicator.h"
#include "scene/scene.h"

/* Collective. Rank 0 brings the text, or NULL if it lacked the memory; the others get one to free. */
bool text_broadcast(Communicator *comm, char **text, TurbidError *error);
/* Collective: gives every rank the scene of rank 0. Each releases its own with scene_free. */
bool scene_broadcast(Communicator *comm, Scene *scene, TurbidError *error);

#endif
