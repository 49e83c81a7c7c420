/* MCX's command line, taken apart; docs/mcx-command.md gives each flag's meaning. */
#ifndef TURBID_FORMATS_MCX_FLAGS_H
#define TURBID_FORMATS_MCX_FLAGS_H

#include "base/error.h"

#include <stddef.h>
#include <stdio.h>

typedef enum {
    FLAG_ALONE,  /* takes no value */
    FLAG_SWITCH, /* takes a number if one follows, and is otherwise 1 */
    FLAG_NUMBER,
    FLAG_TEXT,
    FLAG_INPUT, /* a text, or "-" if none follows */
    FLAG_OWN,   /* a text, for the option of `turbid run` that has its name */
    FLAG_LACKED /* is refused; its help names what it asks for */
} FlagKind;

typedef struct {
    const char *name; /* with its dashes */
    char letter;      /* 0 for none */
    FlagKind kind;
    const char *key;  /* the dotted key of the input that it replaces; or NULL */
    const char *help; /* NULL if it has no effect */
} McxFlag;

typedef struct {
    const McxFlag *flag;
    const char *value; /* borrowed from the words; "" for FLAG_ALONE */
} McxGiven;

/* In the order typed. Free `items`, also after a failure. */
typedef struct {
    McxGiven *items;
    size_t count;
} McxFlags;

/* `words` ends with NULL. */
bool mcx_flags_parse(const char *const *words, McxFlags *flags, TurbidError *error);
/* The last value of the flag with that long name, or NULL. */
const char *mcx_flag(const McxFlags *flags, const char *name);
/* Of a switch or a number. */
double mcx_flag_number(const McxFlags *flags, const char *name, double absent);
void mcx_flags_print_help(FILE *stream);

#endif
