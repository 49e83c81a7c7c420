/* Arrays of numbers in memory, which may stand wherever an input names a file of a volume or a table. */
#ifndef TURBID_CONFIG_ARRAY_H
#define TURBID_CONFIG_ARRAY_H

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

enum { MAX_ARRAY_RANK = 3 };

typedef enum {
    ELEMENT_UINT8,
    ELEMENT_INT8,
    ELEMENT_UINT16,
    ELEMENT_INT16,
    ELEMENT_UINT32,
    ELEMENT_INT32,
    ELEMENT_UINT64,
    ELEMENT_INT64,
    ELEMENT_FLOAT32,
    ELEMENT_FLOAT64,
    ELEMENT_TYPES
} ElementType;
extern const size_t ELEMENT_BYTES[ELEMENT_TYPES];

/* A caller's array. Element (i, j, k) lies i strides[0] + j strides[1] + k strides[2] bytes from `data`, as
 * in NumPy. A stride may be negative or zero, and the elements need no alignment. */
typedef struct {
    const void *data;
    ElementType type; /* ELEMENT_TYPES for one that is refused */
    size_t rank;
    uint64_t shape[MAX_ARRAY_RANK];
    int64_t strides[MAX_ARRAY_RANK];
} ArrayView;

/* A copy in C order. Its owners only read it. */
typedef struct NumberArray {
    uint32_t owners; /* changed atomically */
    ElementType type;
    size_t rank;
    uint64_t shape[MAX_ARRAY_RANK], count; /* the shape is 1 past the rank */
    char name[24];                         /* "array-" and a hash of the type, shape and elements */
    void *elements;
} NumberArray;

/* NULL for a view that cannot be an array, or when memory runs out. */
NumberArray *number_array_create(const ArrayView *view, TurbidError *error);
NumberArray *number_array_share(NumberArray *array);
/* Accepts NULL. */
void number_array_release(NumberArray *array);
/* `index` counts in C order. */
double number_array_at(const NumberArray *array, uint64_t index);

#endif
