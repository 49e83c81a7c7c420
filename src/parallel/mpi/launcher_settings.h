/* Open MPI's parameters, as it has parsed them from mpirun's options, the environment and its files. They can
 * be read before MPI starts. Any other library has none. */
#ifndef TURBID_PARALLEL_MPI_LAUNCHER_SETTINGS_H
#define TURBID_PARALLEL_MPI_LAUNCHER_SETTINGS_H

#include <stdbool.h>

/* Opening loads Open MPI's components, which MPI_Init need not do again if it comes before the closing. */
void settings_open(void);
void settings_close(void);

bool setting_exists(const char *name);
/* Whether it is true, not 0 or not empty. */
bool setting_is_on(const char *name);
/* Whether a text holds that word, in either case. */
bool setting_holds(const char *name, const char *word);

#endif
