/* A source's power and how long it shines, which turn values per unit of launched energy into doses. */
#ifndef TURBID_ANALYSIS_VIEW_EXPOSURE_H
#define TURBID_ANALYSIS_VIEW_EXPOSURE_H

#include "base/error.h"
#include "tally/normalise.h"

enum { EXPOSURE_UNIT_SIZE = 8, EXPOSED_UNITS_SIZE = UNITS_SIZE + EXPOSURE_UNIT_SIZE };

typedef struct {
    double factor;
    char unit[EXPOSURE_UNIT_SIZE]; /* such as "mW" or "J"; empty where values stay normalised */
    double seconds;                /* of a duration that is not yet in `factor`, or 0 */
} Exposure;

/* Both give SI units, and name `option` in a refusal. `unit` is 'W' or 'J', which may have a prefix. */
bool amount_parse(const char *option, const char *text, char unit, double *amount, TurbidError *error);
bool duration_parse(const char *option, const char *text, double *seconds, TurbidError *error);

/* From a power ("2", "5mW") and a duration ("10", "3 min"); either may be NULL. */
bool exposure_parse(const char *power, const char *duration, Exposure *exposure, TurbidError *error);
/* Takes in the duration and, if no power was given, the scene's: in W, or 0 if it has none. */
bool exposure_complete(Exposure *exposure, double scene_power, TurbidError *error);
/* What becomes of the units that tally_units gives: "1/cm^2" turns into "mW/cm^2". */
void exposure_units(const Exposure *exposure, const char *normalised, char units[EXPOSED_UNITS_SIZE]);

#endif
