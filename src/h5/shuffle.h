/* HDF5's shuffle filter: a plane is the same byte of every element. */
#ifndef TURBID_H5_SHUFFLE_H
#define TURBID_H5_SHUFFLE_H

#include <stddef.h>
#include <stdint.h>

/* Fills `size` planes of `count` bytes each. */
void shuffle(const uint8_t *elements, size_t count, size_t size, uint8_t *planes);

#endif
