/* A result's records as MCX's table of detected photons. docs/mcx-files.md describes its columns. */
#ifndef TURBID_FORMATS_MCX_PHOTONS_H
#define TURBID_FORMATS_MCX_PHOTONS_H

#include "formats/mcx/mc2.h"
#include "formats/mcx/output.h"
#include "formats/mcx/seeds.h"
#include "result/detected.h"

/* The groups of columns, in the order of the bits of SaveDataMask. */
typedef enum {
    PHOTON_DETECTOR,
    PHOTON_SCATTERINGS,
    PHOTON_PATHS,
    PHOTON_MOMENTUM,
    PHOTON_POSITION,
    PHOTON_DIRECTION,
    PHOTON_WEIGHT,
    PHOTON_STOKES,
    PHOTON_GROUPS
} PhotonGroup;

/* Only a count of scatterings is whole, as in an .mch. */
typedef union {
    float real;
    uint32_t whole;
} PhotonCell;

/* A detector's cell has the number of the source times this added, if there are several. */
enum { MCX_SOURCE_FACTOR = 1 << 16 };

typedef struct {
    const Scene *scene;
    uint32_t mask, media, detectors;    /* the last does not count walls */
    uint32_t starts[PHOTON_GROUPS + 1]; /* the first column of each group, and the count of all */
    uint64_t rows, launched, run;       /* the rows stand for `launched` of the run's photons */
    double normaliser;
    PhotonCell *cells;
    uint8_t (*seeds)[MCX_SEED_BYTES]; /* NULL if they are not wanted */
} McxPhotons;

static inline uint32_t group_width(const McxPhotons *photons, size_t group) {
    return photons->starts[group + 1] - photons->starts[group];
}

/* Counted from 1: its label, if the geometry has labels. */
uint64_t mcx_medium_number(const Scene *scene, size_t region);

/* `records` names the result and its file. `mc2` has the scene and the totals of `point`, and needs no bins.
 * Release `photons` also after a failure. */
bool mcx_photons_read(McxPhotons *photons, RecordTable records, uint64_t point, const Mc2Tally *mc2,
                      const McxOutput *output, TurbidError *error);
void mcx_photons_free(McxPhotons *photons);

/* In photon_file.c. The end of `path` tells the format: .mch, the binary .jdb, or else JSON. */
bool mcx_photons_write(const McxPhotons *photons, McxCompression compression, const char *path,
                       TurbidError *error);
bool mcx_photons_check_replaceable(const char *path, TurbidError *error);

#endif
