/* The mode table's folder, with a file for each entry. Threads and processes may use it at once. None waits
 * for another process, which may have died or frozen. */
#ifndef TURBID_RCWA_MODE_FOLDER_H
#define TURBID_RCWA_MODE_FOLDER_H

#include "rcwa/mode_table.h"

typedef struct ModeFolder ModeFolder;

/* Touches no file. NULL when memory runs out. */
ModeFolder *mode_folder_open(ModeTableOptions options);
void mode_folder_close(ModeFolder *folder);

/* False if the entry is missing or damaged; the room for the modes may then be spoilt. */
bool mode_folder_read(ModeFolder *folder, const ModeRequest *request);
/* Adds or replaces the entry, unless it is too large or the folder cannot be written. */
void mode_folder_write(ModeFolder *folder, const ModeRequest *request);

#endif
