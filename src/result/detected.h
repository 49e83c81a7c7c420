/* The records of the photons that a detector caught. */
#ifndef TURBID_RESULT_DETECTED_H
#define TURBID_RESULT_DETECTED_H

#include "h5/container.h"
#include "result/result.h"

/* `group` is the detector's. */
void write_records(Container *file, Handle group, const Result *result, const Layout *layout,
                   size_t detector);

#endif
