#include "base/error.h"

#ifdef TURBID_LAPACK

#include "rcwa/openblas.h"

#include "base/hash.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <malloc.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Written once, under `once`. */
static pthread_once_t once = PTHREAD_ONCE_INIT;
static Openblas loaded;
static TurbidError failure;

const Openblas *const OPENBLAS = &loaded;

/* OpenBLAS reads these as it loads, and would otherwise start a thread for each core. */
static const char *const ONE_THREAD[] = {"OPENBLAS_NUM_THREADS=1", "OMP_NUM_THREADS=1", NULL};
enum { ONE_THREAD_ENTRIES = sizeof ONE_THREAD / sizeof *ONE_THREAD - 1 };

static bool refuse_missing(TurbidError *error) {
    return refuse(error, "gratings need OpenBLAS with its LAPACK (libopenblas0): %s", dlerror());
}

static bool find_symbol(void *library, const char *name, void *pointer, TurbidError *error) {
    void *address = dlsym(library, name);
    memcpy(pointer, (const void *)&address, sizeof address);
    return address || refuse_missing(error);
}

/* ONE_THREAD, and then the program's own entries, since getenv takes the first match. The caller frees it. */
static const char **loading_environment(void) {
    size_t count = 0;
    while (environ && environ[count]) count++;
    const char **entries = (const char **)calloc(ONE_THREAD_ENTRIES + count + 1, sizeof *entries);
    for (size_t i = 0; entries && i < ONE_THREAD_ENTRIES + count; i++)
        entries[i] = i < ONE_THREAD_ENTRIES ? ONE_THREAD[i] : environ[i - ONE_THREAD_ENTRIES];
    return entries;
}

/* The namespace has its own C library, and so its own environment and heap. */
static bool open_library(void **library, TurbidError *error) {
    void *libc = dlmopen(LM_ID_NEWLM, LIBC_SO, RTLD_NOW);
    Lmid_t namespace;
    if (!libc || dlinfo(libc, RTLD_DI_LMID, &namespace) != 0) return refuse_missing(error);
    const char *const **environment;
    __typeof__(mallopt) *set_heap_option;
    TRY(find_symbol(libc, "environ", (void *)&environment, error));
    TRY(find_symbol(libc, "mallopt", (void *)&set_heap_option, error));
    /* That C library is not told when a thread ends, so it could not reuse a thread's own heap. */
    set_heap_option(M_ARENA_MAX, 1);
    const char **entries = loading_environment();
    if (!entries) return fail(error, "out of memory");
    *environment = entries;
    *library = dlmopen(namespace, OPENBLAS_LIBRARY, RTLD_LAZY);
    *environment = ONE_THREAD;
    free((void *)entries);
    return *library || refuse_missing(error);
}

#define NAME_AND_POINTER(name) {#name, (void *)&loaded.name},

static bool load(TurbidError *error) {
    const struct {
        const char *name;
        void *pointer;
    } functions[] = {OPENBLAS_FUNCTIONS(NAME_AND_POINTER)};
    void *library = NULL;
    TRY(open_library(&library, error));
    for (size_t i = 0; i < sizeof functions / sizeof *functions; i++)
        TRY(find_symbol(library, functions[i].name, functions[i].pointer, error));
    if (loaded.openblas_get_num_threads() != 1)
        return fail(error, "%s does not heed OPENBLAS_NUM_THREADS, so its rounding would vary",
                    OPENBLAS_LIBRARY);
    const char *description = loaded.openblas_get_config();
    loaded.id = XXH32(description, strlen(description), 0);
    return true;
}

static void load_once(void) { load(&failure); }

bool openblas_load(TurbidError *error) {
    pthread_once(&once, load_once);
    if (failure.status != TURBID_OK) *error = failure;
    return failure.status == TURBID_OK;
}

#endif
