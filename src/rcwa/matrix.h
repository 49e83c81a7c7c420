/* Square complex matrices, stored by columns, through OpenBLAS and its LAPACK. */
#ifndef TURBID_RCWA_MATRIX_H
#define TURBID_RCWA_MATRIX_H

#include "base/error.h"

#include <assert.h>
#include <complex.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

typedef double complex Complex;

/* Working memory. It is passed by value, so what a function takes is free again when it returns. */
typedef struct {
    Complex *next, *end;
} Scratch;

/* Every array starts on a cache line, because the sums of some BLAS kernels depend on alignment. */
static inline size_t whole_lines(size_t numbers) { return (numbers + 3) / 4 * 4; }

static inline Complex *numbers_allocate(size_t count) {
    return aligned_alloc(64, whole_lines(count) * sizeof(Complex));
}

static inline Complex *scratch_take(Scratch *scratch, size_t count) {
    Complex *taken = scratch->next;
    scratch->next += whole_lines(count);
    assert(scratch->next <= scratch->end);
    return taken;
}

/* No function below takes more scratch than 3 n * n + WORK_PER_ROW n + WORK_FIXED numbers. */
enum { WORK_PER_ROW = 200, WORK_FIXED = 9000 };

bool matrix_open(TurbidError *error);
/* Differs between libraries and processors whose rounding may differ. */
uint32_t matrix_library_id(void);

/* These two notice real matrices, which cost a quarter as much. */
void matrix_multiply(size_t n, const Complex *left, const Complex *right, Complex *product, Scratch scratch);
/* False if it is singular. */
bool matrix_invert(size_t n, Complex *matrix, Scratch scratch);

/* The eigenvalues and right eigenvectors; `matrix` is lost. With `is_real`, imaginary parts are not read. */
bool matrix_eigen(size_t n, bool is_real, Complex *matrix, Complex *values, Complex *vectors,
                  Scratch scratch);
/* Solves matrix v = value metric v in place, and normalises v by the metric, which is lost. That is positive
 * definite, or NULL for the identity. */
bool matrix_eigen_hermitian(size_t n, bool is_real, Complex *matrix, Complex *metric, Complex *values,
                            Scratch scratch);

#endif
