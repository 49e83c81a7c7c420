/* Loads a private copy of OpenBLAS that runs on one thread.
 *
 * The rounding of OpenBLAS depends on its count of threads, and that count is one variable for all who use
 * the library. So the solver does not share the library with a host program such as NumPy: dlmopen gives it a
 * copy in a namespace of its own. */
#ifndef TURBID_RCWA_OPENBLAS_H
#define TURBID_RCWA_OPENBLAS_H

#include "base/error.h"

#include <cblas.h>
#include <lapacke.h>
#include <stdint.h>

/* LAPACK's macros expand to these Fortran names and add the lengths of texts, as in
 * `blas->LAPACK_dgeev(...)`.
 */
/* clang-format off */
#define OPENBLAS_FUNCTIONS(X)                                                                                \
    X(openblas_get_config) X(openblas_get_num_threads) X(cblas_dgemm) X(cblas_zgemm)                         \
    X(dgetrf_) X(dgetri_) X(zgetrf_) X(zgetri_) X(dgeev_) X(zgeev_) X(dsyevd_) X(zheevd_) X(dsygvd_) X(zhegvd_)
/* clang-format on */

/* NOLINTNEXTLINE(bugprone-macro-parentheses): a declarator */
#define OPENBLAS_POINTER(name) __typeof__(name) *name;
typedef struct {
    OPENBLAS_FUNCTIONS(OPENBLAS_POINTER)
    uint32_t id; /* a hash of its version and of the processor that its kernels are for */
} Openblas;

/* The first call loads it for good, and it never changes afterwards. Threads may call this at once. */
bool openblas_load(TurbidError *error);
/* For those whose openblas_load has succeeded. */
extern const Openblas *const OPENBLAS;

#endif
