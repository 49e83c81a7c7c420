/* What the library's opaque types hold. */
#ifndef TURBID_API_HANDLES_H
#define TURBID_API_HANDLES_H

#include "result/result.h"

#include <turbid/turbid.h>

struct TurbidScene {
    Scene scene;
};

struct TurbidResult {
    Result result;
    ResultFile *file; /* holds the arrays; NULL for a fresh run, whose sums are in memory */
    char *summary;
    Series *series;
    size_t series_count;
};

#endif
