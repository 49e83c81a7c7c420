/* The sections of an MCX file, each turned into native keys. */
#ifndef TURBID_FORMATS_MCX_PARTS_H
#define TURBID_FORMATS_MCX_PARTS_H

#include "formats/mcx/json.h"

typedef struct {
    Draft *draft;
    const Node *root, *session, *domain; /* of the JSON */
    double unit;                         /* a voxel's edge in mm */
    double corner;                       /* the coordinate that the file gives the grid's lowest corner */
    double size[3];
    Node *geometry;
} Mcx;

typedef struct {
    char text[NAME_SIZE];
} McxName;

/* Padded with zeros, so that `count` such names sort as their numbers do. */
McxName mcx_name(const char *stem, size_t number, size_t count);
static inline McxName mcx_medium_name(size_t label) { return mcx_name("label", label, 0); }
/* Each takes voxels and writes mm. */
void mcx_add_length(const Mcx *mcx, Node *parent, const char *key, double voxels, size_t line);
void mcx_add_vector(const Mcx *mcx, Node *parent, const char *key, const double voxels[3], size_t line);
/* Reads the three sizes of the grid. */
void mcx_read_size(Mcx *mcx, const Node *list);

void mcx_add_domain(Mcx *mcx);
/* `shapes` is the list, and `media` counts the file's media with that of label 0. */
void mcx_add_shapes(Mcx *mcx, const Node *shapes, size_t media);
void mcx_add_sources(const Mcx *mcx, const Node *source);

#endif
