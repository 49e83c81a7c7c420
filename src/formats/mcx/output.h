/* Which of MCX's files to write from a result, and how. docs/mcx-files.md describes them. What changes the
 * numbers (OutputType, DoNormalize, DoSaveRef) is part of the scene, which the reader sets from the input. */
#ifndef TURBID_FORMATS_MCX_OUTPUT_H
#define TURBID_FORMATS_MCX_OUTPUT_H

#include <stdbool.h>
#include <stdint.h>

/* It also decides the file of the detected photons: JSON beside a .jnii or .bnii, and otherwise an .mch. */
typedef enum { MCX_MC2, MCX_NII, MCX_JNII, MCX_BNII, MCX_FORMATS } McxFormat;
/* Of the arrays in JSON. The last leaves them uncompressed. */
typedef enum { MCX_ZLIB, MCX_GZIP, MCX_BASE64, MCX_COMPRESSIONS } McxCompression;

/* The bits of SaveDataMask, in the order of its letters DSPMXVWI. */
enum {
    MCX_DETECTOR = 1,
    MCX_SCATTERINGS = 2,
    MCX_PATHS = 4,
    MCX_MOMENTUM = 8,
    MCX_POSITION = 16,
    MCX_DIRECTION = 32,
    MCX_WEIGHT = 64,
    MCX_STOKES = 128
};

typedef struct {
    const char *session; /* the stem of the files' names */
    const char *folder;  /* which must exist; NULL or empty for the current one */
    McxFormat format;
    McxCompression compression;
    bool saves_volume;
    /* Ignored if the scene has no detector. Otherwise the run must have had `records` of at least
     * `max_photons`. */
    bool saves_photons;
    bool saves_seeds;
    uint32_t columns;     /* with those that DoSaveExit and DoDCS add; 0 means DP */
    uint64_t max_photons; /* MaxDetPhoton */
} McxOutput;

/* MCX's own. */
static inline McxOutput mcx_output_defaults(const char *session) {
    return (McxOutput){.session = session,
                       .format = MCX_JNII,
                       .saves_volume = true,
                       .saves_photons = true,
                       .columns = MCX_DETECTOR | MCX_PATHS,
                       .max_photons = 1000000};
}

#endif
