/* The normal-vector method: a field N of unit vectors that is normal to the rim of every patch. */
#ifndef TURBID_RCWA_NORMALS_H
#define TURBID_RCWA_NORMALS_H

#include "rcwa/basis.h"

/* The matrix of N N^T on the waves, which keeps the part of a field that crosses a rim. False when memory
 * runs out. */
bool normals_projector(const Basis *basis, const Pattern *pattern, Complex *projector, Scratch scratch);

#endif
