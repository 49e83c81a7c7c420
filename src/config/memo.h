/* Items that were costly to make, each found again by a hash of what it was made from. */
#ifndef TURBID_CONFIG_MEMO_H
#define TURBID_CONFIG_MEMO_H

#include "base/error.h"

#include <stdint.h>

/* Zeroed, it is empty. */
typedef struct {
    void *root;
} Memo;

/* NULL if it has none. */
void *memo_find(const Memo *memo, uint64_t hash);
/* The hash must be new. The memo takes over the item, even after a failure. `release` may be NULL. */
bool memo_add(Memo *memo, uint64_t hash, void *item, void (*release)(void *item), TurbidError *error);
void memo_free(Memo *memo);

#endif
