/* The names that users give to the entries of a map, such as media and tallies. */
#ifndef TURBID_CONFIG_NAME_H
#define TURBID_CONFIG_NAME_H

enum { NAME_SIZE = 64 }; /* in bytes, with the final zero */

#endif
