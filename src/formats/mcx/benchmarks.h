/* The cubes of 60 mm that MCX's --bench names, with which people check an installation. */
#ifndef TURBID_FORMATS_MCX_BENCHMARKS_H
#define TURBID_FORMATS_MCX_BENCHMARKS_H

#include "base/error.h"
#include "base/text.h"

/* Gives its input as JSON. */
bool mcx_benchmark(const char *name, Text *json, TurbidError *error);

#endif
