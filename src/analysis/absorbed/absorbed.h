/* An absorption tally as the source of heat or pressure, and the result that is derived from it. */
#ifndef TURBID_ANALYSIS_ABSORBED_ABSORBED_H
#define TURBID_ANALYSIS_ABSORBED_ABSORBED_H

#include "analysis/view/view.h"
#include "config/document.h"

typedef struct {
    View view;
    Derived *output;
    const Scene *scene;     /* the output's: that of the chosen point, with the settings and its volume */
    Document keys;          /* of that scene */
    Tally tally;            /* without its time axis */
    uint64_t sources, bins; /* the second counts those of one source */
    double metre;           /* the scene's unit of length, in m */
    TallyValues summed;     /* over its time gates, if it has any */
} Absorbed;

/* Release it with absorbed_close and `output` with derived_free, also after a failure. */
bool absorbed_open(Absorbed *absorbed, const ResultSource *source, const AbsorbedOptions *options,
                   Derived *output, TurbidError *error);
void absorbed_close(Absorbed *absorbed);

/* Refuses a medium for lack of a key. `example` is a value for it. */
bool refuse_missing_property(const Absorbed *absorbed, const Medium *medium, const char *key,
                             const char *example, TurbidError *error);
/* The share of the launched energy that is absorbed in a bin, per cubed length and at any time. */
bool absorbed_read(Absorbed *absorbed, uint64_t source, uint64_t bin, Estimate *density, TurbidError *error);
/* Gives the output a tally of zeros with the same bins; NULL on failure. Names must come in their order. */
TallyValues *absorbed_add_tally(Absorbed *absorbed, const char *name, Quantity quantity, TurbidError *error);
/* Completes the output, once it has all its tallies. */
bool absorbed_finish(Absorbed *absorbed, TurbidError *error);

#endif
