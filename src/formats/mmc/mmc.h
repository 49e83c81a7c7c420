/* The JSON and .inp inputs of MMC; docs/mmc.md gives their meaning in native keys. */
#ifndef TURBID_FORMATS_MMC_MMC_H
#define TURBID_FORMATS_MMC_MMC_H

#include "formats/draft.h"

/* Whether JSON has a mesh where MMC looks for one. */
bool is_mmc_input(const Node *root);
/* It may change the tree. */
bool mmc_translate(Draft *draft, Tree *json, Node *root);

/* In inp.c. */
bool mmc_read_inp(Draft *draft, const char *text, size_t size);

#endif
