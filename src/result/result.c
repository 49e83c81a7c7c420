#include "result/problem_type.h"

#include <stdlib.h>

bool result_create(Result *result, Problem problem, TurbidError *error) {
    *result = (Result){.kind = problem.kind};
    return problem_type(problem.kind)->copy(problem, result, error);
}

Result result_borrowing(Problem problem, const Summary *summary, const Sums *sums) {
    Result result = {.kind = problem.kind, .summary = *summary, .sums = *sums};
    problem_type(problem.kind)->lend(problem, &result);
    return result;
}

void result_free(Result *result) {
    scene_free(&result->scene);
    gratings_free(&result->gratings);
    sums_free(&result->sums);
    sums_free(&result->summary_sums);
    records_free(&result->records);
    free((void *)result->record_vectors);
    free(result->ranges);
    *result = (Result){0};
}

Problem result_problem(const Result *result) { return problem_type(result->kind)->held_by(result); }

uint64_t result_counters(const Result *result) { return problem_size(result_problem(result)).counters; }

char *result_json(const Result *result) { return problem_type(result->kind)->summary_json(result); }

void result_omit_large_inputs(Result *shard) {
    const ProblemType *type = problem_type(shard->kind);
    if (type->omit_large_inputs) type->omit_large_inputs(shard);
}

void result_take_inputs(Result *result, Result *other) {
    const ProblemType *type = problem_type(result->kind);
    if (type->take_inputs) type->take_inputs(result, other);
}

void result_finish_merge(Result *merged) { problem_type(merged->kind)->finish_merge(merged); }
