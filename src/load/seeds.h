/* The seeds of an input's runs, where a foreign format takes them from the clock or has several runs. */
#ifndef TURBID_LOAD_SEEDS_H
#define TURBID_LOAD_SEEDS_H

#include "load/input.h"
#include "scene/sweep.h"

/* Draws a seed for the runs that ask for one, unless a setting gave one under the first run's `root`. Run i
 * then gets that seed plus i 2^32. */
bool seeds_settle(InputRuns *runs, const Node *root, TurbidError *error);

#endif
