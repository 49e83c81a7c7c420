/* Lists of options as the public functions take them: "NAME=VALUE" or "NAME", up to NULL. A list may be NULL.
 */
#ifndef TURBID_API_OPTIONS_H
#define TURBID_API_OPTIONS_H

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

typedef const char *const *Options;

size_t options_count(Options options);
/* The value if the option has that name, and "" for a switch; else NULL. */
const char *option_if_named(const char *option, const char *name);
/* The same for the last option of that name. */
const char *options_find(Options options, const char *name);
/* The values of all options of that name, up to NULL. The caller frees the list; NULL when memory runs out.
 */
const char **options_find_all(Options options, const char *name, TurbidError *error);

/* `known` lists the names, each with a final "=" if it takes a value. */
bool option_is_in(const char *option, Options known);
bool option_check(const char *option, Options known, TurbidError *error);
bool options_check(Options options, Options known, TurbidError *error);

/* Leaves `count` alone if the option is not given. */
bool options_read_count(Options options, const char *name, uint64_t least, uint64_t most, uint64_t *count,
                        TurbidError *error);

#endif
