/* Where a source lies, and what follows from its keys. */
#ifndef TURBID_SCENE_SOURCE_H
#define TURBID_SCENE_SOURCE_H

#include "scene/scene.h"

/* How many results each detector, region and tally has: one for each separate source, or else one. */
static inline size_t source_results(const Scene *scene) {
    return scene->separate_sources ? scene->source_count : 1;
}

/* Whether a run sums the LaunchParts of each source. An exported .mc2 is normalised by them, as in MCX. */
static inline bool counts_launches(const Scene *scene) {
    return scene->separate_sources && (scene->relaunch || scene->mc2_patterns);
}

static inline bool is_zero_vector(const double a[3]) { return a[0] == 0 && a[1] == 0 && a[2] == 0; }
/* `given` must not be zero. */
void unit_vector(const double given[3], double unit[3]);

void source_center(const Source *source, double center[3]);
/* From a line's position to its end. */
void source_line(const Source *source, double line[3]);
/* Unit vectors: two across the direction, and then along it. The first follows a line, or else `x_axis`, as
 * closely as it can; false if there is neither, or if the direction is along it. */
bool source_frame(const Source *source, double frame[3][3]);
/* Whether turning `x_axis` about the direction changes its light. */
bool has_azimuths(const Source *source);

/* The sine of any angle in degrees. */
double signed_sine(double degrees);
/* An upper bound on the product of the fringes' two cosines over the source. It is 1, unless the source is so
 * small that it may lie within one dark fringe. */
double fringes_crest(const Fringes *fringes);
/* An upper bound on |brightness|, which is 1 without a pattern or fringes. */
double source_peak(const Source *source);
/* sum(pattern) / sum(|pattern|); 1 without a pattern. */
double source_net_share(const Source *source);
bool has_negative_light(const Source *source);
bool has_negative_source(const Scene *scene);

/* The index just ahead of a source's position if `side` is 1, or just behind it if -1. */
double index_beside(const Scene *scene, const Source *source, double side);
/* The index at its centre; on a surface, that of the outside. */
double index_around(const Scene *scene, const Source *source);

/* The columns of a grating's orders: degrees from its direction and around it, and the share of the incident
 * power. */
typedef enum { ORDER_THETA, ORDER_PHI, ORDER_POWER, ORDER_COLUMNS } OrderColumn;
/* Q, U and V over I may follow, where Q = 1 lies in the plane of the order and the grating's normal. */
enum { ORDER_Q = ORDER_COLUMNS, POLARISED_ORDER_COLUMNS = ORDER_Q + 3 };
enum { MAX_ORDERS = 20000 }; /* of one source */
double orders_power(const NumberTable *orders);

#endif
