/* Writes MCX's .mc2: bare float32 with x fastest, then y, z, time and source. docs/mcx-files.md gives the
 * units. */
#ifndef TURBID_FORMATS_MCX_MC2_H
#define TURBID_FORMATS_MCX_MC2_H

#include "formats/volume/volume.h"
#include "sums/sums.h"

typedef struct {
    const Scene *scene;
    const Tally *tally;
    BinReader bins;
    double specular, missed; /* the shares of the launched energy that did not enter the volume */
    const Sums *head; /* the first counters; read only if the scene counts_launches, or for a sensitivity */
    uint64_t photons;
    BinReader escaping;  /* of a tally that is_beyond, with the same gates; may be zeroed */
    BinReader imaginary; /* of a modulated tally, whose real part is in `bins`; zeroed if it is not wanted */
} Mc2Tally;

/* Refuses what MCX would not write in this format. */
bool mc2_check_tally(const Tally *tally, TurbidError *error);
/* The sizes that MCX declares: x, y, z, gates, patterns and sources. */
enum { MC2_AXES = 6 };
void mc2_shape(const Mc2Tally *mc2, uint64_t shape[MC2_AXES]);
/* The length of a time gate, in s. */
double mc2_gate(const Mc2Tally *mc2);
/* A voxel's edge, in the scene's units; 1 mm without voxels. */
double mc2_length_unit(const Scene *scene);
static inline double mm_per_unit(const Scene *scene) { return scene->units == UNITS_CM ? 10 : 1; }
/* The mean weight that MCX gives the photons of one of the source_results, before they meet a surface. */
double mc2_launch_weight(const Scene *scene, size_t source);
/* What MCX multiplies the sums of its photons by, whether or not the scene asks for that. */
double mc2_normaliser(const Mc2Tally *mc2);
/* The caller checks the stream for errors. */
bool mc2_tally_write(const Mc2Tally *mc2, FILE *stream, TurbidError *error);

/* In jacobian.c, for a tally of sensitivity. The count of maps for each source, and the maps that `bins`
 * give. */
uint64_t mc2_jacobian_maps(const Scene *scene);
bool mc2_jacobian_write(const Mc2Tally *mc2, FILE *stream, TurbidError *error);
/* Refuses a source with no net energy to divide by. */
bool mc2_check_sources(const Scene *scene, TurbidError *error);

#endif
