/* What differs between the results of different kinds of problem. Only the files of this folder use it. */
#ifndef TURBID_RESULT_PROBLEM_TYPE_H
#define TURBID_RESULT_PROBLEM_TYPE_H

#include "result/file.h"

/* Those marked optional may be NULL. The others are described at the public functions that call them. */
typedef struct {
    const char *dataset; /* at the root of a file; it holds the problem's text, and so tells its kind */
    ProblemWords words;

    /* In memory. */
    Problem (*held_by)(const Result *result);
    void (*lend)(Problem problem, Result *result);
    bool (*copy)(Problem problem, Result *result, TurbidError *error);
    ProblemSize (*size)(Problem problem);
    bool (*is_same)(Problem problem, Problem other);

    /* What the counters mean. The first two return false when memory runs out. */
    bool (*list_blocks)(Problem problem, BlockTable *table);
    bool (*add_quanta)(Problem problem, BlockTable *table); /* optional: those that depend on the problem */
    void (*summarise)(Problem problem, const Sums *sums, Summary *summary); /* optional */
    char *(*summary_json)(const Result *result);

    /* Writing: the problem itself, and then the estimates that users read. */
    void (*write)(Container *file, const Result *result, FileRole role);

    /* Reading. A file is opened by the first two, in this order, with the summary read between them. */
    bool (*read_problem)(ResultFile *file, Result *result, TurbidError *error);
    bool (*open_sums)(ResultFile *file, Result *result, TurbidError *error);
    bool (*read_inputs)(ResultFile *file, Result *result, TurbidError *error);  /* optional */
    bool (*read_records)(ResultFile *file, Result *result, TurbidError *error); /* optional */
    bool (*verify_estimates)(ResultFile *file, const Result *result, TurbidError *error);

    /* Large inputs, which a shard may leave out and a merge must then find. Both are optional. */
    void (*omit_large_inputs)(Result *shard);
    void (*take_inputs)(Result *result, Result *other);

    void (*finish_merge)(Result *merged);
} ProblemType;

extern const ProblemType TRANSPORT_TYPE, GRATING_TYPE;

const ProblemType *problem_type(ProblemKind kind);

#endif
