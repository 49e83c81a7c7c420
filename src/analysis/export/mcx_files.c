/* All the files that a run of MCX leaves. */
#include "analysis/analysis.h"

#include <limits.h>
#include <stdio.h>

bool analysis_write_mcx(const ResultSource *source, const McxOutput *output, TurbidError *error) {
    const bool has_folder = output->folder && *output->folder;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s%s%s.mc2", has_folder ? output->folder : "", has_folder ? "/" : "",
             output->session);
    return !output->saves_volume || analysis_export(source, &(ViewOptions){.tally = "fluence"}, path, error);
}
