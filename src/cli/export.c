#include "analysis/view/csv.h"
#include "analysis/view/mc2.h"
#include "analysis/view/nifti.h"
#include "cli/view_options.h"

static bool export_grating(const Arguments *arguments, const char *path, TurbidError *error) {
    OrdersView view;
    const bool ok = orders_from_arguments(arguments, &view, error) && orders_csv_write(&view, path, error);
    orders_view_close(&view);
    return ok;
}

static bool export_tally(const Arguments *arguments, TurbidError *error) {
    const char *path = NULL;
    if (!output_from_arguments(arguments, &path, error)) return false;
    if (holds_grating(arguments->operands[0])) return export_grating(arguments, path, error);
    bool (*write)(View * view, const char *path, TurbidError *error) = NULL;
    if (format_matches(&FORMAT_CSV, path)) write = csv_write;
    if (format_matches(&FORMAT_MC2, path)) write = mc2_write;
    if (is_nifti_name(path)) write = nifti_export;
    if (!write)
        return refuse(error, "cannot export to '%s': the name must end in .csv, .nii, .nii.gz or .mc2", path);
    View view;
    const bool ok = view_from_arguments(arguments, &view, error) &&
                    points_from_arguments(arguments, &view, error) &&
                    (write == csv_write || view_choose_point(&view, error)) && write(&view, path, error);
    view_close(&view);
    return ok;
}

const Command COMMAND_EXPORT = {
    .name = "export",
    .usage = "RESULT [TALLY] -o FILE",
    .purpose = "write a tally as CSV, NIfTI or .mc2",
    .least_operands = 1,
    .most_operands = 2,
    .options = (const Option[]){{"output", 'o', "FILE", "the table or image: .csv, .nii, .nii.gz or .mc2"},
                                POINT_OPTION,
                                POWER_OPTION,
                                DURATION_OPTION,
                                {0}},
    .act = export_tally,
};
