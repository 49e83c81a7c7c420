/* The parts of a file that only a result of transport has. See result/problem_type.h for each function's job.
 */
#ifndef TURBID_RESULT_TRANSPORT_FILE_H
#define TURBID_RESULT_TRANSPORT_FILE_H

#include "result/file.h"

void transport_write(Container *file, const Result *result, FileRole role);

bool transport_read_problem(ResultFile *file, Result *result, TurbidError *error);
bool transport_open_sums(ResultFile *file, Result *result, TurbidError *error);
bool transport_read_inputs(ResultFile *file, Result *result, TurbidError *error);
bool transport_read_records(ResultFile *file, Result *result, TurbidError *error);
bool transport_verify_estimates(ResultFile *file, const Result *result, TurbidError *error);

/* Gives a scene, and through it its points, the quanta of the file's table of blocks. */
void transport_adopt_quanta(ResultFile *file, Scene *scene);

#endif
