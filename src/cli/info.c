#include "cli/lacks.h"
#include "cli/report.h"
#include "run/gather.h"

static bool checkpoint_info(const Arguments *arguments, const char *folder, TurbidError *error) {
    Result result;
    const bool ok = gather_summary(folder, report_warning, &result, error) &&
                    report_result(arguments, folder, &result, error) &&
                    (summary_is_done(&result.summary) || report_unfinished(folder, &result, error));
    result_free(&result);
    return ok;
}

static bool info(const Arguments *arguments, TurbidError *error) {
    const char *path = arguments->operands[0];
    if (folder_exists(path)) return checkpoint_info(arguments, path, error);
    Result result;
    ResultFile *file = result_open_any(path, &result, error);
    const bool ok = file && result_verify(file, &result, error) && result_read_points(file, &result, error) &&
                    report_result(arguments, path, &result, error);
    if (ok) warn_of_lacks(path, &result);
    result_close(file);
    result_free(&result);
    return ok;
}

const Command COMMAND_INFO = {
    .name = "info",
    .usage = "RESULT [--json]",
    .purpose = "check a result or a checkpoint folder for damage, and print its summary",
    .least_operands = 1,
    .most_operands = 1,
    .options = (const Option[]){JSON_OPTION, {0}},
    .act = info,
};
