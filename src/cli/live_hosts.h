#ifndef TURBID_CLI_LIVE_HOSTS_H
#define TURBID_CLI_LIVE_HOSTS_H

#include "cli/launch_line.h"

#include <stdatomic.h>

/* Those of the line's hosts on which its launcher can start turbid now, as a list to free. NULL for no
 * change: if all answer or none, if the line has no such list, or once `*stop` is set. */
char *live_hosts(const LaunchLine *line, double timeout, const atomic_uint *stop);

#endif
