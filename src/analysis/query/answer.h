/* The answer to a query, as a table for people or as JSON. */
#ifndef TURBID_ANALYSIS_QUERY_ANSWER_H
#define TURBID_ANALYSIS_QUERY_ANSWER_H

#include "analysis/query/dose.h"

#include <stdio.h>

void answer_print(FILE *stream, const View *view, const Selection *selection, const Dose *dose);
/* One line, without its newline. The caller frees it; NULL when memory runs out. */
char *answer_json(const View *view, const Dose *dose);

#endif
