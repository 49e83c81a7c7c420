/* Writes MCX's .mc2: bare float32 with x fastest, then y, z, time and source. docs/mcx.md gives the units. */
#ifndef TURBID_FORMATS_MCX_MC2_H
#define TURBID_FORMATS_MCX_MC2_H

#include "formats/volume/volume.h"
#include "sums/sums.h"

typedef struct {
    const Scene *scene;
    const Tally *tally;
    BinReader bins;
    double specular, missed; /* the shares of the launched energy that did not enter the volume */
    const Sums *head;        /* the first counters; read only if the scene counts_launches */
} Mc2Tally;

/* Refuses what MCX would not write in this format. */
bool mc2_check_tally(const Tally *tally, TurbidError *error);
/* The caller checks the stream for errors. */
bool mc2_tally_write(const Mc2Tally *mc2, FILE *stream, TurbidError *error);

#endif
