/* The names of the functions that are compiled once for each geometry, such as run_avx2_voxels. */
#ifndef TURBID_BACKEND_COMMON_NAMES_H
#define TURBID_BACKEND_COMMON_NAMES_H

#define JOINED(first, second) first##_##second
/* Its arguments may be macros. */
#define NAME_FOR(prefix, geometry) JOINED(prefix, geometry)

#endif
