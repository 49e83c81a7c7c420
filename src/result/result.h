/* A run's result, in memory and as the HDF5 file that docs/results.md specifies. */
#ifndef TURBID_RESULT_RESULT_H
#define TURBID_RESULT_RESULT_H

#include "base/range.h"
#include "rcwa/sweep.h"
#include "result/summary.h"
#include "tally/records.h"

enum { FORMAT_VERSION = 2 };

typedef struct {
    uint64_t seed;
    Range photons;
    Range parts; /* of a sweep, those that have these photons; empty for all */
} SeedRange;

/* Owns all that it points to. Zeroed, it is empty. */
typedef struct {
    Scene scene;
    Summary summary;
    SeedRange *ranges; /* the photons that the sums cover */
    size_t range_count;
    Sums sums;       /* laid out by parts_of; `sum` is NULL in a result whose sums were not read */
    Sums head;       /* in such a result, the first summary_counters of them */
    Records records; /* only in the result of a run; they are never read back */
    GratingSweep
        gratings; /* if it has an input, it stands in place of the scene, and its points for photons */
    /* What a checkpoint did not hold. Without its points, a sweep has copies of the first in their place. */
    bool lacks_volume, lacks_points;
} Result;

void result_free(Result *result);
static inline bool is_grating(const Result *result) { return result->gratings.input; }
/* Of its exact sums. */
uint64_t result_counters(const Result *result);
/* Holds at least the summary_counters. */
static inline const Sums *result_head(const Result *result) {
    return sums_exist(&result->sums) ? &result->sums : &result->head;
}
/* Sets the summary's digest from the sums, for its physics version. It is empty when memory runs out. */
void result_set_digest(Result *result);
/* Whether a count is worth the same in both, as far as that is known. */
bool same_quanta(const Scene *scene, const Scene *other);
/* See summary_to_json. */
char *result_json(const Result *result);

/* Writes the file at `path` in place: see base/output_file.h. Messages call it `name`. */
bool result_write(const Result *result, const char *path, const char *name, TurbidError *error);

/* A checkpoint's shard: no tallies, nothing compressed, and the number of its run's first photon. It has
 * the volume and the points unless the result says that it lacks them. */
bool shard_write(const Result *result, uint64_t first_photon, const char *path, const char *name,
                 TurbidError *error);

typedef struct ResultFile ResultFile;

/* Reads everything but the arrays into `result`, which the caller frees. NULL on failure. */
ResultFile *result_open(const char *path, Result *result, TurbidError *error);
/* The same for that of a scene or of a grating. */
ResultFile *result_open_any(const char *path, Result *result, TurbidError *error);
/* The same for a shard too. */
ResultFile *shard_open(const char *path, Result *result, uint64_t *first_photon, TurbidError *error);
bool result_is_shard(const ResultFile *file);
/* True for a file that names a format version which this program does not read. */
bool has_other_format(const char *path);
void result_close(ResultFile *file);
/* Opens and closes. */
bool result_read_head(const char *path, Result *result, TurbidError *error);

/* The bins `bins` of one of the scene's tallies, numbered in C order, those of a sweep point after point. */
bool result_read_bins(ResultFile *file, const Tally *tally, Range bins, double *mean, double *standard_error,
                      TurbidError *error);
/* The same for any series, and for its phase. */
bool result_read_series(ResultFile *file, const Series *series, Component component, Range bins,
                        double *values, double *standard_error, TurbidError *error);
/* Gives the scene that result_open read its volume, if it is one of voxels. */
bool result_read_volume(ResultFile *file, Scene *scene, TurbidError *error);
/* Gives the result of a grating its exact sums, and that of a sweep its points and its exact sums, from which
 * each point's summary follows. */
bool result_read_points(ResultFile *file, Result *result, TurbidError *error);
/* Only the points. */
bool result_read_point_scenes(ResultFile *file, Result *result, TurbidError *error);
/* Checks every array against its checksums, in little memory. `head` is what result_open read. */
bool result_verify(ResultFile *file, const Result *head, TurbidError *error);
/* At most how many of the exact sums are not zero. */
uint64_t result_nonzero_counters(ResultFile *file);
/* Loads the exact sums into the result that result_open filled, and checks them against its digest. */
bool result_read_sums(ResultFile *file, Result *result, TurbidError *error);
/* Checks the exact sums against the digest in little memory, while it adds them to `into` unless that is
 * NULL. Adding cannot be undone, so check first. */
bool result_stream_sums(ResultFile *file, const Result *head, Sums *into, TurbidError *error);

#endif
