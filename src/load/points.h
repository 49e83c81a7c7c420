/* TRANSITION */
#include "scene/keys.h"
