#include "api/options.h"

#include "config/number.h"
#include "load/input.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

size_t options_count(Options options) {
    size_t count = 0;
    while (options && options[count]) count++;
    return count;
}

const char *option_if_named(const char *option, const char *name) {
    const size_t length = strcspn(option, "=");
    if (length != strcspn(name, "=") || strncmp(option, name, length) != 0) return NULL;
    return option + length + (option[length] == '=');
}

const char *options_find(Options options, const char *name) {
    for (size_t i = options_count(options); i-- > 0;)
        if (option_if_named(options[i], name)) return option_if_named(options[i], name);
    return NULL;
}

const char **options_find_all(Options options, const char *name, TurbidError *error) {
    const size_t count = options_count(options);
    const char **values = (const char **)calloc(count + 1, sizeof *values);
    if (!values) error_set(error, TURBID_FAILED, "out of memory");
    for (size_t i = 0, found = 0; values && i < count; i++)
        if (option_if_named(options[i], name)) values[found++] = option_if_named(options[i], name);
    return values;
}

bool option_is_in(const char *option, Options known) { return options_find(known, option) != NULL; }

bool option_check(const char *option, Options known, TurbidError *error) {
    const int length = (int)strcspn(option, "=");
    for (; *known; known++) {
        if (!option_if_named(option, *known)) continue;
        const bool takes_value = strchr(*known, '=') != NULL, has_value = option[length] == '=';
        return has_value == takes_value || refuse(error, OPTION("%.*s") " %s", length, option,
                                                  takes_value ? "needs a value" : "takes no value");
    }
    return refuse(error, "unknown option '%.*s'", length, option);
}

bool options_check(Options options, Options known, TurbidError *error) {
    for (; options && *options; options++) TRY(option_check(*options, known, error));
    return true;
}

bool options_read_count(Options options, const char *name, uint64_t least, uint64_t most, uint64_t *count,
                        TurbidError *error) {
    const char *text = options_find(options, name);
    if (!text || (parse_count(text, count) && *count >= least && *count <= most)) return true;
    return refuse(error, OPTION("%s") " must be a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'",
                  name, least, most, text);
}
