#include "base/warning.h"

#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

void warn_with(Warner warner, const char *format, ...) {
    if (!warner.callback) return;
    TurbidError warning;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(warning.message, sizeof warning.message, format, arguments);
    va_end(arguments);
    warner.callback(warner.context, warning.message);
}
