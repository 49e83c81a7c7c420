#include "scene/keys.h"
#include "scene/source.h"
