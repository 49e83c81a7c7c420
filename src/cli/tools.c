/* The commands that work on stored results. Each is one function of the library. */
#include "cli/command.h"
#include "cli/message.h"

static bool info(const Arguments *arguments, TurbidError *error) {
    return turbid_info(arguments->operands[0], given_options(arguments), &PRINTER, error);
}

static bool merge(const Arguments *arguments, TurbidError *error) {
    return turbid_merge((const char *const *)arguments->operands, given_options(arguments), &PRINTER, error);
}

static bool convolve(const Arguments *arguments, TurbidError *error) {
    return turbid_convolve(arguments->operands[0], given_options(arguments), &PRINTER, error);
}

static bool heat(const Arguments *arguments, TurbidError *error) {
    return turbid_heat(arguments->operands[0], arguments->operands[1], given_options(arguments), &PRINTER,
                       error);
}

static bool pressure(const Arguments *arguments, TurbidError *error) {
    return turbid_pressure(arguments->operands[0], arguments->operands[1], given_options(arguments), &PRINTER,
                           error);
}

static bool plot(const Arguments *arguments, TurbidError *error) {
    return turbid_plot(arguments->operands[0], arguments->operands[1], given_options(arguments), &PRINTER,
                       error);
}

static bool export_tally(const Arguments *arguments, TurbidError *error) {
    return turbid_export(arguments->operands[0], arguments->operands[1], given_options(arguments), &PRINTER,
                         error);
}

static bool query(const Arguments *arguments, TurbidError *error) {
    return turbid_query(arguments->operands[0], arguments->operands[1], given_options(arguments), &PRINTER,
                        error);
}

#define POWER_OPTION                                                                                         \
    { "power", 0, "P", "scale by the source's power, in W or with a unit as in 5mW (default: the scene's)" }
#define DURATION_OPTION                                                                                      \
    { "duration", 0, "T", "scale also by the exposure time, in s or with a unit as in 2min" }
#define POINT_OPTION                                                                                         \
    { "at", 0, "KEY=VALUE", "in a sweep, take only this value of a swept key; repeatable" }

const Command COMMAND_INFO = {
    .name = "info",
    .usage = "RESULT [--json]",
    .purpose = "check a result or a checkpoint folder for damage, and print its summary",
    .least_operands = 1,
    .most_operands = 1,
    .options = (const Option[]){JSON_OPTION, {0}},
    .act = info,
};

static const Option MERGE_OPTIONS[] = {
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
    .options = MERGE_OPTIONS,
    .act = merge,
};

static const Option CONVOLVE_OPTIONS[] = {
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
    .options = CONVOLVE_OPTIONS,
    .act = convolve,
};

#define THERMAL_OPTION                                                                                       \
    {                                                                                                        \
        "set", 0, "KEY=VALUE",                                                                               \
            "set 'heat', or a medium's 'thermal' or 'grueneisen', without a new run; repeatable"             \
    }
#define DERIVED_OUTPUT_OPTIONS                                                                               \
    {"output", 'o', "FILE", "the new result"}, {                                                             \
        "force", 0, NULL, "replace an existing output, but never the input"                                  \
    }

static const Option HEAT_OPTIONS[] = {
    {"power", 0, "P", "the source's power while it is on, in W or as in 10mW (default: the scene's)"},
    {"duration", 0, "T",
     "the time from the start, in s or as in 2min (default: steady, or the last pulse's end)"},
    {"pulse", 0, "T", "the length of a pulse, as in 5ms"},
    {"period", 0, "T", "the time from the start of one pulse to that of the next"},
    {"pulses", 0, "N", "their count (default: all that start within the duration)"},
    THERMAL_OPTION,
    POINT_OPTION,
    DERIVED_OUTPUT_OPTIONS,
    {0},
};

const Command COMMAND_HEAT = {
    .name = "heat",
    .usage = "RESULT [TALLY] --power P -o FILE [OPTION]...",
    .purpose = "give the rise in temperature, and the damage, from an absorption tally",
    .least_operands = 1,
    .most_operands = 2,
    .options = HEAT_OPTIONS,
    .act = heat,
};

static const Option PRESSURE_OPTIONS[] = {
    {"energy", 0, "E", "the pulse's energy, in J or with a unit as in 20mJ"},
    THERMAL_OPTION,
    POINT_OPTION,
    DERIVED_OUTPUT_OPTIONS,
    {0},
};

