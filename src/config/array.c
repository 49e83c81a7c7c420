#include "config/array.h"

#include "base/hash.h"
#include "base/memory.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const size_t ELEMENT_BYTES[ELEMENT_TYPES] = {1, 1, 2, 2, 4, 4, 8, 8, 4, 8};
/* Above the count of any volume or table. */
static const double MAX_ELEMENTS = 0x1p31;
/* No address space spans more bytes. */
static const double MAX_SPAN = 0x1p57;
/* A smaller copy is not worth asking the system about its free memory. */
enum { FEW_BYTES = 1 << 20 };

static bool check_view(const ArrayView *view, TurbidError *error) {
    if (!view || !view->data) return refuse(error, "the array has no data");
    if ((uint32_t)view->type >= ELEMENT_TYPES)
        return refuse(error, "the array's element type must be one of the integers, float32 or float64");
    if (view->rank < 1 || view->rank > MAX_ARRAY_RANK)
        return refuse(error, "an array must have 1 to %d dimensions, not %zu", MAX_ARRAY_RANK, view->rank);
    double count = 1, span = 0;
    for (size_t axis = 0; axis < view->rank; axis++) {
        if (!view->shape[axis]) return refuse(error, "the array is empty along dimension %zu", axis);
        const double stride = (double)view->strides[axis];
        count *= (double)view->shape[axis];
        span += (double)(view->shape[axis] - 1) * (stride < 0 ? -stride : stride);
    }
    if (count > MAX_ELEMENTS)
        return refuse(error, "the array has %.3g elements, but may have %.0f", count, MAX_ELEMENTS);
    if (span > MAX_SPAN) return refuse(error, "the array's strides reach past all memory");
    const uint64_t bytes = (uint64_t)count * ELEMENT_BYTES[view->type];
    return bytes <= FEW_BYTES || memory_check(memory_room(""), bytes, 1, error);
}

/* Called with a constant width, so that each copy is one instruction. */
static inline void gather_row(char *to, const char *row, int64_t count, int64_t stride, size_t width) {
    for (int64_t k = 0; k < count; k++, to += width) memcpy(to, row + k * stride, width);
}

static void gather(const ArrayView *view, const NumberArray *array) {
    const size_t width = ELEMENT_BYTES[array->type];
    int64_t strides[MAX_ARRAY_RANK] = {0};
    memcpy(strides, view->strides, view->rank * sizeof *strides);
    const int64_t count = (int64_t)array->shape[2];
    char *to = array->elements;
    for (int64_t i = 0; i < (int64_t)array->shape[0]; i++)
        for (int64_t j = 0; j < (int64_t)array->shape[1]; j++, to += (size_t)count * width) {
            const char *row = (const char *)view->data + (i * strides[0] + j * strides[1]);
            switch (width) {
            case 1: gather_row(to, row, count, strides[2], 1); break;
            case 2: gather_row(to, row, count, strides[2], 2); break;
            case 4: gather_row(to, row, count, strides[2], 4); break;
            default: gather_row(to, row, count, strides[2], 8);
            }
        }
}

NumberArray *number_array_create(const ArrayView *view, TurbidError *error) {
    if (!check_view(view, error)) return NULL;
    NumberArray filled = {.owners = 1, .type = view->type, .rank = view->rank, .shape = {1, 1, 1}};
    memcpy(filled.shape, view->shape, view->rank * sizeof *view->shape);
    filled.count = filled.shape[0] * filled.shape[1] * filled.shape[2];
    const size_t bytes = filled.count * ELEMENT_BYTES[view->type];
    NumberArray *array = malloc(sizeof *array);
    filled.elements = array ? malloc(bytes) : NULL;
    if (!filled.elements) {
        free(array);
        error_set(error, TURBID_FAILED, "out of memory for the array");
        return NULL;
    }
    gather(view, &filled);
    const uint64_t form[] = {filled.type, filled.rank, filled.shape[0], filled.shape[1], filled.shape[2]};
    snprintf(filled.name, sizeof filled.name, "array-%016" PRIx64,
             XXH3_64bits_withSeed(filled.elements, bytes, XXH3_64bits(form, sizeof form)));
    *array = filled;
    return array;
}

NumberArray *number_array_share(NumberArray *array) {
    __atomic_add_fetch(&array->owners, 1, __ATOMIC_RELAXED);
    return array;
}

void number_array_release(NumberArray *array) {
    if (!array || __atomic_sub_fetch(&array->owners, 1, __ATOMIC_ACQ_REL)) return;
    free(array->elements);
    free(array);
}

double number_array_at(const NumberArray *array, uint64_t index) {
    const void *elements = array->elements;
    switch (array->type) {
    case ELEMENT_UINT8: return ((const uint8_t *)elements)[index];
    case ELEMENT_INT8: return ((const int8_t *)elements)[index];
    case ELEMENT_UINT16: return ((const uint16_t *)elements)[index];
    case ELEMENT_INT16: return ((const int16_t *)elements)[index];
    case ELEMENT_UINT32: return ((const uint32_t *)elements)[index];
    case ELEMENT_INT32: return ((const int32_t *)elements)[index];
    case ELEMENT_UINT64: return (double)((const uint64_t *)elements)[index];
    case ELEMENT_INT64: return (double)((const int64_t *)elements)[index];
    case ELEMENT_FLOAT32: return (double)((const float *)elements)[index];
    default: return ((const double *)elements)[index];
    }
}
