/* What the two versions of an .mci file have in common. */
#ifndef TURBID_FORMATS_MCML_MCI_PARTS_H
#define TURBID_FORMATS_MCML_MCI_PARTS_H

#include "formats/text/lines.h"

enum { MAX_MCML_RUNS = 32767 }; /* as in MCML */

/* The parts of a run's draft. */
typedef struct {
    const char *mco;
    Node *media, *geometry, *layers, *source, *tallies;
} McmlRun;

typedef struct {
    Line steps, counts;
    const char *axes; /* a letter for each count: "zra" or "zrta" */
} Grid;

/* Begins a run. `line` is its first, with the output's name. */
bool mcml_begin_run(Lines *lines, const Line *line, McmlRun *run);
/* From n, mua, mus and g, which start at word `first`. */
void mcml_add_medium(Draft *draft, const McmlRun *run, const char *name, const Line *line, size_t first);
/* The thickness is the line's last word. */
void mcml_add_layer(Draft *draft, const McmlRun *run, const char *medium, const Line *line, bool is_last);
/* Checks the grid, and adds the tallies that every run has. */
bool mcml_add_grid(const Lines *lines, const McmlRun *run, const Grid *grid);
/* `name` is one such as Rd_rt, which spells out its quantity and axes. */
void mcml_add_tally(Draft *draft, const McmlRun *run, const Grid *grid, const char *name);

/* Each reads what follows the line with the version. */
bool mcml_read_version_1(Lines *lines);
bool mcml_read_version_2(Lines *lines);

#endif
