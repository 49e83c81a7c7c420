/* An input of MCX as its command line changes it. */
#ifndef TURBID_FORMATS_MCX_COMMAND_H
#define TURBID_FORMATS_MCX_COMMAND_H

#include "formats/draft.h"
#include "formats/mcx/flags.h"
#include "formats/mcx/output.h"

#include <limits.h>

/* The reader fills in all but the flags. `output` then points into the struct. */
typedef struct McxCommand {
    McxFlags flags;
    McxOutput output;
    char session[PATH_MAX], folder[PATH_MAX];
    bool shows_progress;
} McxCommand;

/* As mcx_translate, once the draft's command has changed the tree. */
bool mcx_translate_command(Draft *draft, Tree *json, Node *root);

#endif
