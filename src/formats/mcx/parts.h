/* The sections of an MCX file, each turned into native keys. MMC's files share most of them. */
#ifndef TURBID_FORMATS_MCX_PARTS_H
#define TURBID_FORMATS_MCX_PARTS_H

#include "formats/mcx/json.h"

typedef struct {
    Draft *draft;
    const Node *root, *session, *domain; /* of the JSON */
    double unit;                         /* a voxel's edge in mm */
    double corner;                       /* the coordinate that the file gives the grid's lowest corner */
    double size[3];
    const Node *const *overlays; /* lists of shapes from the command line, up to NULL */
    Node *geometry;
    Entry entry; /* of the sources */
    bool is_mmc;
    bool is_polarised; /* the file has MieScatter */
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

/* In spheres.c. Gives a medium the keys that follow from its entry in MieScatter, and from its mus and g. */
void mcx_put_spheres(const Mcx *mcx, Node *medium, const Node *entry, double mus, double g);

/* In inverse_cdf.c. From InverseCDF, for one of so many media; and from AngleInverseCDF. */
void mcx_put_phase_table(Draft *draft, Node *medium, const Node *list, size_t media);
void mcx_put_angles(Draft *draft, Node *source, const Node *list, bool interpolates);

/* In replay.c. The key that names a file of seeds, or NULL; and the photons, seed and detector that follow
 * from it. */
const Node *mcx_seed_file(const Mcx *mcx);
void mcx_add_replay(const Mcx *mcx, const Node *name);

/* In output_type.c. */
Mc2Output mcx_read_output(const Mcx *mcx);
/* Gives the tally of fluence or sensitivity the source's Frequency, if the output has one. */
void mcx_put_modulation(const Mcx *mcx, Mc2Output output, Node *tally);

/* The rest is in sections.c. */

/* A set of flags is letters, or a number with a bit for each of `all`. True if it has any that is wanted. */
bool mcx_has_flag(Draft *draft, const Node *node, const char *all, const char *wanted);
/* The fields of a detected photon, by the letters of SaveDataMask. */
#define PHOTON_FIELDS "DSPMXVWI"

/* mua, mus, g and n, from a list or by their names. */
void mcx_read_medium(Draft *draft, const Node *node, double medium[4]);
/* With the seed, and the refusal of outputs that turbid lacks. */
void mcx_add_photons(const Mcx *mcx);
/* Gives a tally its bins in space. */
typedef void (*GridWriter)(const Mcx *mcx, Node *tally, size_t line);
/* With the time gates. Returns the OutputType. */
Mc2Output mcx_add_tallies(const Mcx *mcx, const Node *forward, GridWriter put_grid);
/* The scene's map of them, which is added if need be. */
Node *mcx_detectors(const Mcx *mcx, size_t line);
void mcx_add_detectors(const Mcx *mcx, const Node *list);
/* Makes mcx_warn the review's check. That names the ignored keys, and refuses nothing. */
void mcx_prepare_review(const Mcx *mcx);
bool mcx_warn(const Review *review, const Scene *scene, TurbidError *warning, TurbidError *error);

#endif
