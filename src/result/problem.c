#include "result/problem_type.h"

const ProblemType *problem_type(ProblemKind kind) {
    static const ProblemType *const TYPES[PROBLEM_KINDS] = {
        [PROBLEM_TRANSPORT] = &TRANSPORT_TYPE,
        [PROBLEM_GRATING] = &GRATING_TYPE,
    };
    return TYPES[kind];
}

ProblemWords problem_words(Problem problem) { return problem_type(problem.kind)->words; }

ProblemSize problem_size(Problem problem) { return problem_type(problem.kind)->size(problem); }

bool problem_is_same(Problem problem, Problem other) {
    return problem.kind == other.kind && problem_type(problem.kind)->is_same(problem, other);
}

void problem_summarise(Problem problem, const Sums *sums, Summary *summary) {
    Result result = result_borrowing(problem, summary, sums);
    result_set_digest(&result);
    *summary = result.summary;
    const ProblemType *type = problem_type(problem.kind);
    if (type->summarise) type->summarise(problem, sums, summary);
}
