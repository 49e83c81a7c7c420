/* A grating as the solver sees it: slices that do not vary with depth, and the symmetries that they share. */
#ifndef TURBID_RCWA_STACK_H
#define TURBID_RCWA_STACK_H

#include "rcwa/grating.h"
#include "rcwa/matrix.h"

/* A shape's cross-section, in periods. It has no padding, since its bytes are part of a key. */
typedef struct {
    Complex permittivity;
    double center[2], size[2];
    uint64_t is_round;
} Patch;

typedef struct {
    Complex background;
    const Patch *patches;
    size_t patch_count; /* 0 if it is uniform */
    bool is_lossless;
    bool is_real; /* lossless, and the same after half a turn about the cell's centre */
} Pattern;

typedef struct {
    Pattern pattern;
    double depth;       /* the thickness times the wavenumber in vacuum */
    uint64_t merged;    /* how many equal neighbours it stands for, itself included */
    size_t first_equal; /* the first slice with this pattern */
    bool is_last_use;   /* no later slice has it */
} StackSlice;

typedef struct {
    StackSlice *slices; /* from the bottom */
    size_t count;
    Patch *patches;
} Stack;

typedef struct {
    bool varies[2];         /* along x and y */
    bool is_mirrored[2];    /* it is the same when x, or y, changes sign */
    double slices, patches; /* the most that a Stack holds; doubles, which do not overflow */
    double most_slices;     /* of one layer */
} StackOutline;

static inline Complex permittivity_of(ComplexIndex index) {
    return (index.n - index.k) * (index.n + index.k) + I * (2 * index.n * index.k);
}

static inline double patch_area(const Patch *patch) {
    return patch->size[0] * patch->size[1] * (patch->is_round ? 0.78539816339744830962 : 1);
}

StackOutline stack_outline(const Grating *grating);
/* False when memory runs out. Free it either way. */
bool stack_build(const Grating *grating, Stack *stack);
void stack_free(Stack *stack);

#endif
