/* TRANSITION */
#include "scene/points_text.h"
#define points_from_keys(name, text, making, sweep, error) points_rebuild(sweep, making, error)
