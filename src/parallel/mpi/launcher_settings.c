#include "parallel/mpi/launcher_settings.h"

#include <mpi.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* Elsewhere the tool interface stays closed, and its calls then return an error. */
void settings_open(void) {
#ifdef OPEN_MPI
    int threading;
    MPI_T_init_thread(MPI_THREAD_SERIALIZED, &threading);
#endif
}

void settings_close(void) { MPI_T_finalize(); }

bool setting_exists(const char *name) {
    int index;
    return MPI_T_cvar_get_index(name, &index) == MPI_SUCCESS;
}

/* The value, of any type, followed by zeros; or NULL. The caller frees it. */
static uint64_t *read_setting(const char *name) {
    int index, count;
    MPI_T_cvar_handle handle;
    if (MPI_T_cvar_get_index(name, &index) != MPI_SUCCESS ||
        MPI_T_cvar_handle_alloc(index, NULL, &handle, &count) != MPI_SUCCESS)
        return NULL;
    uint64_t *value = calloc((size_t)count + 1, sizeof *value);
    if (value) MPI_T_cvar_read(handle, value);
    MPI_T_cvar_handle_free(&handle);
    return value;
}

bool setting_is_on(const char *name) {
    uint64_t *value = read_setting(name);
    const bool is_on = value && *value;
    free(value);
    return is_on;
}

bool setting_holds(const char *name, const char *word) {
    uint64_t *value = read_setting(name);
    const bool holds = value && strcasestr((const char *)value, word);
    free(value);
    return holds;
}
