/* The records that a stopped search has found, as a file in the checkpoint's folder. */
#ifndef TURBID_RUN_SAVED_RECORDS_H
#define TURBID_RUN_SAVED_RECORDS_H

#include "tally/records.h"

#include <sys/types.h>

/* They are all those of the photons before `next`. The digest of the whole `sums` tells whose they are. */
bool records_save(const char *folder, mode_t mode, const Sums *sums, const Records *records, uint64_t next,
                  TurbidError *error);
/* Fills empty records and sets `next`; changes neither if the file is missing, damaged or another run's. */
void records_load(const char *folder, const Sums *sums, Records *records, uint64_t *next);
void records_remove(const char *folder);

#endif
