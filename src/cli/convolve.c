#include "analysis/convolve/convolve.h"
#include "cli/report.h"
#include "config/number.h"
#include "load/input.h"
#include "run/output.h"

/* Leaves `value` alone if the option is not given. */
static bool read_positive(const Arguments *arguments, const char *name, double *value, TurbidError *error) {
    const char *text = option_value(arguments, name);
    return !text || (parse_real(text, value) && *value >= 1e-9 && *value <= MAX_LENGTH) ||
           refuse(error, "--%s must be a number from 1e-9 to 1e9, with no unit, not '%s'", name, text);
}

static bool read_plan(const Arguments *arguments, Convolution *plan, TurbidError *error) {
    const bool is_gaussian = option_value(arguments, "gaussian") != NULL;
    if (is_gaussian == (option_value(arguments, "flat") != NULL))
        return refuse(error, "give one beam: --flat RADIUS or --gaussian RADIUS");
    *plan = (Convolution){.beam.is_gaussian = is_gaussian, .warn = report_warning};
    const char *bins = option_value(arguments, "bins");
    if (bins && !(parse_count(bins, &plan->bins) && plan->bins && plan->bins <= MAX_RINGS))
        return refuse(error, "--bins must be a whole number from 1 to %d, not '%s'", MAX_RINGS, bins);
    return read_positive(arguments, is_gaussian ? "gaussian" : "flat", &plan->beam.radius, error) &&
           read_positive(arguments, "to", &plan->to, error) &&
           read_positive(arguments, "power", &plan->power, error);
}

static bool save(const RunOutput *output, const Derived *wide, TurbidError *error) {
    OutputFile file;
    if (!output_file_begin(&file, output->path, error)) return false;
    if (!derived_write(wide, file.temporary, output->path, error)) {
        output_file_discard(&file);
        return false;
    }
    return run_output_finish(output, &file, output->force, error);
}

static bool convolve(const Arguments *arguments, TurbidError *error) {
    const RunOutput output = {.path = option_value(arguments, "output"),
                              .force = option_value(arguments, "force") != NULL};
    Convolution plan;
    Derived wide = {0};
    const bool ok = read_plan(arguments, &plan, error) &&
                    new_output_check(&output, arguments->operands, arguments->operand_count, error) &&
                    convolve_file(arguments->operands[0], &plan, &wide, error) && save(&output, &wide, error);
    derived_free(&wide);
    return ok;
}

static const Option OPTIONS[] = {
    {"flat", 0, "RADIUS", "an even, round beam; lengths are in the input's units"},
    {"gaussian", 0, "RADIUS", "a Gaussian beam, with this radius at 1/e^2 of its peak"},
    {"power", 0, "WATTS", "the beam's power, stored with the scene"},
    {"to", 0, "R", "where the new r axes end; by default as in the input, or where they cease to be known"},
    {"bins", 0, "N", "their count of bins; by default as in the input"},
    {"output", 'o', "FILE", "the beam's result"},
    {"force", 0, NULL, "replace an existing output, but never the input"},
    {0},
};

const Command COMMAND_CONVOLVE = {
    .name = "convolve",
    .usage = "RESULT --flat|--gaussian RADIUS -o FILE [OPTION]...",
    .purpose = "give a round beam's response from a pencil beam's result or .mco file",
    .least_operands = 1,
    .most_operands = 1,
    .options = OPTIONS,
    .act = convolve,
};
