/* Short texts: titles, messages and the names of files. */
#ifndef TURBID_BASE_TEXT_H
#define TURBID_BASE_TEXT_H

#include <stdbool.h>

/* Zeroed, it is empty. What does not fit is cut off. */
typedef struct {
    char chars[1024];
} Text;

/* Appends an item, after a comma unless it is the first. */
void text_list(Text *text, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Whether a file's name ends so, in either case. */
bool has_extension(const char *path, const char *extension);

#endif
