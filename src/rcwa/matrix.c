#include "rcwa/matrix.h"

#ifdef TURBID_LAPACK

#include "rcwa/openblas.h"

bool matrix_open(TurbidError *error) { return openblas_load(error); }

uint32_t matrix_library_id(void) { return OPENBLAS->id; }

/* Fortran takes every argument by its address. */
#define INTEGER(value) (&(const lapack_int){(lapack_int)(value)})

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
    OPENBLAS->cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, size, (blasint)(parts * n), size, 1,
                          factor, size, columns, size, 0, result, size);
    for (size_t i = 0; i < area; i++) product[i] = result[i] + I * (parts == 2 ? result[area + i] : 0);
}

void matrix_multiply(size_t n, const Complex *left, const Complex *right, Complex *product, Scratch scratch) {
    const Complex one = 1, zero = 0;
    const blasint size = (blasint)n;
    if (has_only_reals(n, left))
        real_multiply(n, left, right, product, scratch);
    else
        OPENBLAS->cblas_zgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, size, size, size, &one, left, size,
                              right, size, &zero, product, size);
}

static bool real_invert(size_t n, Complex *matrix, Scratch scratch) {
    const lapack_int size = (lapack_int)n;
    lapack_int *pivots = take_integers(&scratch, n);
    double *real = real_part(n, matrix, &scratch), *work = take_reals(&scratch, blocked_work(n));
    lapack_int info;
    OPENBLAS->LAPACK_dgetrf(&size, &size, real, &size, pivots, &info);
    if (info) return false;
    OPENBLAS->LAPACK_dgetri(&size, real, &size, pivots, work, INTEGER(blocked_work(n)), &info);
    if (info) return false;
    for (size_t i = 0; i < n * n; i++) matrix[i] = real[i];
    return true;
}

bool matrix_invert(size_t n, Complex *matrix, Scratch scratch) {
    if (has_only_reals(n, matrix)) return real_invert(n, matrix, scratch);
    const lapack_int size = (lapack_int)n;
    lapack_int *pivots = take_integers(&scratch, n);
    Complex *work = scratch_take(&scratch, blocked_work(n));
    lapack_int info;
    OPENBLAS->LAPACK_zgetrf(&size, &size, matrix, &size, pivots, &info);
    if (info) return false;
    OPENBLAS->LAPACK_zgetri(&size, matrix, &size, pivots, work, INTEGER(blocked_work(n)), &info);
    return !info;
}

static bool real_eigen(size_t n, const Complex *matrix, Complex *values, Complex *vectors, Scratch scratch) {
    const lapack_int size = (lapack_int)n;
    double *real = real_part(n, matrix, &scratch), *packed = take_reals(&scratch, n * n),
           *re = take_reals(&scratch, n), *im = take_reals(&scratch, n),
           *work = take_reals(&scratch, blocked_work(n));
    lapack_int info;
    OPENBLAS->LAPACK_dgeev("N", "V", &size, real, &size, re, im, NULL, INTEGER(1), packed, &size, work,
                           INTEGER(blocked_work(n)), &info);
    if (info) return false;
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
    lapack_int info;
    OPENBLAS->LAPACK_zgeev("N", "V", &size, matrix, &size, values, NULL, INTEGER(1), vectors, &size, work,
                           INTEGER(blocked_work(n)), take_reals(&scratch, 2 * n), &info);
    return !info;
}

static bool symmetric_eigen(size_t n, Complex *matrix, const Complex *metric, double *values,
                            Scratch scratch) {
    const size_t reals = 2 * n * n + blocked_work(n), integers = 5 * n + 3;
    const lapack_int size = (lapack_int)n;
    double *real = real_part(n, matrix, &scratch), *work = take_reals(&scratch, reals);
    lapack_int *places = take_integers(&scratch, integers);
    lapack_int info;
    if (metric)
        OPENBLAS->LAPACK_dsygvd(INTEGER(1), "V", "L", &size, real, &size, real_part(n, metric, &scratch),
                                &size, values, work, INTEGER(reals), places, INTEGER(integers), &info);
    else
        OPENBLAS->LAPACK_dsyevd("V", "L", &size, real, &size, values, work, INTEGER(reals), places,
                                INTEGER(integers), &info);
    for (size_t i = 0; i < n * n; i++) matrix[i] = real[i];
    return !info;
}

static bool hermitian_eigen(size_t n, Complex *matrix, Complex *metric, double *values, Scratch scratch) {
    const size_t numbers = n * n + blocked_work(n), reals = 2 * n * n + 5 * n + 1, integers = 5 * n + 3;
    const lapack_int size = (lapack_int)n;
    Complex *work = scratch_take(&scratch, numbers);
    double *real_work = take_reals(&scratch, reals);
    lapack_int *places = take_integers(&scratch, integers);
    lapack_int info;
    if (metric)
        OPENBLAS->LAPACK_zhegvd(INTEGER(1), "V", "L", &size, matrix, &size, metric, &size, values, work,
                                INTEGER(numbers), real_work, INTEGER(reals), places, INTEGER(integers),
                                &info);
    else
        OPENBLAS->LAPACK_zheevd("V", "L", &size, matrix, &size, values, work, INTEGER(numbers), real_work,
                                INTEGER(reals), places, INTEGER(integers), &info);
    return !info;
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
