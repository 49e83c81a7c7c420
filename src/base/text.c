#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void text_list(Text *text, const char *format, ...) {
    size_t length = strlen(text->chars);
    if (length) snprintf(text->chars + length, sizeof text->chars - length, ", ");
    length = strlen(text->chars);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text->chars + length, sizeof text->chars - length, format, arguments);
    va_end(arguments);
}

bool has_extension(const char *path, const char *extension) {
    const size_t length = strlen(path), ending = strlen(extension);
    return length >= ending && strcasecmp(path + length - ending, extension) == 0;
}
