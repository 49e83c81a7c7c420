/* What the library says of itself, and the one function that changes the whole process. */
#include "backend/backend.h"
#include "base/memory.h"
#include "h5/container.h"

#include <turbid/turbid.h>

const char *turbid_version(void) { return TURBID_VERSION; }

uint32_t turbid_physics_version(void) { return PHYSICS_VERSION; }

const char *turbid_backend_name(size_t index) {
    for (const Backend *backend = BACKENDS; backend->name; backend++)
        if (backend->runs_here && index-- == 0) return backend->name;
    return NULL;
}

void turbid_prepare_process(void) {
    memory_spare_address_space();
    h5_skip_cleanup_at_exit();
}
