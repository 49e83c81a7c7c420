#include "run/records.h"
#define replay_records records_finish
