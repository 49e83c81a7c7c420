/* Reads the output of MCML 1.x, in turbid's conventions and without the bins that hold MCML's overflow. */
#ifndef TURBID_FORMATS_MCML_MCO_READ_H
#define TURBID_FORMATS_MCML_MCO_READ_H

#include "result/derived.h"

/* Gives the tallies that have an r axis, whose errors are NaN. Release `into` also after a failure. */
bool mco_read(const char *path, Derived *into, TurbidError *error);

#endif
