#include "rcwa/matrix.h"

#ifdef TURBID_LAPACK

#include "base/hash.h"

#include <cblas.h>
#include <dlfcn.h>
#include <lapacke.h>
#include <string.h>

#define BLAS_FUNCTIONS(X) X(openblas_set_num_threads) X(openblas_get_config) X(cblas_dgemm) X(cblas_zgemm)
/* clang-format off */
#define LAPACKE_FUNCTIONS(X)                                                                                 \
    X(LAPACKE_dgetrf_work) X(LAPACKE_dgetri_work) X(LAPACKE_zgetrf_work) X(LAPACKE_zgetri_work)              \
    X(LAPACKE_dgeev_work) X(LAPACKE_zgeev_work) X(LAPACKE_dsyevd_work) X(LAPACKE_zheevd_work)                \
    X(LAPACKE_dsygvd_work) X(LAPACKE_zhegvd_work)
/* clang-format on */

#define POINTER(name) __typeof__(name) *name; /* NOLINT(bugprone-macro-parentheses): it is a declarator */
static struct {
    BLAS_FUNCTIONS(POINTER)
    LAPACKE_FUNCTIONS(POINTER)
    uint32_t id;
} loaded;

static bool find_function(void *library, const char *name, void *pointer) {
    void *address = dlsym(library, name);
    memcpy(pointer, (const void *)&address, sizeof address);
    return address != NULL;
}

#define FIND(name) &&find_function(library, #name, (void *)&loaded.name)

/* Its names are global, so that LAPACKE calls them whichever LAPACK it was linked with. */
static bool load_openblas(void) {
    void *library = dlopen(OPENBLAS_LIBRARY, RTLD_LAZY | RTLD_GLOBAL);
    return library BLAS_FUNCTIONS(FIND);
}

static bool load_lapacke(void) {
    void *library = dlopen(LAPACKE_LIBRARY, RTLD_LAZY);
    return library LAPACKE_FUNCTIONS(FIND);
}

bool matrix_open(TurbidError *error) {
    /* Otherwise OpenBLAS starts a thread for each core as it loads. */
    setenv("OPENBLAS_NUM_THREADS", "1", 1);
    if (!load_openblas() || !load_lapacke())
        return refuse(error, "gratings need OpenBLAS and LAPACKE (libopenblas0 and liblapacke): %s",
                      dlerror());
    loaded.openblas_set_num_threads(1);
    const char *description = loaded.openblas_get_config();
    loaded.id = XXH32(description, strlen(description), 0);
    return true;
}

uint32_t matrix_library_id(void) { return loaded.id; }

static double *take_reals(Scratch *scratch, size_t count) {
    return (double *)scratch_take(scratch, (count + 1) / 2);
}

static lapack_int *take_integers(Scratch *scratch, size_t count) {
    return (lapack_int *)scratch_take(scratch, (count + 1) / 2);
}

static double *real_part(size_t n, const Complex *matrix, Scratch *scratch) {
    double *real = take_reals(scratch, n * n);
    for (size_t i = 0; i < n * n; i++) real[i] = creal(matrix[i]);
    return real;
}

/* Enough for the blocked forms of the routines. */
static size_t blocked_work(size_t n) { return 160 * n + 8192; }

static bool has_only_reals(size_t n, const Complex *matrix) {
    for (size_t i = 0; i < n * n; i++)
        if (cimag(matrix[i]) != 0) return false;
    return true;
}

/* The right matrix's imaginary part, if it has one, goes beside its real part as further columns. */
static void real_multiply(size_t n, const Complex *left, const Complex *right, Complex *product,
                          Scratch scratch) {
    const size_t area = n * n, parts = has_only_reals(n, right) ? 1 : 2;
    const blasint size = (blasint)n;
    double *factor = real_part(n, left, &scratch), *columns = take_reals(&scratch, 2 * area),
           *result = take_reals(&scratch, 2 * area);
    for (size_t i = 0; i < area; i++) columns[i] = creal(right[i]);
    for (size_t i = area; i < parts * area; i++) columns[i] = cimag(right[i - area]);
    loaded.cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, size, (blasint)(parts * n), size, 1, factor,
                       size, columns, size, 0, result, size);
    for (size_t i = 0; i < area; i++) product[i] = result[i] + I * (parts == 2 ? result[area + i] : 0);
}

void matrix_multiply(size_t n, const Complex *left, const Complex *right, Complex *product, Scratch scratch) {
    const Complex one = 1, zero = 0;
    const blasint size = (blasint)n;
    if (has_only_reals(n, left))
        real_multiply(n, left, right, product, scratch);
    else
        loaded.cblas_zgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, size, size, size, &one, left, size,
                           right, size, &zero, product, size);
}

static bool real_invert(size_t n, Complex *matrix, Scratch scratch) {
    const lapack_int size = (lapack_int)n;
    lapack_int *pivots = take_integers(&scratch, n);
    double *real = real_part(n, matrix, &scratch), *work = take_reals(&scratch, blocked_work(n));
    if (loaded.LAPACKE_dgetrf_work(LAPACK_COL_MAJOR, size, size, real, size, pivots) ||
        loaded.LAPACKE_dgetri_work(LAPACK_COL_MAJOR, size, real, size, pivots, work,
                                   (lapack_int)blocked_work(n)))
        return false;
    for (size_t i = 0; i < n * n; i++) matrix[i] = real[i];
    return true;
}

