#include "api/runs.h"

#include <stdlib.h>

static bool read_grating(Input *input, Runs *runs, TurbidError *error) {
    TRY(gratings_create(grating_input_create(input_document(input, 0), error), &runs->gratings, error));
    runs->list.items = calloc(1, sizeof *runs->list.items);
    if (!runs->list.items) return fail(error, "out of memory");
    runs->list.count = 1;
    const char *csv = grating_input_csv(runs->gratings.input);
    return !csv || input_files_add(&runs->list.items->files, csv, error);
}

bool runs_read(Input *input, ProblemKind kind, Runs *runs, TurbidError *error) {
    *runs = (Runs){.kind = kind};
    const bool ok =
        kind == PROBLEM_GRATING ? read_grating(input, runs, error) : input_read(input, &runs->list, error);
    if (!ok) runs_clear(runs);
    return ok;
}

void runs_clear(Runs *runs) {
    runs_free(&runs->list);
    gratings_free(&runs->gratings);
    *runs = (Runs){0};
}

Problem runs_problem(const Runs *runs, size_t index) {
    return runs->kind == PROBLEM_GRATING ? grating_problem(&runs->gratings)
                                         : transport_problem(&runs->list.items[index].scene);
}
