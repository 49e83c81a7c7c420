#include "scene/keys.h"
#include "scene/source.h"
#if __has_include("load/transition.h")
#include "load/transition.h"
#endif
