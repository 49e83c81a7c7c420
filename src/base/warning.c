#include "base/warning.h"

#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void warn_with(Warner warner, const char *format, ...) {
    if (!warner.callback) return;
    TurbidError warning;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(warning.message, sizeof warning.message, format, arguments);
    va_end(arguments);
    warner.callback(warner.context, warning.message);
}

static void call_plain(void *context, const char *message) {
    Warn warn;
    memcpy(&warn, &context, sizeof warn);
    warn(message);
}

Warner warner_plain(Warn warn) {
    Warner warner = {.callback = warn ? call_plain : NULL};
    memcpy(&warner.context, &warn, sizeof warn);
    return warner;
}