const Command COMMAND_PRESSURE = {
    .name = "pressure",
    .usage = "RESULT [TALLY] --energy E -o FILE [OPTION]...",
    .purpose = "give a pulse's initial photoacoustic pressure from an absorption tally",
    .least_operands = 1,
    .most_operands = 2,
    .options = PRESSURE_OPTIONS,
    .act = pressure,
};

static const Option PLOT_OPTIONS[] = {
    {"output", 'o', "FILE", "the picture: .png, .svg or .pdf"},
    {"at", 0, "AXIS=VALUE",
     "slice at this position, swept value or order=M,N; repeatable (default: through the greatest value)"},
    {"linear", 0, NULL, "use a linear scale in place of the logarithmic one"},
    {"log", 0, NULL, "use a logarithmic scale where the default is linear"},
    {"range", 0, "LOW:HIGH", "the ends of the scale of the values, such as 1e-6:0.1; one may be left out"},
    {"box", 0, "AXIS=A:B,...", "show these ranges, such as x=-1:1,z=:2 (default: where a map has light)"},
    {"whole", 0, NULL, "do not crop a map to where the light is"},
    {"contour", 0, "VALUE", "draw a line at this value, as in 1mW/mm2; bare: in J or W; repeatable"},
    {"over", 0, "MAP", "draw the tally as contours over the scene's labels, mua or mus"},
    {"mirror", 0, NULL, "show r on both sides of the axis"},
    {"depth-down", 0, NULL, "let z run downwards in any geometry"},
    {"set", 0, "KEY=VALUE", "override a key of a scene, as in source.radius=2; repeatable"},
    {"run", 0, "N", "of an input with several runs, draw the Nth"},
    {"no-optodes", 0, NULL, "do not mark sources and detectors"},
    {"phase", 0, NULL, "draw the phase lag in place of the amplitude"},
    POWER_OPTION,
    DURATION_OPTION,
    {0},
};

const Command COMMAND_PLOT = {
    .name = "plot",
    .usage = "RESULT|SCENE [TALLY|labels|mua|mus] -o FILE",
    .purpose = "draw a tally, or a scene with its optodes, as PNG, SVG or PDF",
    .least_operands = 1,
    .most_operands = 2,
    .options = PLOT_OPTIONS,
    .act = plot,
};

const Command COMMAND_EXPORT = {
    .name = "export",
    .usage = "RESULT [TALLY] -o FILE",
    .purpose = "write a tally as CSV, VTK, NIfTI or one of MCX's files",
    .least_operands = 1,
    .most_operands = 2,
    .options = (const Option[]){{"output", 'o', "FILE",
                                 ".csv, .vtu, .nii, .nii.gz, .mc2, .jnii, .bnii, .mch or .jdat"},
                                POINT_OPTION,
                                POWER_OPTION,
                                DURATION_OPTION,
                                {0}},
    .act = export_tally,
};

static const Option QUERY_OPTIONS[] = {
    {"box", 0, "AXIS=A:B,...", "keep these ranges, such as x=-1:1,z=2: (default: the whole tally)"},
    {"label", 0, "LABEL", "keep the tissue of this label, or of this medium"},
    {"region", 0, "NAME", "take a region that the scene declares, which has an error bar"},
    {"at", 0, "AXIS=NAME", "choose a source, a detector or a sweep's point, as in source=left; repeatable"},
    {"threshold", 0, "VALUE",
     "print also the volume that gets at least this, as in 50J/cm2; bare: in J or W"},
    {"histogram", 0, "FILE", "write the dose-volume histogram: .csv, .png, .svg or .pdf; repeatable"},
    {"up-to", 0, "VALUE", "end the histogram here (default: at the greatest value)"},
    POWER_OPTION,
    DURATION_OPTION,
    {"json", 0, NULL, "print the answer as one line of JSON"},
    {0},
};

const Command COMMAND_QUERY = {
    .name = "query",
    .usage = "RESULT [TALLY] [OPTION]...",
    .purpose = "print the integral, mean and extremes of a tally in a box or a tissue",
    .least_operands = 1,
    .most_operands = 2,
    .options = QUERY_OPTIONS,
    .act = query,
};
