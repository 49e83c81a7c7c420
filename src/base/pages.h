/* Arrays of zeros whose untouched pages cost no memory. */
#ifndef TURBID_BASE_PAGES_H
#define TURBID_BASE_PAGES_H

#include <stddef.h>
#include <stdint.h>

/* It may be larger than the machine's memory. NULL on failure. */
void *pages_reserve(uint64_t count, size_t size);
/* Takes NULL. */
void pages_release(void *pages, uint64_t count, size_t size);

/* For memory that is used at random and not yet touched. A large range is left alone, as little of it may be
 * used. */
void pages_prefer_huge(void *start, uint64_t bytes);

/* The most bytes that this process has had in memory. */
uint64_t peak_resident_bytes(void);

#endif
