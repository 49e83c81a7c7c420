/* The sections of an MMC file that MCX's lack. */
#ifndef TURBID_FORMATS_MMC_PARTS_H
#define TURBID_FORMATS_MMC_PARTS_H

#include "formats/mcx/parts.h"

typedef struct {
    Mcx mcx; /* its unit is that of the nodes */
    const Node *mesh, *forward;
    bool has_outside; /* some elements are not tissue */
} Mmc;

/* In mesh.c. The file STEM_ID.dat that goes with Mesh.MeshID; NULL after a failure. */
const char *mmc_path(const Mmc *mmc, const char *stem);
/* Refuses that file for a cause that does not name it. */
void mmc_refuse_file(const Mmc *mmc, const char *path, const TurbidError *cause);
/* Gives the translation its image, in the file's own unit. */
void mmc_read_mesh(Mmc *mmc);
/* In a tissue or on its surface. */
bool mmc_is_in_tissue(const Image *image, const double point[3]);

/* In media.c. With the labels and the index outside. */
void mmc_add_media(const Mmc *mmc);

#endif
