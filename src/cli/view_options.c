#include "cli/view_options.h"

#include "base/output_file.h"
#include "config/words.h"

#include <string.h>

bool output_from_arguments(const Arguments *arguments, const char **path, TurbidError *error) {
    *path = option_value(arguments, "output");
    if (!*path) return refuse(error, "missing -o FILE, the file to write");
    return !same_file(*path, arguments->operands[0]) ||
           refuse(error, "cannot write %s: it is the result being read", *path);
}

bool view_from_arguments(const Arguments *arguments, View *view, TurbidError *error) {
    *view = (View){0};
    const char *name = arguments->operand_count > 1 ? arguments->operands[1] : NULL;
    Exposure exposure;
    return exposure_parse(option_value(arguments, "power"), option_value(arguments, "duration"), &exposure,
                          error) &&
           view_open(view, arguments->operands[0], name, &exposure, error);
}

bool points_from_arguments(const Arguments *arguments, View *view, TurbidError *error) {
    for (const GivenOption *option = arguments->options;
         option < arguments->options + arguments->option_count; option++)
        if (strcmp(option->name, "at") == 0 && !places_hold(&view->places, option->value, error))
            return false;
    return true;
}

bool orders_from_arguments(const Arguments *arguments, OrdersView *view, TurbidError *error) {
    const char *side = arguments->operand_count > 1 ? arguments->operands[1] : NULL;
    if (!orders_view_open(view, arguments->operands[0], side, error)) return false;
    for (const GivenOption *option = arguments->options;
         option < arguments->options + arguments->option_count; option++) {
        if (word_index((const char *const[]){"power", "duration", "phase", NULL}, option->name) >= 0)
            return refuse(error, "--%s does not apply to a grating's efficiencies", option->name);
        if (strcmp(option->name, "at") == 0 && !orders_view_hold(view, option->value, error)) return false;
    }
    return true;
}
