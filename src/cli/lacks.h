/* What a result made from a checkpoint may be without. */
#ifndef TURBID_CLI_LACKS_H
#define TURBID_CLI_LACKS_H

#include "result/result.h"

void warn_of_lacks(const char *path, const Result *result);

#endif
