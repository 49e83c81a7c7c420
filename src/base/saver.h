#ifndef TURBID_BASE_SAVER_H
#define TURBID_BASE_SAVER_H

/* The process name of a rank's forked copy that writes a shard. `turbid supervise` lets it finish. */
#define SAVER_NAME "turbid-save"

#endif
