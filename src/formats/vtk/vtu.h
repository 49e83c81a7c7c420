/* Writes VTK's XML format for unstructured grids, with the numbers appended as raw bytes. */
#ifndef TURBID_FORMATS_VTK_VTU_H
#define TURBID_FORMATS_VTK_VTU_H

#include "base/error.h"
#include "base/text.h"

#include <stdint.h>
#include <stdio.h>

#define VTU_MARK "<!-- turbid: "

/* VTK's numbers for them. */
typedef enum { VTU_TETRAHEDRON = 10, VTU_HEXAHEDRON = 12 } VtuCellType;
enum { MOST_CORNERS = 8 };

/* Each function gets the context first, and is called in ascending order. */
typedef struct {
    const char *description; /* plain words, without "--" */
    uint64_t point_count, cell_count, array_count;
    VtuCellType cell_type;
    void *context;
    void (*point)(void *context, uint64_t point, double position[3]);
    void (*corners)(void *context, uint64_t cell, uint64_t points[MOST_CORNERS]); /* in VTK's order */
    uint16_t (*label)(void *context, uint64_t cell);                              /* may be NULL */
    /* Of the arrays that have a number for each cell. */
    Text (*name)(void *context, uint64_t array);
    bool (*value)(void *context, uint64_t array, uint64_t cell, double *value, TurbidError *error);
} VtuGrid;

bool vtu_write(const VtuGrid *grid, FILE *stream, TurbidError *error);

#endif
