/* An initial pressure as k-Wave takes it. */
#ifndef TURBID_FORMATS_KWAVE_KWAVE_H
#define TURBID_FORMATS_KWAVE_KWAVE_H

#include "result/derived.h"

/* Adds to the stored result at `path` what k-Wave's `source.p0` and `kWaveGrid` need: p0, and Nx, dx and so
 * on in metres. Only a pressure on a grid has them. Messages call the file `name`. */
bool kwave_append(const Derived *derived, const char *path, const char *name, TurbidError *error);

#endif
