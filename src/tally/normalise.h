/* From exact sums to the numbers that users read: per unit of launched energy and of a bin's measure. */
#ifndef TURBID_TALLY_NORMALISE_H
#define TURBID_TALLY_NORMALISE_H

#include "sums/sums.h"
#include "tally/layout.h"

typedef struct {
    const char *name;
    Estimate value;
} BalanceEntry;

enum { MAX_BALANCE_ENTRIES = 15, UNITS_SIZE = 32 };

extern const char *const TOTAL_NAMES[TOTAL_OF_REGIONS];
size_t balance_count(const Scene *scene);
/* Those of the launched light come first, and only they have derivatives. Those of emitted light follow. */
size_t launched_balance_count(const Scene *scene);
const char *balance_name(const Scene *scene, size_t entry);
uint64_t balance_counter(const Scene *scene, const Layout *layout, size_t entry);
Estimate balance_entry(const Scene *scene, const Layout *layout, const Sums *sums, size_t entry);
/* A part of the balance, or from TOTAL_OF_REGIONS on the absorption in a region. */
Estimate total_estimate(const Scene *scene, const Layout *layout, const Sums *sums, size_t total);
/* Fills in the scene's energy balance, in the order it is printed, and returns the count of entries. Only the
 * points of a sweep have one. */
size_t balance_estimate(const Scene *scene, const Sums *sums, BalanceEntry entries[MAX_BALANCE_ENTRIES]);

/* The count of regions whose absorption is kept apart; 0 for a geometry of one medium. */
size_t absorbing_regions(const Layout *layout);

/* sum(weight * value) / sum(weight) over a detector's light, such as the mean path in the region `place`.
 * `source` is 0 unless the sources are separate. NaN if it detected none. */
Estimate detected_mean(const Layout *layout, const Sums *sums, size_t detector, MeanKind kind, size_t source,
                       size_t place);
static inline bool has_means(const Layout *layout, size_t detector, MeanKind kind) {
    return layout->means[detector][kind].quantum != 0;
}

/* The detected power of one of a sensitivity's pairs, and of one of the scene's channels. */
Estimate pair_power(const TallyLayout *layout, const Sums *sums, uint64_t pair);
Estimate channel_power(const Scene *scene, const Layout *layout, const Sums *sums, size_t channel);

/* The mean over the photons of one source, in a scene that counts_launches. */
double launch_mean(const Scene *scene, const Layout *layout, const Sums *sums, size_t source,
                   LaunchPart part);

/* Along an axis of frequencies the mean is an amplitude, and there is a phase too: the lag, in degrees. */
typedef enum { COMPONENT_MEAN, COMPONENT_PHASE } Component;
static inline size_t tally_components(const Tally *tally) { return tally_frequencies(tally) ? 2 : 1; }
#define PHASE_UNITS "deg"

/* Bins are numbered in C order. This is what the sum in one is divided by; 1 for a sensitivity. */
double bin_measure(const Tally *tally, uint64_t bin);
/* The same with the volume of its element, which that leaves out. Only a tally on elements needs the mesh. */
double bin_measure_in(const Mesh *mesh, const Tally *tally, uint64_t bin);

/* Whether these bins' values and errors are 0 if no light has reached them. A sensitivity's are NaN instead
 * where its signal, or that signal's error, is unknown. */
bool are_zero_in_the_dark(const Tally *tally, const TallyLayout *layout, const Sums *sums, Range bins);

Estimate bin_estimate(const Tally *tally, const TallyLayout *layout, const Sums *sums, Component component,
                      uint64_t bin);
/* The same for many bins, a row at a time. */
void bins_estimate(const Tally *tally, const TallyLayout *layout, const Sums *sums, Component component,
                   Range bins, double *values, double *errors);
/* What fell outside the axes of a tally other than a sensitivity, divided by no measure. */
Estimate tally_outside(const TallyLayout *layout, const Sums *sums);
/* The same for any tally, as one of its own: it keeps the frequencies, or the pairs of a sensitivity. */
void outside_tally(const Tally *tally, const TallyLayout *layout, Tally *outside, TallyLayout *place);

/* Such as "1", "cm", "1/cm^2" or "1/(mm^2 sr ns)". */
void tally_units(const Scene *scene, const Tally *tally, char units[UNITS_SIZE]);
const char *axis_units(const Scene *scene, AxisKind kind);
static inline bool is_named(size_t kind) { return kind < AXIS_TIME; }
static inline const char *entry_name(const Scene *scene, size_t kind, size_t index) {
    if (is_stokes_axis(kind)) return STOKES_NAMES[index];
    if (kind == AXIS_DETECTOR && scene->channel_count) return scene->channels[index].name;
    return kind == AXIS_SOURCE ? scene->sources[index].name : scene->detectors[index].name;
}
/* Names and frequencies are listed; the other axes have bins with edges. */
static inline bool is_listed(size_t kind) { return is_named(kind) || is_frequency(kind); }

#endif
