/* The mode table's folder, with a file for each entry. Threads and processes may use it at once. None waits
 * for another process, which may have died or frozen. */
#ifndef TURBID_RCWA_MODE_FOLDER_H
#define TURBID_RCWA_MODE_FOLDER_H

#include "rcwa/mode_table.h"

typedef struct ModeFolder ModeFolder;

/* Touches no file. NULL when memory runs out. */
ModeFolder *mode_folder_open(ModeTableOptions options);
void mode_folder_close(ModeFolder *folder);

typedef enum { ENTRY_READ, ENTRY_MISSING, ENTRY_DAMAGED } EntryState;

/* Gives the modes and what they cost to solve. It may spoil the room for the modes, unless it reads them. */
EntryState mode_folder_read(ModeFolder *folder, const ModeRequest *request, double *solve_seconds);
/* Adds or replaces the entry. False if it is too large, or the folder cannot be written. */
bool mode_folder_write(ModeFolder *folder, const ModeRequest *request, double solve_seconds);

#endif
