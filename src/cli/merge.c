#include "run/merge.h"
#include "cli/lacks.h"
#include "cli/report.h"
#include "run/output.h"

static bool merge(const Arguments *arguments, TurbidError *error) {
    const RunOutput output = {.path = option_value(arguments, "output"),
                              .force = option_value(arguments, "force") != NULL};
    Result merged = {0};
    const bool ok =
        new_output_check(&output, arguments->operands, arguments->operand_count, error) &&
        results_merge(arguments->operands, arguments->operand_count, report_warning, &merged, error) &&
        run_output_save(&output, &merged, error) && report_result(arguments, output.path, &merged, error);
    if (ok) warn_of_lacks(output.path, &merged);
    result_free(&merged);
    return ok;
}

static const Option OPTIONS[] = {
    {"output", 'o', "FILE", "the combined result"},
    {"force", 0, NULL, "replace an existing output, but never an input"},
    JSON_OPTION,
    {0},
};

const Command COMMAND_MERGE = {
    .name = "merge",
    .usage = "RESULT|CHECKPOINT... -o FILE [OPTION]...",
    .purpose = "combine results or checkpoint folders of one scene that share no photons",
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .options = OPTIONS,
    .act = merge,
};
