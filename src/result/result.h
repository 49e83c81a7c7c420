/* A run's result, in memory and as the HDF5 file that docs/results.md specifies.
 *
 * Opening a file reads only its header: the problem, the summary and the ranges of photons. The arrays are
 * read on request. A shard of a checkpoint is a result file without estimates. */
#ifndef TURBID_RESULT_RESULT_H
#define TURBID_RESULT_RESULT_H

#include "base/range.h"
#include "result/problem.h"
#include "result/summary_arrays.h"
#include "tally/records.h"

enum { FORMAT_VERSION = 2 };

/* Photon numbers under one seed. For a grating they are its points. */
typedef struct {
    uint64_t seed;
    Range photons;
    Range parts; /* the parts of a sweep that have these photons; empty for all */
} SeedRange;

/* Owns all that it points to. Zeroed, it is empty. */
typedef struct {
    Scene scene; /* of PROBLEM_TRANSPORT; otherwise empty */
    Summary summary;
    ProblemKind kind;
    GratingSweep gratings; /* of PROBLEM_GRATING; otherwise empty */
    SeedRange *ranges;     /* the photons that the sums hold */
    size_t range_count;
    Sums sums;         /* in a header, only their counts of items and batches */
    Sums summary_sums; /* in a header, the first summary_counters of the sums */
    Records records;   /* empty in a header; if loaded from a file, they come detector after detector */
    /* Only for loaded records: each one's position and direction as the file has them, in place of its words.
     */
    double (*record_vectors)[RECORD_PATHS - RECORD_POSITION];
    /* Inputs that a shard left out. A sweep that lacks its points has copies of the first in their place. */
    bool lacks_volume, lacks_points;
} Result;

/* An empty result with its own copy of the problem. Release it also after a failure. */
bool result_create(Result *result, Problem problem, TurbidError *error);
/* It borrows the problem and the sums, and must not be freed. */
Result result_borrowing(Problem problem, const Summary *summary, const Sums *sums);
void result_free(Result *result);

/* It borrows from the result, which must then stay in place. */
Problem result_problem(const Result *result);
/* The count of its exact sums. */
uint64_t result_counters(const Result *result);
/* Sums that hold at least the summary_counters, also in a header. */
static inline const Sums *result_summary_sums(const Result *result) {
    return sums_exist(&result->sums) ? &result->sums : &result->summary_sums;
}
/* How many threads may share a pass over its sums. Only one can fetch those that lie on other ranks. */
uint32_t result_threads(const Result *result);
/* Sets the summary's digest from the sums, for its physics version. It is empty when memory runs out. */
void result_set_digest(Result *result);
/* The summary as one line, without a newline. The caller frees it; NULL when memory runs out. */
char *result_json(const Result *result);

/* For shards and merging. */

static inline bool result_lacks_inputs(const Result *result) {
    return result->lacks_volume || result->lacks_points;
}
/* Marks a large volume or sweep as lacking, so that it is not written. */
void result_omit_large_inputs(Result *shard);
/* Takes what it lacks from another result of the same problem, if that has it. */
void result_take_inputs(Result *result, Result *other);
/* Brings the problem and the summary in line with sums and ranges that have been added to. */
void result_finish_merge(Result *merged);

/* Writing. Each writes the file at `path` in place (see base/output_file.h), and calls it `name` in messages.
 */

bool result_write(const Result *result, const char *path, const char *name, TurbidError *error);
/* The same, with other processes to share the compression: see h5/pack.h. */
struct Packers;
bool result_write_with(const Result *result, const struct Packers *packers, const char *path,
                       const char *name, TurbidError *error);
/* Without estimates or compression, and with the number of its run's first photon. */
bool shard_write(const Result *result, uint64_t first_photon, const char *path, const char *name,
                 TurbidError *error);

/* Opening. Each reads the header into `result`, which the caller frees, and returns NULL on failure. */

typedef struct ResultFile ResultFile;

/* Refuses a result of another kind, and a sweep that lacks its points. Messages call it `path`. */
bool result_check_transport(const char *path, const Result *result, TurbidError *error);
/* A result of transport. */
ResultFile *result_open(const char *path, Result *result, TurbidError *error);
/* A result of any kind. */
ResultFile *result_open_any(const char *path, Result *result, TurbidError *error);
/* A result of any kind, or a shard. */
ResultFile *shard_open(const char *path, Result *result, TurbidError *error);
void result_close(ResultFile *file);
/* As result_open and result_close. */
bool result_read_header(const char *path, Result *result, TurbidError *error);

bool result_is_shard(const ResultFile *file);
/* The number of the first photon of the run that wrote it. */
uint64_t result_first_photon(const ResultFile *file);
/* True for a file that names a format version which this program does not read. */
bool has_other_format(const char *path);

/* Reading. `result` or `header` is what opening the file gave. */

/* All that result_write needs to write it again: the inputs, the exact sums and the records. */
bool result_load(ResultFile *file, Result *result, TurbidError *error);
/* What the problem's text leaves out: a volume, and a sweep's points. Those that cannot be had stay lacking.
 */
bool result_read_inputs(ResultFile *file, Result *result, TurbidError *error);
/* Only the volume, if the scene has one. Refuses a file that lacks it. */
bool result_read_volume(ResultFile *file, Scene *scene, TurbidError *error);
/* That of sweep_volume, once the points have been read. Only the first is stored, but for stored_mesh_count.
 */
bool result_read_point_volume(ResultFile *file, Scene *scene, size_t index, TurbidError *error);
/* Only a sweep's points. */
bool result_read_point_scenes(ResultFile *file, Result *result, TurbidError *error);
/* What a summary of each point needs beyond the header: for a sweep or a grating, its points and exact sums.
 */
bool result_read_points(ResultFile *file, Result *result, TurbidError *error);
/* Loads the exact sums, and checks them against the digest. */
bool result_read_sums(ResultFile *file, Result *result, TurbidError *error);
/* Checks the exact sums against the digest in little memory, and adds them to `into` unless that is NULL.
 * Adding cannot be undone, so check first. */
bool result_stream_sums(ResultFile *file, const Result *header, Sums *into, TurbidError *error);
/* At most how many of the exact sums are not zero. */
uint64_t result_nonzero_counters(ResultFile *file);
/* Checks every array against its checksums, in little memory. */
bool result_verify(ResultFile *file, const Result *header, TurbidError *error);

/* `each` counts the elements of one point. The errors of a count are left alone. */
bool result_read_summary_array(ResultFile *file, const SummaryArray *array, uint64_t each, Range elements,
                               double *values, double *standard_error, TurbidError *error);
/* False for an adjoint tally whose values are to be multiplied from the exact sums. */
bool result_stores_series(ResultFile *file, const Series *series);
/* The values or the phases of some bins of a series, numbered in C order, those of a sweep point after point.
 */
bool result_read_series(ResultFile *file, const Series *series, Component component, Range bins,
                        double *values, double *standard_error, TurbidError *error);

#endif
