#include "analysis/view/format.h"
#include "analysis/view/volume_export.h"
#define mc2_write mc2_export
#define FORMAT_MC2 ((Format){".mc2", "", ""})
