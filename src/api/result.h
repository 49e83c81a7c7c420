/* What a TurbidResult holds. */
#ifndef TURBID_API_RESULT_H
#define TURBID_API_RESULT_H

#include "analysis/view/source.h"
#include "api/arrays.h"

#include <limits.h>
#include <turbid/turbid.h>

struct TurbidResult {
    Result result;
    ResultFile *file;    /* holds the arrays; NULL if they are in memory */
    char name[PATH_MAX]; /* in messages: its file, or the checkpoint of an unfinished run */
    char *summary;       /* NULL on a rank other than 0, whose result is empty */
    ArrayList arrays;
};

/* An empty one. Once `result` and `file` are filled in, result_handle_index gives it its summary and arrays.
 */
TurbidResult *result_handle_create(TurbidError *error);
bool result_handle_index(TurbidResult *handle, const char *name, TurbidError *error);
/* Opens the file whose header the handle has. */
bool result_handle_attach(TurbidResult *handle, const char *path, TurbidError *error);
ResultSource result_handle_source(TurbidResult *handle);
/* Reads the exact sums of a sweep or a grating, from which each point's figures follow. */
bool result_handle_load_points(TurbidResult *handle, TurbidError *error);

#endif
