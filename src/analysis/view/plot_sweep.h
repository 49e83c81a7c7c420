#include "analysis/view/plot.h"
