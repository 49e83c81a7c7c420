#include "analysis/convolve/spread.h" /* TRANSITION */
