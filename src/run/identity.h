#include "result/problem.h"

#define same_scene(one, other) problem_is_same(transport_problem(one), transport_problem(other))
#define same_gratings(one, other)                                                                            \
    ((other)->text && problem_is_same(grating_problem(one), grating_problem(other)))
