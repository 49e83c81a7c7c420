/* A chunk in the form that HDF5's shuffle, deflate and Fletcher-32 filters read. They would spend most of
 * their time on the low bytes of sums, which are noise, and would use one thread. */
#ifndef TURBID_H5_PACK_H
#define TURBID_H5_PACK_H

#include <stddef.h>
#include <stdint.h>

/* The room that packing so many bytes can need. */
size_t packed_bound(size_t bytes);
/* Packs `count` elements of `size` bytes into `packed`, and returns its length, or 0 when memory runs out. */
size_t pack_chunk(const uint8_t *elements, size_t count, size_t size, uint8_t *packed);

#endif