bool matrix_invert(size_t n, Complex *matrix, Scratch scratch) {
    if (has_only_reals(n, matrix)) return real_invert(n, matrix, scratch);
    const lapack_int size = (lapack_int)n;
    lapack_int *pivots = take_integers(&scratch, n);
    Complex *work = scratch_take(&scratch, blocked_work(n));
    return !loaded.LAPACKE_zgetrf_work(LAPACK_COL_MAJOR, size, size, matrix, size, pivots) &&
           !loaded.LAPACKE_zgetri_work(LAPACK_COL_MAJOR, size, matrix, size, pivots, work,
                                       (lapack_int)blocked_work(n));
}

static bool real_eigen(size_t n, const Complex *matrix, Complex *values, Complex *vectors, Scratch scratch) {
    const lapack_int size = (lapack_int)n;
    double *real = real_part(n, matrix, &scratch), *packed = take_reals(&scratch, n * n),
           *re = take_reals(&scratch, n), *im = take_reals(&scratch, n),
           *work = take_reals(&scratch, blocked_work(n));
    if (loaded.LAPACKE_dgeev_work(LAPACK_COL_MAJOR, 'N', 'V', size, real, size, re, im, NULL, 1, packed, size,
                                  work, (lapack_int)blocked_work(n)))
        return false;
    /* A conjugate pair shares two columns: the real part, then the imaginary part of the first. */
    for (size_t j = 0; j < n; j++) {
        values[j] = re[j] + I * im[j];
        for (size_t i = j * n; i < (j + 1) * n; i++) {
            if (im[j] < 0)
                vectors[i] = conj(vectors[i - n]);
            else
                vectors[i] = packed[i] + I * (im[j] > 0 ? packed[i + n] : 0);
        }
    }
    return true;
}

bool matrix_eigen(size_t n, bool is_real, Complex *matrix, Complex *values, Complex *vectors,
                  Scratch scratch) {
    if (is_real) return real_eigen(n, matrix, values, vectors, scratch);
    const lapack_int size = (lapack_int)n;
    Complex *work = scratch_take(&scratch, blocked_work(n));
    return !loaded.LAPACKE_zgeev_work(LAPACK_COL_MAJOR, 'N', 'V', size, matrix, size, values, NULL, 1,
                                      vectors, size, work, (lapack_int)blocked_work(n),
                                      take_reals(&scratch, 2 * n));
}

static bool symmetric_eigen(size_t n, Complex *matrix, const Complex *metric, double *values,
                            Scratch scratch) {
    const size_t reals = 2 * n * n + blocked_work(n), integers = 5 * n + 3;
    const lapack_int size = (lapack_int)n;
    double *real = real_part(n, matrix, &scratch), *work = take_reals(&scratch, reals);
    lapack_int *places = take_integers(&scratch, integers);
    const lapack_int status =
        metric ? loaded.LAPACKE_dsygvd_work(LAPACK_COL_MAJOR, 1, 'V', 'L', size, real, size,
                                            real_part(n, metric, &scratch), size, values, work,
                                            (lapack_int)reals, places, (lapack_int)integers)
               : loaded.LAPACKE_dsyevd_work(LAPACK_COL_MAJOR, 'V', 'L', size, real, size, values, work,
                                            (lapack_int)reals, places, (lapack_int)integers);
    for (size_t i = 0; i < n * n; i++) matrix[i] = real[i];
    return !status;
}

static bool hermitian_eigen(size_t n, Complex *matrix, Complex *metric, double *values, Scratch scratch) {
    const size_t numbers = n * n + blocked_work(n), reals = 2 * n * n + 5 * n + 1, integers = 5 * n + 3;
    const lapack_int size = (lapack_int)n;
    Complex *work = scratch_take(&scratch, numbers);
    double *real_work = take_reals(&scratch, reals);
    lapack_int *places = take_integers(&scratch, integers);
    if (metric)
        return !loaded.LAPACKE_zhegvd_work(LAPACK_COL_MAJOR, 1, 'V', 'L', size, matrix, size, metric, size,
                                           values, work, (lapack_int)numbers, real_work, (lapack_int)reals,
                                           places, (lapack_int)integers);
    return !loaded.LAPACKE_zheevd_work(LAPACK_COL_MAJOR, 'V', 'L', size, matrix, size, values, work,
                                       (lapack_int)numbers, real_work, (lapack_int)reals, places,
                                       (lapack_int)integers);
}

bool matrix_eigen_hermitian(size_t n, bool is_real, Complex *matrix, Complex *metric, Complex *values,
                            Scratch scratch) {
    double *real_values = take_reals(&scratch, n);
    if (!(is_real ? symmetric_eigen(n, matrix, metric, real_values, scratch)
                  : hermitian_eigen(n, matrix, metric, real_values, scratch)))
        return false;
    for (size_t i = 0; i < n; i++) values[i] = real_values[i];
    return true;
}

#else

bool matrix_open(TurbidError *error) {
    return refuse(error,
                  "gratings need OpenBLAS and LAPACKE, and this turbid was built without them: install "
                  "libopenblas-dev and liblapacke-dev, then run `make clean` and `make`");
}

/* Since matrix_open refuses, nothing calls these. */
#pragma GCC diagnostic ignored "-Wunused-parameter"
uint32_t matrix_library_id(void) { return 0; }
void matrix_multiply(size_t n, const Complex *left, const Complex *right, Complex *product, Scratch scratch) {
}
bool matrix_invert(size_t n, Complex *matrix, Scratch scratch) { return false; }
bool matrix_eigen(size_t n, bool is_real, Complex *matrix, Complex *values, Complex *vectors,
                  Scratch scratch) {
    return false;
}
bool matrix_eigen_hermitian(size_t n, bool is_real, Complex *matrix, Complex *metric, Complex *values,
                            Scratch scratch) {
    return false;
}

#endif
